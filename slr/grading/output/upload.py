"""What goes back to Canvas or Moodle. A score and its feedback go together, or neither does."""

import io
import zipfile
from collections import Counter, defaultdict

from ...base.errors import listing
from ..handed_in.platforms import feedback_file
from .decisions import EXCUSED, Standing
from .record import Student
from .roster import Roster
from .sheet import Row, number, tidy

ORDER = {
    "Canvas": "Import upload.csv in Grades, and give feedback.zip to Re-Upload Submissions.",
    "Moodle": "Upload upload.csv first, as the grading worksheet, and then feedback.zip. After the "
    "zip, Moodle takes the worksheet to be out of date, and skips every score.",
}
ABSENT = "they are not on the roster. If they are, type their platform_id in grades.csv"


def uploads(
    roster: Roster,
    students: dict[str, Student],
    standings: dict[str, Standing],
    feedback: dict[str, str],
) -> tuple[dict[str, bytes], list[str]]:
    """The two files, and what to tell the instructor."""
    remarks, letters = defaultdict(list), {}
    claims = Counter(id for student in students.values() for id in roster.ids_of(student))
    for label, student in students.items():
        ids, standing = roster.ids_of(student), standings[label]
        if standing.open or standing.score is None:
            continue
        if not ids or any(claims[id] > 1 for id in ids):
            objections = {"they share an id" if ids else ABSENT}
        else:
            objections = send_score(roster, student, standing.text)
        for objection in sorted(objections):
            remarks[f"Not uploaded, as {objection}"].append(label)
        if objections:
            continue
        if any(tidy(old) not in ("", tidy(student.sent)) for old in student.sent_over.split("|")):
            remarks["The upload replaces another score in the roster"].append(label)
        name = feedback_file(roster.platform, label, student.id, student.upload)
        if student.has_work and name:
            letters[name] = feedback[label].encode(errors="replace")
        elif student.has_work:
            remarks["No feedback is uploaded, as Canvas needs a file handed in there"].append(label)
    files = {"upload.csv": str(roster.table).encode(), "feedback.zip": zipped(letters)}
    notes = (f"{remark}: {listing(labels)}" for remark, labels in remarks.items())
    return files, [ORDER[roster.platform], *notes]


def send_score(roster: Roster, student: Student, score: str) -> set[str]:
    """Put it in each member's cell, and return the objections of any that cannot take it."""
    rows, objections = [roster.rows[id] for id in roster.ids_of(student)], set()
    before = "|".join(row[roster.column] for row in rows)
    for row in (row for row in rows if tidy(row[roster.column]) != tidy(score)):
        if objection := objection_to(score, row, student, roster):
            objections.add(objection)
        else:
            row[roster.column] = score
    if not objections:
        student.sent, student.sent_over = score, before
    return objections


def objection_to(score: str, row: Row, student: Student, roster: Roster) -> str:
    theirs, expected = row[roster.column], ["", *student.sent_over.split("|")]
    if tidy(score) == tidy(student.sent) and tidy(theirs) not in map(tidy, expected):
        return f"it has since been changed to {theirs} in {roster.platform}"
    if theirs and number(theirs) is None:  # Canvas has EX for excused, and N/A for not set
        return f"the roster has {theirs!r}"
    if row["grade can be changed"] == "No":
        return "Moodle has locked the grade"
    is_in_range = score != EXCUSED and 0 <= float(score) <= round(roster.most, 6)
    if roster.platform == "Moodle" and not is_in_range:
        return f"Moodle takes only numbers from 0 to {roster.most:g}"
    return ""


def zipped(files: dict[str, bytes]) -> bytes:
    """It has no dates, so the same files always make the same zip."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()
