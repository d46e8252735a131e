"""Which row of grades.csv is whose. A student's name there is their label, and is theirs for good.

A student is tied to a roster by their id, or by a name that fits one person exactly.
"""

from collections import Counter
from dataclasses import replace

from ...base.errors import InputError, listing
from ..handed_in.platforms import ANONYMOUS_CANVAS
from ..handed_in.submissions import Submission
from .decisions import Decisions
from .record import Record, Student, unused
from .roster import Roster
from .sheet import cell


def enrol(record: Record, submissions: list[Submission], roster: Roster | None) -> list[str]:
    """The label of each submission. New students are added to the record."""
    if roster:
        submissions = [
            each if each.id else identified(each, record, roster) for each in submissions
        ]
    namesakes = Counter(each.student for each in submissions)
    labels = [row_for(each, namesakes[each.student] > 1, record, roster) for each in submissions]
    graded = record.graded
    is_whole_class = graded.keys() <= set(labels)
    owners: dict[str, Submission] = {}
    for label, each in zip(labels, submissions):
        other = owners.setdefault(f"#{each.id}" if roster and each.id else label, each)
        if other is not each:
            raise InputError(
                f"{other.student!r} and {each.student!r} are both the student {label!r}. Keep one."
            )
        # Only a run of the whole class shows that a row with no id is not a namesake's.
        if each.id and label in graded and not graded[label].id and not is_whole_class:
            raise InputError(
                f"The row {label!r} in grades.csv may be the student with the id {each.id}, or a "
                f"namesake. Type its platform_id there, or grade the whole class."
            )
        student = record.students.get(label) or record.add(label, each.student)
        if each.id:
            student.name, student.id = each.student, each.id
        student.platform = each.platform or student.platform
    if roster:
        require_same_class(graded | {label: record.students[label] for label in labels}, roster)
    return labels


def identified(each: Submission, record: Record, roster: Roster) -> Submission:
    """With the id of the one student whom a plain file name means, if there is one."""
    namesake = record.students.get(cell(each.student))
    ids = roster.ids_called(each.student) | ({namesake.id} - {""} if namesake else set())
    if len(ids) > 1:
        raise InputError(
            f"{each.student!r} may be any of the students with the ids {listing(sorted(ids))} in "
            f"{roster.path}. Name the file or folder with the right id."
        )
    return replace(each, id=min(ids, default=""))


def row_for(each: Submission, has_namesake: bool, record: Record, roster: Roster | None) -> str:
    """The row with its id, or else with its name, or else with both."""
    name = cell(each.student)
    if not each.id:
        return name
    named = record.students.get(name)
    is_free = not (has_namesake or (named and named.id))
    for label, student in ((k, s) for k, s in record.students.items() if s.id == each.id):
        # Without a roster, what looks like an id may be a course's number in everyone's file name.
        # And a group's number is not that of a participant.
        is_personal = roster and not (roster.group(each.student) or roster.group(student.name))
        # Work that was marked before ids were known comes before a row that is only the roster's.
        is_outranked = is_free and named and named.has_work and not student.has_work
        if (student.name == each.student or is_personal) and not is_outranked:
            return label
    return name if is_free else cell(f"{each.student} ({each.id})")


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
    namesakes = Counter(roster.names.values())
    for id, name in roster.names.items():
        if id not in present:
            label = cell(name)
            if label in record.students or namesakes[name] > 1:
                label = unused(cell(f"{name} ({id})"), record.students)
            record.add(label, name, id)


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
