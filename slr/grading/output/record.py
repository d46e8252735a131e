"""What slr last wrote in a results folder. Whatever differs from it is a person's work."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...base.errors import InputError
from ..questions.assignment import Assignment, Task
from .results import NO_SUBMISSION, feedback_name, max_score
from .sheet import COLUMNS, ID, Sheet, same_cell

RECORD = ".slr-record.json"
ASKED = ("weights", "coefficient", "null", "alternative", "reduced", "subset", "given")


@dataclass
class Student:
    name: str  # as the submission gave it
    id: str
    feedback: str  # the name of their file, without .txt
    cells: dict[str, str] = field(default_factory=dict)  # their row, as slr would have it
    remarks: list[str] = field(default_factory=list)  # for the summary
    platform: str = ""  # where the id is from
    upload: int = 0  # Canvas's number for their newest file
    sent: str = ""  # the score last put in upload.csv
    sent_over: str = ""  # what the roster had in that cell

    @property
    def has_work(self) -> bool:
        return bool(self.feedback) and self.cells.get("status") != NO_SUBMISSION


@dataclass
class Edition:
    """An assignment, as it stood when the results were written."""

    title: str
    file: str  # relative to the results
    questions: str  # a digest of what is asked
    marking: str  # a digest of all that decides a score


@dataclass
class Record:
    edition: Edition
    students: dict[str, Student] = field(default_factory=dict)  # by their name in grades.csv
    files: dict[str, str] = field(default_factory=dict)  # the digest of each text

    def __str__(self) -> str:
        return json.dumps({"format": 1, **asdict(self)}, indent=1) + "\n"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_set(task: Task, key: str) -> bool:
    return bool(getattr(task, key) != getattr(Task, key))


def edition_of(assignment: Assignment, out: Path) -> Edition:
    """The limits on time and memory are left out, so that they can be raised for one student."""
    questions: list[object] = []
    marking: list[object] = [assignment.title, sorted(assignment.forbid), assignment.seed]
    for task in assignment.tasks:
        model = ["".join(task.formula.split()), task.data and task.data.name, task.newdata]
        questions.append([task.function, task.arguments, sorted(task.points), task.level, model])
        points = [(name, float(worth)) for name, worth in task.points.items()]
        data = task.data and digest(task.data.read_bytes())
        marking.append([points, task.digits, task.vary_data, data])
        # Only keys that are set count, so that results from before they existed still match.
        questions += [[key, getattr(task, key)] for key in ASKED if is_set(task, key)]
        marking += [digest(path.read_bytes()) for path in task.paths if path != task.data]
    texts = [json.dumps(part, default=str) for part in (questions, [questions, marking])]
    file = os.path.relpath(assignment.path.resolve(), out.resolve())
    return Edition(assignment.title, file, *(digest(text.encode()) for text in texts))


def absent_cells(assignment: Assignment) -> dict[str, str]:
    """The score is blank, because slr cannot know of an extension or of work sent another way."""
    return dict(zip(COLUMNS[1:], ("", f"{max_score(assignment):g}", NO_SUBMISSION, "")))


def read_record(path: Path) -> Record:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] != 1:
            raise InputError(f"{path} was written by a later release of slr.")
        students = {label: Student(**each) for label, each in saved["students"].items()}
        return Record(Edition(**saved["edition"]), students, dict(saved["files"]))
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Delete it, or choose another --out.") from None


def recover_record(out: Path, sheet: Sheet, assignment: Assignment) -> Record:
    """For results that have no record, what their feedback shows of them.

    It lists no files, because none of them can be known to be unedited.
    """
    record = Record(edition_of(assignment, out))
    most = f"{max_score(assignment):g}"
    outline = [(task.name, sorted(task.points.items())) for task in assignment.tasks]
    agreements, unmarked = [], []
    for label, row in sheet.students().items():
        name = label.removeprefix("'")
        taken = [student.feedback for student in record.students.values()]
        student = record.students[label] = Student(
            name, sheet.get(row, ID), feedback_name(name, taken)
        )
        if sheet.get(row, "status") == NO_SUBMISSION:
            student.cells = absent_cells(assignment)
        path = out / "feedback" / f"{student.feedback}.txt"
        text = path.read_text("utf-8", "replace") if path.is_file() else ""
        if not (status := re.search(r"(?m)^Status: (.*)", text)):
            continue
        tasks, score = points_in(text)
        is_titled = f"\n{assignment.title}: " in f"\n{text}"
        is_same_total = same_cell(sheet.get(row, "max_score"), most)
        if tasks:
            agreements.append(is_titled and tasks == outline)
        else:
            unmarked.append(is_titled and is_same_total)
        mistakes = " ".join(dict.fromkeys(re.findall(r"(?m)^ {6}\[([a-z1-]+)\] ", text)))
        points = "" if status[1].startswith("not graded") else f"{score:g}"
        student.cells = dict(zip(COLUMNS[1:], (points, most, status[1], mistakes)))
        student.remarks = [status[1]] * (status[1] != "graded")
        unknown = re.search(r"(?m)^  (\w+): .*\n +This fits no known mistake", text)
        student.remarks += [f"{unknown[1]} fits no known mistake"] if unknown else []
    # One edited file may disagree, but most must show this assignment's title, tasks and points.
    agreements = agreements or unmarked
    if any(each.has_work for each in record.students.values()) and 2 * sum(agreements) <= len(
        agreements
    ):
        record.edition = Edition("", "", "", "")
    return record


def points_in(feedback: str) -> tuple[list[tuple[str, list[tuple[str, float]]]], float]:
    """Each task's name, with its quantities and their worth; and the points that were earned."""
    tasks: dict[tuple[int, str], list[tuple[str, float]]] = {}
    heading, earned = (0, ""), 0.0
    lines = feedback.splitlines()
    for i, (above, line) in enumerate(zip(["", *lines], lines)):
        if match := re.match(r"  (\w+): (\d+(?:\.\d+)?) of (\d+(?:\.\d+)?)", line):
            tasks.setdefault(heading, []).append((match[1], float(match[3])))
            earned += float(match[2])
        elif not above:
            heading = i, line
    return [(name, sorted(points)) for (_, name), points in tasks.items()], earned
