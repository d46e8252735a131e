"""A Canvas gradebook export or a Moodle grading worksheet, which goes back with scores in it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ...base.errors import InputError, listing, suggestion
from ...base.spelling import squeezed
from .record import Student
from .sheet import Row, Table, number

# Columns in which a cell stands for one student.
IDENTIFIERS = ("id", "sis user id", "sis login id", "id number", "username", "email address")
NAMES = ("student", "full name", "lastname", "firstname")


@dataclass(frozen=True)
class Member:
    name: str
    row: Row


def platform_of(header: list[str]) -> str:
    if header[:2] == ["Student", "ID"] or header[:3] == ["LastName", "FirstName", "ID"]:
        return "Canvas"
    return "Moodle" if {"Identifier", "Grade"} <= set(header) else ""


class Roster:
    def __init__(self, text: str, path: str, title: str, most: float) -> None:
        self.path, self.most = path, most
        self.table = Table(
            text,
            lambda header: bool(platform_of(header)),
            f"{path} is neither a Canvas gradebook export (which starts with Student and ID) nor a "
            "Moodle grading worksheet in English (with Identifier and Grade).",
        )
        header = self.table.header.cells
        self.platform = platform_of(header)
        self.column = self.titled(title) if self.platform == "Canvas" else "Grade"
        if self.platform == "Canvas":  # it imports every column, and old ones would undo new grades
            people = (*IDENTIFIERS, *NAMES, "integration id", "root account", "section")
            self.table.keep([self.column, *(c for c in header if c.casefold() in people)])
        self.members: dict[str, Member] = {}  # by id
        self.aliases: dict[str, set[str]] = defaultdict(set)  # whom a file's name may mean
        self.groups: dict[str, list[str]] = defaultdict(list)
        for row in self.table.rows:
            self.read_row(row)

    def titled(self, title: str) -> str:
        """Canvas heads a column with the assignment's title and then its number."""
        columns = self.table.header.cells
        titles = [re.sub(r" \(\d+\)$", "", column).strip() for column in columns]
        wanted = title.strip().casefold()
        found = [c for c, t in zip(columns, titles) if wanted in (c.casefold(), t.casefold())]
        if not found:
            raise InputError(
                f"No column of {self.path} has the assignment's title, {title!r}. Set `title` to "
                f"the name that it has in Canvas. {suggestion(title, titles)}"
            )
        if len(found) > 1:
            raise InputError(
                f"The title {title!r} fits the columns {listing(found)} of {self.path}. Set "
                "`title` to the whole heading of the one that you mean."
            )
        return found[0]

    def cells(self, row: Row) -> dict[str, str]:
        """By heading in lower case, since Moodle's releases differ in their capitals."""
        return {h.casefold(): cell.strip() for h, cell in zip(self.table.header.cells, row.cells)}

    def read_row(self, row: Row) -> None:
        cells = self.cells(row)
        if row.cells and row.cells[0].strip() == "Points Possible":
            self.require_same_total(self.table.get(row, self.column))
        identifier = cells.get("id" if self.platform == "Canvas" else "identifier")
        if not identifier:
            return
        if self.platform == "Moodle" and (most := cells.get("maximum grade", cells.get("scale"))):
            self.require_same_total(most)
        id = identifier.removeprefix("Participant").strip()
        if not id.isdecimal() or id in self.members:
            raise InputError(
                f"The id {identifier!r} in {self.path} is repeated or is not a whole number. "
                f"Download the file from {self.platform} again."
            )
        name = ", ".join(cells[column] for column in NAMES if cells.get(column)) or identifier
        self.members[id] = Member(name, row)
        aliases = {name, id, *(cells.get(column, "") for column in IDENTIFIERS)}
        for alias in aliases | ({squeezed(name)} if self.platform == "Canvas" else set()):
            self.aliases[alias.casefold()].add(id)
        if self.platform == "Moodle" and cells.get("group"):
            self.groups[squeezed(cells["group"])].append(id)

    def require_same_total(self, theirs: str) -> None:
        """Otherwise 8 of 8 may be meant as 8 points or as full marks."""
        most = number(theirs)
        if most is None or round(most, 2) != round(self.most, 2):  # both export two decimals
            raise InputError(
                f"The assignment is out of {self.most:g}, but {self.path} has it out of "
                f"{theirs!r}. Change its `points`, or change the total in {self.platform} and "
                "download the file again."
            )

    def ids_called(self, name: str) -> set[str]:
        return set(self.aliases.get(name.casefold(), ()))

    def group(self, name: str) -> list[str]:
        return self.groups.get(squeezed(name), [])

    def ids_of(self, student: Student) -> list[str]:
        """Who gets a row's score. Moodle names a group's folder with the group's own number."""
        if members := self.group(student.name):
            return members
        member = self.members.get(student.id)
        if member and self.groups and student.platform:  # then only the name shows whose it is
            return [student.id] if squeezed(member.name) in squeezed(student.name) else []
        return [student.id] if member else []

    def is_late(self, id: str) -> bool:
        return bool(re.search(r"\blate\b", self.cells(self.members[id].row).get("status", "")))

    def score(self, id: str) -> str:
        return self.table.get(self.members[id].row, self.column).strip()

    def objection(self, id: str, score: str) -> str:
        """Why a score cannot go into this student's cell, if it cannot."""
        theirs, value = self.score(id), number(score)
        if theirs and number(theirs) is None:  # Canvas has EX for excused, and N/A for not set
            return f"the roster has {theirs!r}"
        if self.platform == "Canvas":
            return "it is not a number" if value is None and score.upper() != "EX" else ""
        if self.cells(self.members[id].row).get("grade can be changed") == "No":
            return "Moodle has locked the grade"
        if value is None or not 0 <= value <= round(self.most, 6):
            return f"Moodle takes only numbers from 0 to {self.most:g}"
        return ""

    def put(self, id: str, score: str) -> None:
        """Both read a decimal point, whatever the language."""
        self.table.put(self.members[id].row, self.column, score.replace(",", "."))
