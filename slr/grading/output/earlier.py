"""Results folders from earlier releases, in which grades.csv and the feedback were the store.

Format 1 recorded each student's row as slr wrote it. Before that there was no record, and the
feedback shows slr's marks. Either way, a score that differs in grades.csv is a person's edit.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from .edits import rows_by_label
from .enrolment import add_student
from .record import NO_SUBMISSION, Edition, Part, Reading, Record, Student
from .results import COLUMNS, ID
from .sheet import number, table_with, unguarded

MARK = re.compile(r"  (\w+): (\d+(?:\.\d+)?) of (\d+(?:\.\d+)?)")
KEPT = "name", "id", "feedback", "platform", "upload", "sent", "sent_over"


def from_earlier(out: Path, saved: dict[str, Any] | None) -> Record:
    """`saved` is a record in format 1, if there is one."""
    sheet = table_with(COLUMNS, out / "grades.csv")
    rows = rows_by_label(sheet, out / "grades.csv")
    record = Record(Edition(**saved["edition"]), files=saved["files"]) if saved else Record()
    cells = {
        k: {column: sheet.get(row, column) for column in (*COLUMNS, ID)} for k, row in rows.items()
    }
    typed = {label: row["score"] for label, row in cells.items()}
    if saved:
        cells = {label: each["cells"] for label, each in saved["students"].items() if each["cells"]}
    outlines: Counter[tuple[str, tuple[Part, ...]]] = Counter()
    for label, row in cells.items():
        if saved:
            fields = {key: saved["students"][label][key] for key in KEPT}
            record.students[label] = Student(**fields)
        student = record.students.get(label) or from_row(record, label, row[ID])
        student.text = latest_feedback(out, student, record)
        parts = read_marks(student)
        title = student.text.partition("\n")[0].rpartition(": ")[0]
        outlines[title, tuple(parts)] += 1 + len(cells) * bool(parts) if student.text else 0
        take_score(student, row, typed.get(label, ""), is_recorded=bool(saved))
        record.most = number(row.get("max_score", "")) or record.most
    for (title, outline), _ in outlines.most_common(1):  # one edited file may disagree
        record.edition.title, record.parts = record.edition.title or title, list(outline)
    record.most = sum(part.worth for part in record.parts) or record.most
    record.version = 1
    record.files.pop("grades.csv", None)
    return record


def from_row(record: Record, label: str, id: str) -> Student:
    name = unguarded(label)
    if namesake := re.fullmatch(r"(.+) \((\d+)\)", name):  # told apart by their ids
        name, id = namesake[1], id or namesake[2]
    return add_student(record, label, name, id)


def take_score(student: Student, row: dict[str, str], typed: str, is_recorded: bool) -> None:
    student.status = row.get("status") or NO_SUBMISSION
    student.score = number(row.get("score", "")) if student.has_work else None
    if student.text and not is_recorded:  # the row may have been edited
        earned = sum(reading.points for reading in student.readings.values())
        student.score = None if "\nStatus: not graded" in student.text else earned
    ours = "" if student.score is None else f"{student.score:g}"
    # Version 0 holds what was typed, so that a bonus above the total is still accepted.
    student.written = [(0, f"{number(typed) or 0:.10g}"), (1, ours)]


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
