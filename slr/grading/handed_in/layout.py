"""Which student each file belongs to.

A name from Canvas or Moodle settles it, at any depth. Otherwise each file or folder at the top is
a student, unless it is the one folder around everything. Any other folder that may hold several
students, as a section does, is refused.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from ...base.errors import InputError, listing
from .files import File
from .platforms import Labels, labels_in

# Names made only of these words, and small numbers, are not people's.
WORK_WORDS = (
    "hw|homework|assignment|lab|pset|ps|q|question|task|part|problem|exercise|week|project|main"
    "|src|code|work|script|notebook|analysis|regress|regression|solution|answers?|submissions?"
    "|plots?|figures?|helpers?|utils?|tests?|starter|template|draft|final|old|new|copy|v|version"
    "|attempt|try|backup"
    "|data|notes|readme|index|roster|syllabus|rubric|instructions|grades|results|feedback"
)
DATA_SUFFIXES = {".csv", ".tsv", ".dat", ".xls", ".xlsx", ".rdata", ".rds", ".json", ".toml"}


def is_impersonal(name: str) -> bool:
    """
    >>> [is_impersonal(name) for name in ("HW3_final (2)", "hw3_ada", "hw3_1042")]
    [True, False, False]
    """
    found = re.findall(r"[^\W\d_]+|\d{3,}", name.lower())
    return bool(found) and all(re.fullmatch(WORK_WORDS, word) for word in found)


def are_names_of_work(labels: Labels) -> bool:
    """hw_3_2024_ada.py is not from a student called hw, but lab1 and lab2 may be groups."""
    owners = {label.owner for label in labels.values()}
    names = {name for name, _ in owners}
    are_groups = len(names) == len(owners) and any(re.search(r"\d", name) for name in names)
    return not are_groups and all(is_impersonal(x.name) and not x.certain for x in labels.values())


@dataclass(eq=False)
class Entry:
    """A name in a folder, and the files under it. ada.py, ada.R, ada.zip and ada/ are one entry."""

    name: str
    depth: int  # as --students-at counts
    files: list[File]

    @cached_property
    def inside(self) -> list["Entry"]:
        entries = defaultdict(list)
        for file in self.files:
            if len(file.parts) > self.depth:
                name = PurePosixPath(file.parts[self.depth])
                is_file = file.open and len(file.parts) == self.depth + 1
                has_suffix = is_file or name.suffix.lower() == ".zip"
                entries[name.stem if has_suffix else name.name].append(file)
        return [Entry(name, self.depth + 1, files) for name, files in entries.items()]

    @cached_property
    def code_depth(self) -> int:
        """That of its shallowest code, or 0 if it has none."""
        return min((len(file.parts) for file in self.files if file.is_code), default=0)

    @cached_property
    def coded(self) -> list["Entry"]:
        return [entry for entry in self.inside if entry.code_depth]

    @cached_property
    def people(self) -> list["Entry"]:
        """Those with code whose names may be people's, or that have such entries inside."""
        return [entry for entry in self.coded if not is_impersonal(entry.name) or entry.people]

    @property
    def is_stray(self) -> bool:
        """A roster or a data file is nobody's, but ada.pdf is a student who handed in no code."""
        if any(file.is_code or file.problem for file in self.files):
            return False
        is_data = all(
            file.name.stem == self.name and file.name.suffix.lower() in DATA_SUFFIXES
            for file in self.files
        )
        is_results = any(file.parts[-2:] == (self.name, "grades.csv") for file in self.files)
        return is_impersonal(self.name) or is_results or is_data


