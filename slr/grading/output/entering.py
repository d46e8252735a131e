"""Entering a run's marks in the record, beside those that are there already."""

import json
import math
from dataclasses import replace

from ...base.errors import InputError, listing
from ...marking.working import Array
from ..handed_in.platforms import Label
from ..handed_in.submissions import Submission
from ..questions.assignment import Assignment
from ..questions.datasets import Question
from ..scoring import Mark
from .enrolment import enrol, require_same_class
from .gradebook import WORK, Gradebook
from .record import Part, Reading, Record, Student, digest, edition_of, parts_of
from .results import about_files, comments


class Entry:
    """Making one changes nothing on disk, and raises every objection that slr has to the run."""

    def __init__(
        self,
        book: Gradebook,
        assignment: Assignment,
        submissions: list[Submission],
        uploads: dict[tuple[str, str], Label],
        revised: bool,
    ) -> None:
        self.book, record = book, book.record
        if (book.out / "grades.csv").resolve() in [path.resolve() for path in assignment.files]:
            raise InputError(
                f"{book.out / 'grades.csv'} is the assignment's data. Choose another --out."
            )
        book.take_edits()
        graded = {label for label, student in record.students.items() if student.has_work}
        self.is_new_edition = self.take_edition(assignment, revised, bool(graded))
        roster = book.read_roster()
        self.labels = enrol(record, submissions, uploads, roster)
        self.uploads = [uploads.get((each.student, each.id)) for each in submissions]
        if roster:
            require_same_class(
                {k: record.students[k] for k in {*graded, *self.labels} & record.students.keys()},
                roster,
            )
        pairs = zip(self.labels, self.uploads)
        self.older = {label for label, upload in pairs if is_older(upload, record.students[label])}
        absent = graded & record.students.keys() - (set(self.labels) - self.older)
        if self.is_new_edition and absent:
            raise InputError(
                f"The assignment has changed since {listing(sorted(absent))} were graded into "
                f"{book.out}. Grade the whole class in one run, or choose another --out."
            )
        book.decisions.check()

    def take_edition(self, assignment: Assignment, revised: bool, has_marks: bool) -> bool:
        """Whether the assignment has changed since the marks in the record were given."""
        book, record = self.book, self.book.record
        old, new, parts = record.edition, edition_of(assignment, book.out), parts_of(assignment)
        most = sum(part.worth for part in parts)
        # With no record, only the feedback said what the assignment was.
        is_same = old.marking == new.marking if old.marking else is_like(record, new.title, parts)
        is_revision = (old.file, old.questions) == (new.file, new.questions)
        if has_marks and not (is_same or is_revision or revised):
            raise InputError(
                f"{book.out} holds results that are not from {assignment.path} as it now stands. "
                "If they are another assignment's, choose another --out. If you have corrected "
                "this one, grade the whole class again with --revised."
            )
        if has_marks and not is_same:
            now = {(p.task, p.name): p.worth for p in parts} | {("", ""): most}
            then = {(p.task, p.name): p.worth for p in record.parts} | {("", ""): record.most}
            changed = {mark for mark in then if then[mark] != now.get(mark)}
            book.decisions.retire({key for key in book.decisions.live if key[1:] in changed})
            record.files.pop("grades.csv", None)  # so that the earlier grades are copied aside
        if (old.title, record.most) != (new.title, most):
            record.roster = ""
        record.edition, record.parts, record.most = new, parts, most
        return has_marks and not is_same

    def enter(self, marks: list[Mark], questions: list[Question], warnings: list[str]) -> str:
        """Save the marks, and return what the instructor should read."""
        book, record = self.book, self.book.record
        record.warnings = warnings
        for i, part in enumerate(record.parts):
            if not part.by_hand:
                truth = next(questions[part.number - 1].examiner.expected(part.name))
                record.parts[i] = replace(part, truth=shown(truth))
        for label, upload, mark in zip(self.labels, self.uploads, marks):
            if label not in self.older:
                self.enter_mark(label, upload, mark)
        if self.older:
            book.notices.append(
                f"Not marked, as newer work is there: {listing(sorted(self.older))}"
            )
        return book.save()

    def enter_mark(self, label: str, upload: Label | None, mark: Mark) -> None:
        book, student = self.book, self.book.record.students[label]
        sources = sorted(program.source.code for program in mark.submission.programs)
        prose = sorted(json.dumps(file["blocks"]) for file in mark.work["files"])
        unread = None if sources or not upload else [upload.upload, upload.modified]  # as a PDF is
        code = digest(json.dumps([sources, prose, unread]).encode())
        is_same = is_same_work(student, code, upload, mark)
        if mark.score is None and student.score is not None:
            if self.is_new_edition:
                raise InputError(
                    f"{label!r} is {mark.status}, so no mark is changed. Mend that first."
                )
            book.notices.append(f"{label}: the earlier marks stand, as this run has {mark.status}")
            if not is_same:
                student.doubt = f"newer work was {mark.status}"
                book.decisions.retire({(label, "", "")})
            return
        if not is_same:
            book.decisions.retire(book.decisions.keys_of(label))
        if upload:
            student.upload, student.modified = upload.upload, upload.modified
        student.is_late = mark.submission.is_late or (is_same and student.is_late)
        student.status, student.score, student.code = mark.status, mark.score, code
        student.files, student.remarks = list(mark.files), about_files(mark)
        student.notes = {task.question.task.name: list(task.notes) for task in mark.tasks}
        student.readings, student.doubt, student.text = readings(mark), "", ""
        content = json.dumps(mark.work).encode()
        student.work = f"{digest(content)}.json"
        book.writes[book.out / WORK / student.work] = content


def is_like(record: Record, title: str, parts: list[Part]) -> bool:
    before, now = (sorted((p.name, p.worth) for p in some) for some in (record.parts, parts))
    has_same_total = math.isclose(record.most, sum(part.worth for part in parts))
    return record.edition.title == title and before in ([], now) and has_same_total


def is_older(upload: Label | None, student: Student) -> bool:
    if upload is None:  # a file that the instructor named, to replace the work by hand
        return False
    if upload.upload and student.upload:
        return upload.upload < student.upload
    return upload.platform == "Moodle" and 0 < upload.modified < student.modified


def is_same_work(student: Student, code: str, upload: Label | None, mark: Mark) -> bool:
    """Earlier releases kept no digest. Then Canvas's number shows it, or failing that the score."""
    if not student.has_work:
        return False
    if student.code:
        return student.code == code
    if upload and upload.upload and student.upload:
        return upload.upload == student.upload
    return mark.score in (student.score, None)


def shown(values: Array) -> str:
    return ", ".join([f"{value:.7g}" for value in values[:8]] + (["…"] if len(values) > 8 else []))


def readings(mark: Mark) -> dict[str, Reading]:
    found = {}
    for number, task in enumerate(mark.tasks, 1):
        for verdict in task.verdicts:
            finding = task.findings[verdict.quantity]
            found[f"{number} {verdict.quantity}"] = Reading(
                points=task.points(verdict),
                kind=verdict.kind,
                mistakes=list(verdict.mistakes),
                doubt=finding.doubt,
                file=finding.file or "".join(task.files[:1]),
                place=finding.place,
                source=finding.source,
                value=shown(finding.answer[0]) if finding.answer else "",
                comments=comments(task, verdict),
            )
    return found
