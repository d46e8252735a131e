"""decisions.csv, which holds a person's marks, and how each student stands with them and slr's.

A decision is about the work that was there when it was made. When new work comes, its row stays,
but the record lists it as *stale*: it gives no points, and the mark is open again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError, suggestion
from .record import Part, Reading, Record
from .sheet import Row, cell, number, table_with, unguarded

DECISIONS = "decisions.csv"
EXCUSED = "EX"  # Canvas's word, for a whole score
Key = tuple[str, str, str]


class Decision(NamedTuple):
    """With no task and part it is about the whole score, and with no points only a comment."""

    student: str
    task: str = ""
    part: str = ""
    points: str = ""
    comment: str = ""

    @property
    def key(self) -> Key:
        return self.student, self.task, self.part

    def tidied(self) -> "Decision":
        """One spelling, whatever a spreadsheet has made of it."""
        value = number(self.points)
        points = self.points.strip().upper() if value is None else f"{value:.10g}"
        return self._replace(points=points, comment=" ".join(self.comment.split()))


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
    open: int
    rulings: list[Ruling]  # the last is for the whole score

    @property
    def text(self) -> str:
        return f"{self.score:g}" if isinstance(self.score, int | float) else self.score or ""


class Decisions:
    def __init__(self, path: Path, record: Record) -> None:
        self.path, self.record = path, record
        self.table = table_with(Decision._fields, path)
        self.sort()

    def rows(self) -> Iterator[tuple[Row, Decision]]:
        for row in self.table.rows:
            student, *rest = (self.table.get(row, column) for column in Decision._fields)
            if student or any(rest):
                yield row, Decision(student, *map(unguarded, rest)).tidied()

    def sort(self) -> None:
        """Tell the decisions in force from the stale. Of two that are alike, the first is stale."""
        waiting = Counter(Decision(*each) for each in self.record.stale)
        self.live: dict[Key, list[tuple[Row, Decision]]] = defaultdict(list)
        self.stale: list[Decision] = []
        for row, decision in self.rows():
            if waiting[decision]:
                waiting[decision] -= 1
                self.stale.append(decision)
            else:
                self.live[decision.key].append((row, decision))
        self.earlier = {decision.key: decision for decision in self.stale if decision.points}

    def in_force(self, key: Key) -> Decision | None:
        return self.live[key][-1][1] if self.live.get(key) else None

    def check(self) -> None:
        for (first, decision), *others in filter(None, self.live.values()):
            if objection := self.objection(decision):
                raise InputError(f"Line {first.line} of {self.path}: {objection}")
            for row, _ in (each for each in others if each[1] != decision):
                raise InputError(
                    f"Lines {first.line} and {row.line} of {self.path} decide the same mark of "
                    f"{decision.student!r}. Keep one."
                )

    def objection(self, decision: Decision) -> str:
        record, (student, task, name, points, _) = self.record, decision
        if student not in record.students:
            return f"there is no student {student!r}. {suggestion(student, record.students)}"
        worths = {(part.task, part.name): part.worth for part in record.parts}
        if task and task not in (tasks := [part.task for part in record.parts]):
            return f"there is no task {task!r}. {suggestion(task, dict.fromkeys(tasks))}"
        if (task or name) and (task, name) not in worths:
            known = [part.name for part in record.parts if part.task == task or not task]
            return f"the task {task!r} has no part {name!r}. {suggestion(name, known)}"
        most, value = worths.get((task, name), record.most), number(points)
        # An earlier release took any number, and what it took must still open.
        is_earlier = not task and points in (text for _, text in record.students[student].written)
        if not points or is_earlier or (points == EXCUSED and not task):
            return ""
        if value is None or not 0 <= value <= most + 1e-9:
            return f"the points must be a number from 0 to {most:g}, not {points!r}."
        return ""

    def put(self, *decisions: Decision) -> None:
        """Each takes the place of the one in force for its mark. An empty one only removes that."""
        gone = {id(row) for each in decisions for row, _ in self.live.get(each.key, ())}
        self.table.rows = [row for row in self.table.rows if id(row) not in gone]
        for decision in {each.key: each.tidied() for each in decisions}.values():
            if decision.points or decision.comment:
                self.table.rows.append(row := Row([]))
                for column, text in decision._asdict().items():
                    self.table.put(row, column, text if column == "student" else cell(text))
        self.sort()

    def retire(self, keys: set[Key]) -> None:
        """Make these decisions stale."""
        retired = [each for key in keys for _, each in self.live.get(key, ())]
        self.record.stale = [list(each) for each in self.stale + retired]
        self.sort()

    def keys_of(self, label: str) -> set[Key]:
        return {key for key in self.live if key[0] == label}

    def move(self, old: str, new: str) -> None:
        """Two rows were one student's. What was decided for the old one is stale for the new."""
        moved = [each._replace(student=new) for _, each in self.rows() if each.student == old]
        for row in self.table.rows:
            if self.table.get(row, "student") == old:
                self.table.put(row, "student", new)
        self.record.stale = [list(each) for each in self.stale + moved]
        self.sort()

    def ruling(self, label: str, part: Part, reading: Reading) -> Ruling:
        key = label, part.task, part.name
        decision, doubt = self.in_force(key), reading.doubt if part.worth else ""
        if decision and decision.points:
            return Ruling(part, reading, decision, number(decision.points) or 0, "")
        if earlier := self.earlier.get(key):
            doubt = f"the work has changed since it was given {earlier.points}"
        return Ruling(part, reading, decision, reading.points, doubt)

    def standing(self, label: str) -> Standing:
        record, student = self.record, self.record.students[label]
        decided = (self.in_force((label, part.task, part.name)) for part in record.parts)
        is_begun = student.has_work or any(each and each.points for each in decided)
        rulings = []
        for part in record.parts:
            doubt = student.status if student.score is None else ""
            blank = Reading(doubt="a person marks it" if part.by_hand else doubt)
            reading = student.readings.get(part.key, blank if is_begun else Reading())
            rulings.append(self.ruling(label, part, reading))
        total = (student.score or 0) + sum(each.points - each.reading.points for each in rulings)
        own = Reading(round(total, 9), doubt=student.doubt)
        whole = self.ruling(label, Part(0, "", "", record.most), own)
        if whole.decision and whole.decision.points:  # which settles every part
            score = EXCUSED if whole.decision.points == EXCUSED else whole.points
            settled = [Ruling(r.part, r.reading, r.decision, r.points, "") for r in rulings]
            return Standing(score, 0, [*settled, whole])
        waiting = sum(bool(each.doubt) for each in [*rulings, whole])
        is_blank = student.score is None and (waiting or not (is_begun and rulings))
        return Standing(None if is_blank else whole.points, waiting, [*rulings, whole])