class Layout:
    """`tasks_in` tells which tasks a file sets out to answer."""

    def __init__(
        self, tasks_in: Callable[[File], set[int]], students_at: int | None, is_zip: bool
    ) -> None:
        self.tasks_in, self.students_at, self.is_zip = tasks_in, students_at, is_zip
        self.owned: dict[tuple[str, str], list[File]] = defaultdict(list)  # by name and id
        self.strays: list[str] = []
        self.places: dict[str, str] = {}

    def sort(self, files: list[File], source: str) -> None:
        """`source` is the name of the folder or zip that holds the files."""
        labels = {} if self.students_at else labels_in(files)
        labels = {} if are_names_of_work(labels) else labels
        sections = {path[:depth] for path in labels for depth in range(1, len(path))}
        plain = [file for file in files if not self.give_by_label(file, labels)]
        has_one_name = len({label.name for label in labels.values()}) == 1
        if has_one_name and not any(label.certain for label in labels.values()):
            for owner, uploads in self.owned.items():
                self.refuse_a_shared_prefix(*owner, uploads)

        top = Entry(source, 0, [file for file in plain if file.parts not in sections])
        is_all_work = top.code_depth == 1 and not top.people and not self.rivals(top.coded)
        if is_all_work and not (labels or self.students_at or is_impersonal(source)):
            self.owned[source, ""] += top.files
        else:
            self.sort_folder(top, sections)

    def give_by_label(self, file: File, labels: Labels) -> bool:
        for depth in range(1, len(file.parts) + 1):
            if label := labels.get(file.parts[:depth]):
                parts = tuple(filter(None, (label.file, *file.parts[depth:]))) or file.parts
                file = replace(file, parts=parts, platform=label.platform, upload=label.upload)
                self.owned[label.owner].append(replace(file, is_late=label.is_late))
                return True
        return False

    def sort_folder(self, folder: Entry, sections: set[tuple[str, ...]]) -> None:
        """`sections` are the folders that have a platform's names in them."""
        for entry in folder.inside:
            is_section = any(file.parts[: entry.depth] in sections for file in entry.files)
            if is_section or self.holds_students(entry, folder):
                self.sort_folder(entry, sections)
                loose = [f for f in entry.files if f.open and len(f.parts) == entry.depth]
                entry = replace(entry, files=loose)
            if entry.is_stray:  # as is one with nothing left in it
                self.strays += sorted({"/".join(f.parts[: entry.depth]) for f in entry.files})
            else:
                self.give(entry)

    def give(self, entry: Entry) -> None:
        place = "/".join(entry.files[0].parts[: entry.depth])
        if (other := self.places.setdefault(entry.name, place)) != place:
            raise InputError(
                f"{other} and {place} may be one student's or two students'. Put them in one "
                "folder if they are one's, and rename one of them if they are not."
            )
        for file in entry.files:
            parts = file.parts[entry.depth :] or file.parts[-1:]
            self.owned[entry.name, ""].append(replace(file, parts=parts))

    def holds_students(self, entry: Entry, folder: Entry) -> bool:
        if self.students_at:
            return entry.depth < self.students_at
        if not entry.coded:
            return False
        beside = [other for other in folder.coded if other is not entry]
        if not beside and is_impersonal(entry.name):
            return bool(entry.people or self.rivals(entry.coded))
        if not beside and self.is_zip and entry.depth == 1 and entry.people:
            # One student's own zip shares the tasks out between its files, or names some as work.
            is_shared_out = sum(any(map(self.tasks_in, e.files)) for e in entry.coded) > 1
            is_one_set = is_shared_out or any(is_impersonal(e.name) for e in entry.coded)
            if self.rivals(entry.coded) or not is_one_set:
                return True
        crowds = list(self.crowds(entry))
        # Beside ada.py and bo.py, late/cy.py may be cy's, though it has no rival.
        strangers = [each for each in entry.people if entry.name.lower() not in each.name.lower()]
        is_deeper = all(other.code_depth < entry.code_depth for other in beside)
        if len(beside) > 1 and is_deeper and strangers == entry.coded:
            crowds.append(strangers)
        for crowd in crowds:
            names, depth = [each.name for each in crowd], crowd[0].depth
            # Names that another folder has too are those of the work.
            theirs = (Entry("", depth - 1, other.files).inside for other in beside)
            if not any({*names} <= {each.name for each in entries} for entries in theirs):
                raise InputError(
                    f"The folder {entry.name!r} may be one student, or hold the work of "
                    f"{listing(names)}. Pass --students-at {entry.depth} if it is one student, or "
                    f"--students-at {depth} if it holds students."
                )
        return False

    def crowds(self, folder: Entry) -> Iterator[list[Entry]]:
        """At any depth, several answers to one task, under names that may be people's."""
        if rivals := self.rivals(folder.people):
            yield rivals
        for entry in folder.people:
            yield from self.crowds(entry)

    def rivals(self, entries: list[Entry]) -> list[Entry]:
        """Those that answer a task which another answers too."""
        tasks = {entry: set().union(*map(self.tasks_in, entry.files)) for entry in entries}
        counts = Counter(task for theirs in tasks.values() for task in theirs)
        return [entry for entry in entries if any(counts[task] > 1 for task in tasks[entry])]

    def refuse_a_shared_prefix(self, name: str, id: str, files: list[File]) -> None:
        rivals = [entry.name for entry in self.rivals(Entry(name, 0, files).people)]
        if len({re.sub(r"-\d+$", "", rival) for rival in rivals}) > 1:
            raise InputError(
                f"The files that start with {name}_{id}_ may be one Canvas student's, or those of "
                f"the students {listing(rivals)}. Grade them with the rest of the Canvas download "
                "if they are one's, or pass --students-at 1 if each is a student's."
            )
