"""What goes back to Canvas or Moodle. A score and its feedback go together, or neither does."""

import io
import zipfile
from collections import Counter, defaultdict

from ...base.errors import listing
from ..handed_in.platforms import feedback_file
from .decisions import Standing
from .record import Student
from .roster import Roster
from .sheet import same_cell

ORDER = {
    "Canvas": "Import upload.csv in Grades, and give feedback.zip to Re-Upload Submissions.",
    "Moodle": "Upload upload.csv first, as the grading worksheet, and then feedback.zip. After the "
    "zip, Moodle takes the worksheet to be out of date, and skips every score.",
}


class Upload:
    """Making one fills in the roster."""

    def __init__(
        self,
        roster: Roster,
        students: dict[str, Student],
        standings: dict[str, Standing],
        feedback: dict[str, str],
    ) -> None:
        self.roster = roster
        self.remarks: dict[str, list[str]] = defaultdict(list)  # the labels to which each applies
        self.files: dict[str, str] = {}
        claims = Counter(id for student in students.values() for id in roster.ids_of(student))
        for label, student in students.items():
            ids, standing = roster.ids_of(student), standings[label]
            if standing.open or standing.score is None:
                continue
            if not ids:
                cure = "If they are on it, type their platform_id in grades.csv"
                self.remarks[f"Not on the roster, so not uploaded. {cure}"].append(label)
            elif any(claims[id] > 1 for id in ids):
                self.remarks["Not uploaded, as they share an id"].append(label)
            elif self.send_score(label, student, ids, standing.text) and label in feedback:
                self.send_feedback(label, student, feedback[label])

    def send_score(self, label: str, student: Student, ids: list[str], score: str) -> bool:
        """Whether every member's cell now has it."""
        roster, objections = self.roster, []
        was_sent, expected = same_cell(score, student.sent), [score, *student.sent_over.split("|")]
        before = "|".join(map(roster.score, ids))
        for id in ids:
            theirs = roster.score(id)
            objection = "" if same_cell(theirs, score) else roster.objection(id, score)
            if was_sent and theirs and not any(same_cell(theirs, s) for s in expected):
                objection = f"it has since been changed to {theirs} in {roster.platform}"
            if objection:
                objections.append(objection)
                self.remarks[f"Not uploaded, as {objection}"].append(label)
                continue
            if not same_cell(theirs, score):
                roster.put(id, score)
                if theirs:
                    self.remarks["The upload replaces another score in the roster"].append(label)
        if not objections:
            student.sent, student.sent_over = score, before
        return not objections

    def send_feedback(self, label: str, student: Student, text: str) -> None:
        if name := feedback_file(self.roster.platform, label, student.id, student.upload):
            self.files[name] = text
        else:
            self.remarks["No feedback is uploaded, as Canvas needs a file handed in there"].append(
                label
            )

    @property
    def notes(self) -> list[str]:
        remarks = (f"{remark}: {listing(labels)}" for remark, labels in self.remarks.items())
        return [ORDER[self.roster.platform], *remarks]

    def zipped_feedback(self) -> bytes:
        """It has no dates, so the same feedback always makes the same file."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, text in sorted(self.files.items()):
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, text.encode(errors="replace"), zipfile.ZIP_DEFLATED)
        return content.getvalue()
