"""decisions.csv, which holds a person's marks, and how each student stands with them and slr's.

A decision is about the work that was there when it was made. When new work comes, its row stays,
but the record lists it as *stale*: it gives no points, and the mark is open again.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError, suggestion
from .record import WHOLE, Part, Reading, Record
from .sheet import Row, Table, as_csv, cell, number, text_of, tidy, unguarded

DECISIONS = "decisions.csv"
EXCUSED = "EX"  # Canvas's word, for a whole score


class Decision(NamedTuple):
    """With no points it is only a comment."""

    student: str
    task: str = ""
    part: str = ""
    points: str = ""
    comment: str = ""

    @property
    def mark(self) -> tuple[str, str]:
        return self.task, self.part

    def tidied(self) -> "Decision":
        return self._replace(points=tidy(self.points), comment=" ".join(self.comment.split()))


@dataclass
class Line:
    row: Row
    decision: Decision
    is_stale: bool = False


@dataclass(frozen=True)
class Ruling:
    """One mark as it stands."""

    part: Part
    reading: Reading
    decision: Decision | None
    points: float
    doubt: str  # why it is still open


@dataclass(frozen=True)
class Standing:
    score: float | str | None
    rulings: list[Ruling]  # the last is for the whole score

    @property
    def open(self) -> int:
        return sum(bool(ruling.doubt) for ruling in self.rulings)

    @property
    def text(self) -> str:
        return f"{self.score:g}" if isinstance(self.score, int | float) else self.score or ""


class Decisions:
    def __init__(self, path: Path, record: Record) -> None:
        self.path, self.record = path, record
        self.saved = text_of(path) if path.exists() else as_csv([Decision._fields])
        self.table, self.is_changed = Table(self.saved, path, Decision._fields), False
        self.lines: dict[str, list[Line]] = defaultdict(list)  # by student
        stale = Counter(Decision(*each) for each in record.stale)
        for row in self.table.rows:
            student, *rest = (row[column] for column in Decision._fields)
            if any(decision := Decision(student, *map(unguarded, rest)).tidied()):
                self.lines[student].append(Line(row, decision, is_stale=stale[decision] > 0))
                stale[decision] -= 1  # of two that are alike, only the first is stale

    def __str__(self) -> str:
        return str(self.table) if self.is_changed else self.saved

    def __iter__(self) -> Iterator[Line]:
        return chain.from_iterable(self.lines.values())

    def check(self) -> None:
        firsts: dict[object, Line] = {}
        for line in (line for line in self if not line.is_stale):
            row, decision = line.row, line.decision
            self.require_fit(decision, f"Line {row.line} of {self.path}")
            first = firsts.setdefault((decision.student, decision.mark), line)
            if first.decision != decision:
                raise InputError(
                    f"Lines {first.row.line} and {row.line} of {self.path} decide the same mark of "
                    f"{decision.student!r}. Keep one."
                )

    def require_fit(self, decision: Decision, where: str) -> None:
        record, (student, task, name, points, _) = self.record, decision
        if student not in record.students:
            hint = suggestion(student, record.students)
            raise InputError(f"{where}: there is no student {student!r}. {hint}")
        if task and task not in (tasks := [part.task for part in record.parts]):
            raise InputError(f"{where}: there is no task {task!r}. {suggestion(task, tasks)}")
        if (most := record.worths.get(decision.mark)) is None:
            hint = suggestion(name, [part.name for part in record.parts if task in (part.task, "")])
            raise InputError(f"{where}: the task {task!r} has no part {name!r}. {hint}")
        # An earlier release took any number as a score, and what it took must still open.
        scores = [EXCUSED, *(score for _, score in record.students[student].written)]
        if not points or (not task and points in scores):
            return
        if (value := number(points)) is None or not 0 <= value <= most + 1e-9:
            raise InputError(
                f"{where}: the points must be a number from 0 to {most:g}, not {points!r}."
            )

    def put(self, decision: Decision, where: str) -> None:
        """It takes the place of the one in force for its mark. An empty one only removes that."""
        self.require_fit(decision := decision.tidied(), where)
        lines = self.lines[decision.student]
        for old in list(lines):
            if old.decision.mark == decision.mark and not old.is_stale:
                lines.remove(old)
                self.table.rows.remove(old.row)
        if decision.points or decision.comment:
            self.table.rows.append(row := Row(self.table.header, []))
            for column, text in decision._asdict().items():
                row[column] = text if column == "student" else cell(text)
            lines.append(Line(row, decision))
        self.is_changed = True

    def retire(self, label: str, marks: Container[tuple[str, str]] | None = None) -> None:
        """Make a student's decisions stale: by default, all of them."""
        for line in self.lines[label]:
            line.is_stale |= marks is None or line.decision.mark in marks

    def move(self, old: str, new: str) -> None:
        """Two rows were one student's. What was decided for the old one is stale for the new."""
        for line in self.lines.pop(old, []):
            line.row["student"], self.is_changed = new, True
            line.decision, line.is_stale = line.decision._replace(student=new), True
            self.lines[new].append(line)

    def standing(self, label: str) -> Standing:
        record, student, lines = self.record, self.record.students[label], self.lines[label]
        decided = {line.decision.mark: line.decision for line in lines if not line.is_stale}
        stale = (line.decision for line in lines if line.is_stale)
        earlier = {decision.mark: decision.points for decision in stale if decision.points}

        def ruling(part: Part, reading: Reading) -> Ruling:
            decision, doubt = decided.get(part.mark), reading.doubt if part.worth else ""
            if decision and decision.points:
                return Ruling(part, reading, decision, number(decision.points) or 0, "")
            if part.mark in earlier:
                doubt = f"the work has changed since it was given {earlier[part.mark]}"
            return Ruling(part, reading, decision, reading.points, doubt)

        is_begun = student.has_work or any(each.part and each.points for each in decided.values())
        rulings = []
        for part in record.parts:
            doubt = student.status if student.score is None else ""
            blank = Reading(doubt="a person marks it" if part.by_hand else doubt)
            reading = student.readings.get(part.key, blank if is_begun else Reading())
            rulings.append(ruling(part, reading))
        total = (student.score or 0) + sum(each.points - each.reading.points for each in rulings)
        whole = ruling(Part(0, *WHOLE, record.most), Reading(round(total, 9), doubt=student.doubt))
        if whole.decision and whole.decision.points:  # which settles every part
            score = EXCUSED if whole.decision.points == EXCUSED else whole.points
            return Standing(score, [replace(each, doubt="") for each in [*rulings, whole]])
        is_settled = is_begun and rulings and not any(each.doubt for each in [*rulings, whole])
        is_blank = student.score is None and not is_settled
        return Standing(None if is_blank else whole.points, [*rulings, whole])
