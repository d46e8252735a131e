"""grades.csv. It is written from the record, but a score typed into it becomes a decision.

A spreadsheet that was left open saves an earlier version of the file, and its old scores are no
edits. So the record keeps each score that slr has written, and the file is compared with the
version that it is most like.
"""

from collections.abc import Iterator
from pathlib import Path

from ...base.errors import InputError, listing
from .decisions import Decision, Decisions, Standing
from .record import WHOLE, Record, Student
from .sheet import Row, Table, as_csv, cell, number, text_of, tidy, unguarded

GRADES = "grades.csv"
COLUMNS = ("student", "score", "max_score", "status", "mistakes")
ID = "platform_id"  # a further column, once any student has an id from Canvas or Moodle


def next_grades(record: Record, standings: dict[str, Standing]) -> str:
    """If any score has changed, this is a new version."""
    has_ids, version = any(student.id for student in record.students.values()), record.version + 1
    rows = [[*COLUMNS, *([ID] if has_ids else []), "open"]]
    for label, standing in standings.items():
        student = record.students[label]
        row = [label, standing.text, f"{record.most:g}", cell(student.full_status)]
        row += [" ".join(student.mistakes), *([cell(student.id)] if has_ids else [])]
        rows.append([*row, str(standing.open)])
        if score_in(version, student) != standing.text:
            student.written.append((version, standing.text))
            record.version = version
    return as_csv(rows)


def score_in(version: int, student: Student) -> str | None:
    """None if that version had no row for them."""
    return next((score for since, score in reversed(student.written) if since <= version), None)


def read_grades(path: Path) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row in Table(text_of(path), path, COLUMNS).rows if path.exists() else ():
        if row["student"] and rows.setdefault(row["student"], row) is not row:
            raise InputError(f"{path} has two rows for {row['student']!r}. Keep one.")
    return rows


def take_edits(path: Path, record: Record, decisions: Decisions) -> Iterator[str]:
    """Scores become decisions, and ids are remembered. Gives what to tell the instructor."""
    rows, known = read_grades(path), record.students
    scores = {label: tidy(row["score"]) for label, row in rows.items()}

    def differences(version: int) -> int:
        return sum(scores.get(label) != score_in(version, known[label]) for label in known)

    version = min(range(record.version, 0, -1), key=differences, default=0)
    lost = [k for k in sorted(known.keys() - rows) if score_in(version, known[k]) is not None]
    if lost and (gained := sorted(rows.keys() - known)):  # a spreadsheet may turn 007 into 7
        raise InputError(
            f"{path} has lost the row of {listing(lost)}, and gained {listing(gained)}. If that is "
            "the same student, put the name back. If not, add a row with only the lost name."
        )
    for label, row in rows.items():
        student = known.get(label) or record.add(label, unguarded(label))
        if row[ID] and (number(row[ID]) or row[ID]) != (number(student.id) or student.id):
            student.id, student.platform = row[ID], ""
        ours = "", score_in(version, student), tidy(decisions.standing(label).text)
        if scores[label] not in ours:
            decisions.retire(label, [WHOLE])  # so that no comment is lost
            decisions.put(Decision(label, points=scores[label]), f"Line {row.line} of {path}")
            yield f"{label}: the score {scores[label]} is now a decision."
    if 0 < version < record.version:
        yield (
            "grades.csv was saved from an earlier copy, whose scores are not taken for edits. To "
            "give a student their earlier score, use slr review or decisions.csv."
        )
