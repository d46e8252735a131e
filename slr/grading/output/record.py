"""The record: slr's own marks, and all else that it must remember about a class."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..questions.assignment import Assignment, Task
from .sheet import cell

RECORD = ".slr-record.json"
FORMAT = 2
NO_SUBMISSION = "no submission"
WHOLE = "", ""  # the task and the part that stand for the whole score
ASKED = ("weights", "coefficient", "null", "alternative", "reduced", "subset", "given")


@dataclass(frozen=True)
class Part:
    """Something that has points: a quantity, or a part that a person marks."""

    number: int  # of its task
    task: str
    name: str
    worth: float
    by_hand: bool = False
    truth: str = ""

    @property
    def key(self) -> str:
        return f"{self.number} {self.name}"

    @property
    def mark(self) -> tuple[str, str]:
        """As a decision names it."""
        return self.task, self.name


@dataclass
class Reading:
    """slr's mark for one part."""

    points: float = 0
    kind: str = ""  # that of a Verdict
    mistakes: list[str] = field(default_factory=list)
    doubt: str = ""  # why it is open
    file: str = ""
    place: str = ""
    source: str = ""
    value: str = ""
    comments: list[str] = field(default_factory=list)


@dataclass
class Student:
    name: str  # as the submission gave it
    id: str
    feedback: str  # the name of their file, without .txt
    status: str = NO_SUBMISSION
    score: float | None = None  # slr's own, or None where it has marked nothing
    readings: dict[str, Reading] = field(default_factory=dict)  # by the key of the part
    notes: dict[str, list[str]] = field(default_factory=dict)  # by task
    files: list[str] = field(default_factory=list)  # those that were marked
    remarks: list[str] = field(default_factory=list)  # about those that were not
    doubt: str = ""  # why the whole score is open
    code: str = ""  # a digest of what they handed in
    work: str = ""  # the name of the file that holds it, for review
    text: str = ""  # their feedback, if an earlier release marked them
    platform: str = ""  # where the id is from
    upload: int = 0  # Canvas's number for their newest file
    modified: float = 0  # and its time, which is all that Moodle gives
    is_late: bool = False
    written: list[tuple[int, str]] = field(default_factory=list)  # scores, by version of grades.csv
    sent: str = ""  # the score last put in upload.csv
    sent_over: str = ""  # what the roster had in that cell, or for a group in each, between bars

    @property
    def has_work(self) -> bool:
        return self.status != NO_SUBMISSION

    @property
    def full_status(self) -> str:
        return f"{self.status}; late" if self.is_late else self.status

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(id for each in self.readings.values() for id in each.mistakes))


@dataclass
class Edition:
    """An assignment, as it stood when the results were written."""

    title: str = ""
    file: str = ""  # relative to the results
    questions: str = ""  # a digest of what is asked
    marking: str = ""  # a digest of all that decides a score


@dataclass
class Record:
    format: int = FORMAT
    edition: Edition = field(default_factory=Edition)
    most: float = 0
    parts: list[Part] = field(default_factory=list)
    students: dict[str, Student] = field(default_factory=dict)  # by their name in grades.csv
    stale: list[list[str]] = field(default_factory=list)  # decisions that were about earlier work
    roster: str = ""  # the last one given, without other assignments' grades
    warnings: list[str] = field(default_factory=list)
    version: int = 0  # of grades.csv
    files: dict[str, str] = field(default_factory=dict)  # the digest of each that slr wrote

    def __str__(self) -> str:
        return json.dumps(self, default=vars) + "\n"

    @property
    def graded(self) -> dict[str, Student]:
        return {label: student for label, student in self.students.items() if student.has_work}

    @property
    def worths(self) -> dict[tuple[str, str], float]:
        return {part.mark: part.worth for part in self.parts} | {WHOLE: self.most}

    def add(self, label: str, name: str, id: str = "") -> Student:
        file = re.sub(r"[^\w ()'.,-]|^[. -]", "_", name if label == cell(name) else label)[:60]
        taken = (student.feedback for student in self.students.values())
        return self.students.setdefault(label, Student(name, id, unused(file, taken)))


def unused(name: str, taken: Iterable[str]) -> str:
    """Letter case does not count, because some file systems ignore it.

    >>> unused("ada", ["Ada", "ada (2)"])
    'ada (3)'
    """
    folded, choice, copies = set(map(str.casefold, taken)), name, 1
    while choice.casefold() in folded:
        copies += 1
        choice = f"{name} ({copies})"
    return choice


def from_json(saved: dict[str, Any]) -> Record:
    record = Record(**saved)
    record.edition = Edition(**saved["edition"])
    record.parts = [Part(**each) for each in saved["parts"]]
    for label, fields in saved["students"].items():
        readings = {key: Reading(**each) for key, each in fields["readings"].items()}
        record.students[label] = Student(**fields | {"readings": readings})
    return record


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def parts_of(assignment: Assignment) -> list[Part]:
    return [
        Part(number, task.name, name, worth, by_hand=name in task.by_hand)
        for number, task in enumerate(assignment.tasks, 1)
        for name, worth in (task.points | task.by_hand).items()
    ]


def is_set(task: Task, key: str) -> bool:
    return bool(getattr(task, key) != getattr(Task, key))


def edition_of(assignment: Assignment, out: Path) -> Edition:
    """The limits on time and memory are left out, so that they can be raised for one student."""
    questions: list[object] = []
    marking: list[object] = [assignment.title, sorted(assignment.forbid), assignment.seed]
    for task in assignment.tasks:
        model = ["".join(task.formula.split()), task.data and task.data.name, task.newdata]
        questions.append([task.function, task.arguments, sorted(task.points), task.level, model])
        points = [(name, float(worth)) for name, worth in (task.points | task.by_hand).items()]
        data = task.data and digest(task.data.read_bytes())
        marking.append([points, task.digits, task.vary_data, data])
        # Only keys that are set count, so that results from before they existed still match.
        questions += [[key, getattr(task, key)] for key in ASKED if is_set(task, key)]
        marking += [digest(path.read_bytes()) for path in task.paths if path != task.data]
    texts = [json.dumps(part, default=str) for part in (questions, [questions, marking])]
    file = os.path.relpath(assignment.path.resolve(), out.resolve())
    return Edition(assignment.title, file, *(digest(text.encode()) for text in texts))
