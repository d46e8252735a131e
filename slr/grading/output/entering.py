"""Entering a run's marks in the record, beside those that are there already."""

import json
import math
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError, listing
from ...marking.working import Array
from ..handed_in.submissions import Submission
from ..questions.assignment import Assignment
from ..questions.datasets import Question
from ..scoring import Mark
from .enrolment import enrol
from .gradebook import WORK, Gradebook
from .grades import GRADES
from .record import WHOLE, Reading, Record, Student, digest, edition_of, parts_of
from .results import about_files, comments


class Entry:
    """Making one changes nothing on disk, and raises every objection that slr has to the run."""

    def __init__(
        self, book: Gradebook, assignment: Assignment, submissions: list[Submission], revised: bool
    ) -> None:
        self.book, record = book, book.record
        if (grades := book.out / GRADES).resolve() in map(Path.resolve, assignment.files):
            raise InputError(f"{grades} is the assignment's data. Choose another --out.")
        book.take_edits()
        self.is_new_edition = self.take_edition(assignment, revised)
        self.labels = enrol(record, submissions, book.read_roster())
        pairs = zip(self.labels, submissions)
        self.older = sorted(
            label for label, each in pairs if is_older(each, record.students[label])
        )
        absent = record.graded.keys() - set(self.labels).difference(self.older)
        if self.is_new_edition and absent:
            raise InputError(
                f"The assignment has changed since {listing(sorted(absent))} were graded into "
                f"{book.out}. Grade the whole class in one run, or choose another --out."
            )
        book.decisions.check()

    def take_edition(self, assignment: Assignment, revised: bool) -> bool:
        """Whether the assignment has changed since the marks in the record were given."""
        book, record = self.book, self.book.record
        old = replace(record)
        record.edition, record.parts = edition_of(assignment, book.out), parts_of(assignment)
        record.most = sum(part.worth for part in record.parts)
        if (old.edition.title, old.most) != (record.edition.title, record.most):
            record.roster = ""
        if not record.graded or is_same_assignment(old, record):
            return False
        then, now = old.edition, record.edition
        if not revised and (then.file, then.questions) != (now.file, now.questions):
            raise InputError(
                f"{book.out} holds results that are not from {assignment.path} as it now stands. "
                "If they are another assignment's, choose another --out. If you have corrected "
                "this one, grade the whole class again with --revised."
            )
        changed = {mark for mark, _ in old.worths.items() - record.worths.items()}
        for label in record.students:
            book.decisions.retire(label, changed)
        record.files.pop(GRADES, None)  # so that the earlier grades are copied aside
        return True

    def enter(self, marks: list[Mark], questions: list[Question], warnings: list[str]) -> str:
        """Save the marks, and return what the instructor should read."""
        book, record = self.book, self.book.record
        record.warnings = warnings
        for i, part in enumerate(record.parts):
            if not part.by_hand:
                truth = questions[part.number - 1].examiner.truth(part.name)
                record.parts[i] = replace(part, truth=shown(truth))
        for label, mark in zip(self.labels, marks):
            if label not in self.older:
                self.enter_mark(label, mark)
        if self.older:
            book.notices.append(f"Not marked, as newer work is there: {listing(self.older)}")
        return "\n".join([book.save(), *book.notices])

    def enter_mark(self, label: str, mark: Mark) -> None:
        book, student, handed_in = self.book, self.book.record.students[label], mark.submission
        code = digest_of_work(mark)
        is_same = student.code == code if student.code else seems_same_work(student, mark)
        if mark.score is None and student.score is not None:
            if self.is_new_edition:
                raise InputError(
                    f"{label!r} is {mark.status}, so no mark is changed. Mend that first."
                )
            book.notices.append(f"{label}: the earlier marks stand, as this run has {mark.status}")
            if not is_same:
                student.doubt = f"newer work was {mark.status}"
                book.decisions.retire(label, [WHOLE])
            return
        if not is_same:
            book.decisions.retire(label)
        if handed_in.platform:
            student.upload, student.modified = handed_in.upload, handed_in.modified
        student.is_late = handed_in.is_late or (is_same and student.is_late)
        student.status, student.score, student.code = mark.status, mark.score, code
        student.files, student.remarks = list(mark.files), about_files(mark)
        student.notes = {task.question.task.name: list(task.notes) for task in mark.tasks}
        student.readings, student.doubt, student.text = readings(mark), "", ""
        content = json.dumps(mark.work).encode()
        student.work = f"{digest(content)}.json"
        book.writes[f"{WORK}/{student.work}"] = content


def is_same_assignment(old: Record, new: Record) -> bool:
    if old.edition.marking:
        return old.edition.marking == new.edition.marking
    # With no record, only the feedback said what the assignment was.
    then, now = (sorted((part.name, part.worth) for part in each.parts) for each in (old, new))
    has_same_total = math.isclose(old.most, new.most)
    return old.edition.title == new.edition.title and then in ([], now) and has_same_total


def is_older(each: Submission, student: Student) -> bool:
    """A file that the instructor named is never older: it replaces the work by hand."""
    if each.upload and student.upload:
        return each.upload < student.upload
    return each.platform == "Moodle" and 0 < each.modified < student.modified


def digest_of_work(mark: Mark) -> str:
    each = mark.submission
    sources = sorted(program.source.code for program in each.programs)
    prose = sorted(json.dumps(file["blocks"]) for file in mark.work["files"])
    unread = [each.upload, each.modified] if each.platform and not sources else None  # as a PDF is
    return digest(json.dumps([sources, prose, unread]).encode())


def seems_same_work(student: Student, mark: Mark) -> bool:
    """Earlier releases kept no digest. Then Canvas's number shows it, or failing that the score."""
    if mark.submission.upload and student.upload:
        return mark.submission.upload == student.upload
    return student.has_work and mark.score in (student.score, None)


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
