"""Results folders from earlier releases, in which grades.csv and the feedback were the store.

Format 1 recorded each student's row as slr wrote it. Before that there was no record, and the
feedback shows slr's marks. Either way, a score that differs in grades.csv is a person's edit.
"""

import re
from collections import defaultdict
from pathlib import Path
from statistics import mode
from typing import Any

from .grades import GRADES, ID, read_grades
from .record import NO_SUBMISSION, Edition, Part, Reading, Record, Student
from .sheet import number, unguarded

MARK = re.compile(r"  (\w+): (\d+(?:\.\d+)?) of (\d+(?:\.\d+)?)")
KEPT = "name", "id", "feedback", "platform", "upload", "sent", "sent_over"


def from_earlier(out: Path, saved: dict[str, Any] | None) -> Record:
    """`saved` is a record in format 1, if there is one."""
    record, typed = Record(version=1), read_grades(out / GRADES)
    rows: dict[str, Any] = typed
    if saved:
        record.edition, record.files = Edition(**saved["edition"]), saved["files"]
        record.files.pop(GRADES, None)  # format 1 noted only one that it had replaced
        entries = {label: each for label, each in saved["students"].items() if each["cells"]}
        rows = {label: defaultdict(str, each["cells"]) for label, each in entries.items()}
        record.students = {k: Student(**{key: entries[k][key] for key in KEPT}) for k in entries}
    titles, outlines = [], []
    for label, row in rows.items():
        student = record.students.get(label) or from_label(record, label, row[ID])
        student.text = latest_feedback(out, student, record)
        titles.append(student.text.partition("\n")[0].rpartition(": ")[0])
        outlines.append(tuple(read_marks(student)))
        student.status = row["status"] or NO_SUBMISSION
        student.score = number(row["score"]) if student.has_work else None
        if student.text and not saved:  # the row may have been edited
            earned = sum(reading.points for reading in student.readings.values())
            student.score = None if "\nStatus: not graded" in student.text else earned
        # Version 0 holds what was typed, so that a bonus above the total is still accepted.
        bonus = number(typed[label]["score"]) if label in typed else None
        ours = "" if student.score is None else f"{student.score:g}"
        student.written = [(0, f"{bonus or 0:.10g}"), (1, ours)]
        record.most = number(row["max_score"]) or record.most
    # One edited file may disagree with the rest.
    record.edition.title = record.edition.title or mode([*filter(None, titles), ""])
    record.parts = list(mode([*filter(None, outlines), ()]))
    record.most = sum(part.worth for part in record.parts) or record.most
    return record


def from_label(record: Record, label: str, id: str) -> Student:
    name = unguarded(label)
    if namesake := re.fullmatch(r"(.+) \((\d+)\)", name):  # told apart by their ids
        name, id = namesake[1], id or namesake[2]
    return record.add(label, name, id)


def latest_feedback(out: Path, student: Student, record: Record) -> str:
    """Beside an edited file, format 1 wrote its newer one as NAME~new.txt."""
    stem = f"feedback/{student.feedback}"
    names = [name for name in record.files if name.startswith(f"{stem}~new")] + [f"{stem}.txt"]
    paths = (out / name for name in names)
    files = (path for path in paths if path.is_file() and not path.is_symlink())
    return next((path.read_text("utf-8", "replace") for path in files), "")


def read_marks(student: Student) -> list[Part]:
    """Fill in the readings that a student's feedback shows, and return their parts."""
    parts: list[Part] = []
    lines, heading, task = student.text.splitlines(), "", ""
    for above, line in zip(["", *lines], lines):
        if mark := MARK.match(line):
            count = (parts[-1].number if parts else 0) + bool(heading)
            task, heading = heading or task, ""
            parts.append(Part(count, task, mark[1], float(mark[3])))
            student.readings[parts[-1].key] = Reading(float(mark[2]))
        elif not above:
            heading = line
        elif parts and line.startswith(" " * 6):
            reading = student.readings[parts[-1].key]
            reading.comments.append(line.strip())
            reading.mistakes += re.findall(r"^ +\[([a-z1-]+)\] ", line)
    return parts
