"""Which row of grades.csv is whose. A student's name there is their label, and is theirs for good.

A student is tied to a roster by their id, or by a name that fits one person exactly.
"""

import re
from collections import Counter
from dataclasses import replace

from ...base.errors import InputError, listing
from ..handed_in.platforms import ANONYMOUS_CANVAS, Label
from ..handed_in.submissions import Submission
from .decisions import Decisions
from .record import Record, Student
from .roster import Roster
from .sheet import cell


def unused(name: str, taken: list[str]) -> str:
    """Letter case does not count, because some file systems ignore it.

    >>> unused("ada", ["Ada", "ada (2)"])
    'ada (3)'
    """
    folded, choice, copies = {other.casefold() for other in taken}, name, 1
    while choice.casefold() in folded:
        copies += 1
        choice = f"{name} ({copies})"
    return choice


def add_student(record: Record, label: str, name: str, id: str) -> Student:
    file = re.sub(r"[^\w ()'.,-]|^[. -]", "_", name if label == cell(name) else label)[:60]
    taken = [student.feedback for student in record.students.values()]
    return record.students.setdefault(label, Student(name, id, unused(file, taken)))


def enrol(
    record: Record,
    submissions: list[Submission],
    uploads: dict[tuple[str, str], Label],
    roster: Roster | None,
) -> list[str]:
    """The label of each submission. New students are added to the record."""
    platforms = [uploads.get((each.student, each.id)) for each in submissions]
    if roster:
        ids = [each.id or id_called(each.student, record, roster) for each in submissions]
        submissions = [replace(each, id=id) for each, id in zip(submissions, ids)]
    namesakes = Counter(each.student for each in submissions)
    labels = [row_for(each, namesakes[each.student] > 1, record, roster) for each in submissions]
    require_one_each(record, submissions, labels, by_id=bool(roster))
    for label, each, upload in zip(labels, submissions, platforms):
        student = record.students.get(label) or add_student(record, label, each.student, each.id)
        if each.id:
            student.name, student.id = each.student, each.id
        if upload:
            student.platform = upload.platform
    return labels


def row_for(each: Submission, has_namesake: bool, record: Record, roster: Roster | None) -> str:
    """The row with its id, or else with its name, or else with both."""
    by_id, name = label_of(each, record, roster), cell(each.student)
    named = record.students.get(name)
    is_free = not each.id or not (has_namesake or (named and named.id))
    # Work that was marked before ids were known comes before a row that is only the roster's.
    has_earlier_work = is_free and named is not None and named.has_work
    if by_id and (record.students[by_id].has_work or not has_earlier_work):
        return by_id
    return name if is_free else cell(f"{each.student} ({each.id})")


def require_one_each(
    record: Record, submissions: list[Submission], labels: list[str], by_id: bool
) -> None:
    graded = {label: student for label, student in record.students.items() if student.has_work}
    is_whole_class = graded.keys() <= set(labels)
    owners: dict[str, Submission] = {}
    for label, each in zip(labels, submissions):
        if (
            other := owners.setdefault(f"#{each.id}" if by_id and each.id else label, each)
        ) is not each:
            raise InputError(
                f"{other.student!r} and {each.student!r} are both the student {label!r}. Keep one."
            )
        # Only a run of the whole class shows that a row with no id is not a namesake's.
        if each.id and label in graded and not graded[label].id and not is_whole_class:
            raise InputError(
                f"The row {label!r} in grades.csv may be the student with the id {each.id}, or a "
                f"namesake. Type its platform_id there, or grade the whole class."
            )


def label_of(each: Submission, record: Record, roster: Roster | None) -> str | None:
    """The row that has a submission's id."""
    for label in [k for k, student in record.students.items() if each.id and student.id == each.id]:
        student = record.students[label]
        # Without a roster, what looks like an id may be a course's number in everyone's file name.
        # And a group's number is not that of a participant.
        is_personal = roster and not (roster.group(each.student) or roster.group(student.name))
        if student.name == each.student or is_personal:
            return label
    return None


def id_called(name: str, record: Record, roster: Roster) -> str:
    """The id of the one student whom a plain file name means, if there is one."""
    namesake = record.students.get(cell(name))
    ids = {namesake.id} if namesake and namesake.id else set()
    if len(ids := ids | roster.ids_called(name)) > 1:
        raise InputError(
            f"{name!r} may be any of the students with the ids {listing(sorted(ids))} in "
            f"{roster.path}. Name the file or folder with the right id."
        )
    return min(ids, default="")


def tie_to_roster(record: Record, decisions: Decisions, roster: Roster) -> None:
    """Give ids to the rows that lack them, and let nobody keep two rows."""
    known = record.students
    for label, student in list(known.items()):
        if not student.id and len(ids := roster.ids_called(student.name)) == 1:
            (student.id,) = ids
            if later := [k for k, s in known.items() if s.id in ids and s.has_work and k != label]:
                decisions.move(label, later[0])
                del known[label]
    owners = {id: label for label, s in known.items() if s.has_work for id in roster.ids_of(s)}
    for label, student in list(known.items()):
        if not student.has_work and student.id in owners:  # their work was in another row
            decisions.move(label, owners[student.id])
            del known[label]


def add_absentees(record: Record, roster: Roster) -> None:
    """Their score is blank, because slr cannot know of an extension or of work sent another way."""
    present = {id for student in record.students.values() for id in roster.ids_of(student)}
    names = Counter(member.name for member in roster.members.values())
    for id, member in roster.members.items():
        if id not in present:
            label = cell(member.name)
            if label in record.students or names[member.name] > 1:
                label = unused(cell(f"{member.name} ({id})"), list(record.students))
            add_student(record, label, member.name, id)


def require_same_class(students: dict[str, Student], roster: Roster) -> None:
    """Ids from elsewhere could equal those of other people."""
    for label, student in students.items():
        if student.platform == ANONYMOUS_CANVAS:
            raise InputError(
                f"{label!r} is from {student.platform}, so no roster says who it is. Grade without "
                "--roster. Or end the anonymity, and grade a new download into another --out."
            )
        if student.platform not in ("", roster.platform):
            raise InputError(
                f"{label!r} is from {student.platform}, but {roster.path} is {roster.platform}'s."
            )
    if students and not any(map(roster.ids_of, students.values())):
        raise InputError(
            f"None of {listing(sorted(students))} is in {roster.path}. Use {roster.platform}'s own "
            "downloads for this assignment, or name each file or folder with its student's id, "
            "login or email address."
        )
