"""What a person has typed into grades.csv: scores become decisions, and ids are remembered.

A spreadsheet that was left open saves an earlier version of the file, and its old scores are no
edits. So the record keeps each score that slr has written, and the file is compared with the
version that it is most like.
"""

from pathlib import Path

from ...base.errors import InputError, listing
from .decisions import Decision, Decisions
from .enrolment import add_student
from .record import Record, Student
from .results import COLUMNS, ID
from .sheet import Row, Table, same_cell, table_with, unguarded


def score_in(version: int, student: Student) -> str | None:
    """None if that version had no row for them."""
    return next((score for since, score in reversed(student.written) if since <= version), None)


def version_of(scores: dict[str, str], record: Record) -> int:
    def differences(version: int) -> int:
        pairs = ((scores.get(label), score_in(version, s)) for label, s in record.students.items())
        return sum(a != b and not (a and b and same_cell(a, b)) for a, b in pairs)

    return min(range(record.version, 0, -1), key=differences, default=0)


def rows_by_label(sheet: Table, path: Path) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row in sheet.rows:
        if (label := sheet.get(row, "student")) and rows.setdefault(label, row) is not row:
            raise InputError(f"{path} has two rows for {label!r}. Keep one.")
    return rows


def take_edits(path: Path, record: Record, decisions: Decisions) -> list[str]:
    """Returns what to tell the instructor."""
    sheet = table_with(COLUMNS, path)
    rows = rows_by_label(sheet, path)
    scores = {label: sheet.get(row, "score") for label, row in rows.items()}
    version = version_of(scores, record)
    had_rows = {label for label, s in record.students.items() if score_in(version, s) is not None}
    lost, gained = sorted(had_rows - rows.keys()), sorted(rows.keys() - record.students.keys())
    if lost and gained:  # a spreadsheet may have turned 007 into 7
        raise InputError(
            f"{path} has lost the row of {listing(lost)}, and gained {listing(gained)}. If that is "
            "the same student, put the name back. If not, add a row with only the lost name."
        )
    changed = []
    for label, row in rows.items():
        student = record.students.get(label) or add_student(record, label, unguarded(label), "")
        if (id := sheet.get(row, ID)) and not same_cell(id, student.id):
            student.id, student.platform = id, ""
        score, standing = scores[label], decisions.standing(label)
        is_ours = any(
            same_cell(score, s or "") for s in (score_in(version, student), standing.text)
        )
        if score and not is_ours:
            changed.append(Decision(label, points=score).tidied())
            if objection := decisions.objection(changed[-1]):
                raise InputError(f"Line {row.line} of {path}: {objection}")
    decisions.retire({decision.key for decision in changed})  # so that no comment is lost
    decisions.put(*changed)
    notices = [f"{each.student}: the score {each.points} is now a decision." for each in changed]
    if 0 < version < record.version:
        notices.append(
            "grades.csv was saved from an earlier copy, whose scores are not taken for edits. To "
            "give a student their earlier score, use slr review or decisions.csv."
        )
    return notices
