"""A Canvas gradebook export or a Moodle grading worksheet, which goes back with scores in it."""

import re
from collections import defaultdict
from itertools import compress

from ...base.errors import InputError, listing, suggestion
from ...base.spelling import squeezed
from .record import Student
from .sheet import Row, Table, number

# Columns in which a cell stands for one student.
IDENTIFIERS = ("id", "sis user id", "sis login id", "id number", "username", "email address")
NAMES = ("student", "full name", "lastname", "firstname")
PERSONAL = (*IDENTIFIERS, *NAMES, "integration id", "root account", "section")


class Roster:
    def __init__(self, text: str, path: str, title: str, most: float) -> None:
        self.path, self.most, self.table = path, most, Table(text, path)
        header = self.table.header
        if header[:2] == ["Student", "ID"] or header[:3] == ["LastName", "FirstName", "ID"]:
            self.platform, self.column = "Canvas", self.titled(title).casefold()
            # It imports every column, and old ones would undo new grades.
            self.keep(*PERSONAL, self.column)
        elif {"Identifier", "Grade"} <= set(header):
            self.platform, self.column = "Moodle", "grade"
        else:
            raise InputError(
                f"{path} is neither a Canvas gradebook export (which starts with Student and ID) "
                "nor a Moodle grading worksheet in English (with Identifier and Grade)."
            )
        self.rows: dict[str, Row] = {}  # by id
        self.names: dict[str, str] = {}
        self.aliases: dict[str, set[str]] = defaultdict(set)  # whom a file's name may mean
        self.groups: dict[str, list[str]] = defaultdict(list)
        headings = [heading.casefold() for heading in self.table.header]  # Moodle's releases differ
        for row in self.table.rows:
            row.header = headings
            self.read_row(row)

    def titled(self, title: str) -> str:
        """Canvas heads a column with the assignment's title and then its number."""
        columns = self.table.header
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

    def keep(self, *columns: str) -> None:
        is_kept = [heading.casefold() in columns for heading in self.table.header]
        for cells in [self.table.header, *(row.cells for row in self.table.rows)]:
            cells[:] = compress(cells, is_kept)

    def read_row(self, row: Row) -> None:
        if row.cells and row.cells[0].strip() == "Points Possible":
            self.require_same_total(row[self.column])
        if not (identifier := row["id" if self.platform == "Canvas" else "identifier"]):
            return
        if most := row["maximum grade"] or row["scale"]:
            self.require_same_total(most)
        id = identifier.removeprefix("Participant").strip()
        if not id.isdecimal() or self.rows.setdefault(id, row) is not row:
            raise InputError(
                f"The id {identifier!r} in {self.path} is repeated or is not a whole number. "
                f"Download the file from {self.platform} again."
            )
        self.names[id] = name = ", ".join(row[c] for c in NAMES if row[c]) or identifier
        aliases = {name, id, *(row[column] for column in IDENTIFIERS)}
        for alias in aliases | ({squeezed(name)} if self.platform == "Canvas" else set()):
            self.aliases[alias.casefold()].add(id)
        if row["group"]:
            self.groups[squeezed(row["group"])].append(id)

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
        return self.aliases.get(name.casefold(), set())

    def group(self, name: str) -> list[str]:
        return self.groups.get(squeezed(name), [])

    def ids_of(self, student: Student) -> list[str]:
        """Who gets a row's score. Moodle names a group's folder with the group's own number."""
        if (members := self.group(student.name)) or student.id not in self.rows:
            return members
        if self.groups and student.platform:  # then only the name shows whose it is
            is_theirs = squeezed(self.names[student.id]) in squeezed(student.name)
            return [student.id] if is_theirs else []
        return [student.id]

    def is_late(self, id: str) -> bool:
        return bool(re.search(r"\blate\b", self.rows[id]["status"]))
