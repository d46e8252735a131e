"""Which student each file belongs to.

A name from Canvas or Moodle settles it, at any depth. Otherwise each file or folder at the top is
a student, unless it is the one folder around everything. Any other folder that may hold several
students, as a section does, is refused.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from ...base.errors import InputError, listing
from .files import File
from .platforms import Labels, labelled_path, labels_in

# Names made only of these words, and small numbers, are not people's.
WORK_WORDS = (
    "hw|homework|assignment|lab|pset|ps|q|question|task|part|problem|exercise|week|project|main"
    "|src|code|work|script|notebook|analysis|regress|regression|solution|answers?|submissions?"
    "|plots?|figures?|helpers?|utils?|tests?|starter|template|draft|final|old|new|copy|v|version"
    "|attempt|try|backup"
    "|data|notes|readme|index|roster|syllabus|rubric|instructions|grades|results|feedback"
)
DATA_SUFFIXES = {".csv", ".tsv", ".dat", ".xls", ".xlsx", ".rdata", ".rds", ".json", ".toml"}

Owner = tuple[str, str]  # a name, and the platform's id if there is one
Entries = dict[str, list[File]]  # the files under each name in one folder


def is_impersonal(name: str) -> bool:
    """
    >>> [is_impersonal(name) for name in ("HW3_final (2)", "hw3_ada", "hw3_1042")]
    [True, False, False]
    """
    found = re.findall(r"[^\W\d_]+|\d{3,}", name.lower())
    return bool(found) and all(re.fullmatch(WORK_WORDS, word) for word in found)


def are_names_of_work(labels: Labels) -> bool:
    """hw_3_2024_ada.py is not from a student called hw, but lab1 and lab2 may be groups."""
    owners = {(label.name, label.id) for label in labels.values()}
    names = {name for name, _ in owners}
    are_groups = len(names) == len(owners) and any(re.search(r"\d", name) for name in names)
    return not are_groups and all(is_impersonal(x.name) and not x.certain for x in labels.values())


def entries_at(depth: int, files: list[File]) -> Entries:
    """ada.py, ada.R, ada.zip and ada/ are one entry."""
    entries = defaultdict(list)
    for file in files:
        if len(file.parts) > depth:
            name = PurePosixPath(file.parts[depth])
            is_file = file.open and len(file.parts) == depth + 1
            has_suffix = is_file or name.suffix.lower() == ".zip"
            entries[name.stem if has_suffix else name.name].append(file)
    return entries


def with_code(entries: Entries) -> Entries:
    return {name: files for name, files in entries.items() if any(f.is_code for f in files)}


def depth_of(files: list[File]) -> int:
    return min(len(file.parts) for file in files if file.is_code)


class Layout:
    """`tasks_in` tells which tasks a file sets out to answer."""

    def __init__(self, tasks_in: Callable[[File], set[int]], students_at: int | None) -> None:
        self.tasks_in, self.students_at = tasks_in, students_at
        self.owned: dict[Owner, list[File]] = defaultdict(list)
        self.strays: list[str] = []
        self.places: dict[str, str] = {}
        self.labels: Labels = {}

    def sort(self, files: list[File], source: str, zipped: bool) -> None:
        """`source` is the name of the folder or zip that holds the files."""
        labels = {} if self.students_at else labels_in(files)
        self.labels = labels = {} if are_names_of_work(labels) else labels
        around_labels = {path[:depth] for path in labels for depth in range(1, len(path))}
        plain = []
        for file in files:
            if path := labelled_path(file, labels):
                label = labels[path]
                parts = tuple(filter(None, (label.file, *file.parts[len(path) :]))) or path
                theirs = replace(file, parts=parts, upload=label.upload, is_late=label.is_late)
                self.owned[label.name, label.id].append(theirs)
            elif file.parts not in around_labels:
                plain.append(file)
        has_one_name = len({label.name for label in labels.values()}) == 1
        if has_one_name and not any(label.certain for label in labels.values()):
            for owner, uploads in self.owned.items():
                self.refuse_a_shared_prefix(*owner, uploads)

        top = with_code(entries_at(0, plain))
        has_loose_code = any(file.is_code and len(file.parts) == 1 for file in plain)
        is_all_work = has_loose_code and not possible_people(plain, 0) and not self.rivals(top)
        if is_all_work and not (labels or self.students_at or is_impersonal(source)):
            self.owned[source, ""] += plain
        else:
            self.sort_folder(plain, 0, zipped, around_labels)

    def sort_folder(
        self, files: list[File], depth: int, zipped: bool, sections: set[tuple[str, ...]]
    ) -> None:
        entries = entries_at(depth, files)
        coded = with_code(entries)
        for name, theirs in entries.items():
            holds_labels = any(file.parts[: depth + 1] in sections for file in theirs)
            if holds_labels or self.holds_students(name, coded, depth, zipped):
                self.sort_folder(theirs, depth + 1, False, sections)
                theirs = [file for file in theirs if file.open and len(file.parts) == depth + 1]
                if not theirs:
                    continue
            if is_stray(name, theirs):
                self.strays += sorted({"/".join(file.parts[: depth + 1]) for file in theirs})
            else:
                self.give(name, theirs, depth)

    def give(self, name: str, files: list[File], depth: int) -> None:
        place = "/".join(files[0].parts[: depth + 1])
        if self.places.setdefault(name, place) != place:
            raise InputError(
                f"{self.places[name]} and {place} may be one student's or two students'. Put them "
                "in one folder if they are one's, and rename one of them if they are not."
            )
        for file in files:
            parts = file.parts[depth + 1 :] or file.parts[depth:]
            self.owned[name, ""].append(replace(file, parts=parts))

    def holds_students(self, name: str, entries: Entries, depth: int, zipped: bool) -> bool:
        """`entries` are those of the same folder that have code."""
        if self.students_at:
            return depth + 1 < self.students_at
        if name not in entries:
            return False
        inside = with_code(entries_at(depth + 1, entries[name]))
        people = possible_people(entries[name], depth + 1)
        beside = [files for other, files in entries.items() if other != name]
        if not beside and is_impersonal(name):
            return bool(people or self.rivals(inside))
        # One student's own zip shares the tasks out between its files, or names some as work.
        answering = [files for files in inside.values() if any(map(self.tasks_in, files))]
        is_one_set = len(answering) > 1 or any(map(is_impersonal, inside))
        if not beside and zipped and people and (self.rivals(inside) or not is_one_set):
            return True
        crowds = list(self.crowds(entries[name], depth + 1))
        # Beside ada.py and bo.py, late/cy.py may be cy's, though it has no rival.
        strangers = [other for other in people if name.lower() not in other.lower()]
        is_deeper = all(depth_of(other) < depth_of(entries[name]) for other in beside)
        if len(beside) > 1 and is_deeper and len(strangers) == len(inside):
            crowds.append((depth + 1, strangers))
        for level, rivals in crowds:
            # Names that another folder has too are those of the work.
            if not any(entries_at(level, other).keys() >= {*rivals} for other in beside):
                raise InputError(
                    f"The folder {name!r} may be one student, or hold the work of "
                    f"{listing(rivals)}. Pass --students-at {depth + 1} if it is one student, or "
                    f"--students-at {level + 1} if it holds students."
                )
        return False

    def crowds(self, files: list[File], depth: int) -> Iterator[tuple[int, list[str]]]:
        """Each depth at which one task has several answers, under names that may be people's."""
        people = possible_people(files, depth)
        if rivals := self.rivals(people):
            yield depth, rivals
        for theirs in people.values():
            yield from self.crowds(theirs, depth + 1)

    def rivals(self, entries: Entries) -> list[str]:
        """The entries that answer a task which another answers too."""
        tasks = {name: set().union(*map(self.tasks_in, files)) for name, files in entries.items()}
        counts = Counter(task for theirs in tasks.values() for task in theirs)
        return [name for name, theirs in tasks.items() if any(counts[task] > 1 for task in theirs)]

    def refuse_a_shared_prefix(self, name: str, id: str, files: list[File]) -> None:
        rivals = self.rivals(possible_people(files, 0))
        if len({re.sub(r"-\d+$", "", rival) for rival in rivals}) > 1:
            raise InputError(
                f"The files that start with {name}_{id}_ may be one Canvas student's, or those of "
                f"the students {listing(rivals)}. Grade them with the rest of the Canvas download "
                "if they are one's, or pass --students-at 1 if each is a student's."
            )


def possible_people(files: list[File], depth: int) -> Entries:
    """The entries with code whose names may be people's, or that have such entries inside."""
    return {
        name: theirs
        for name, theirs in with_code(entries_at(depth, files)).items()
        if not is_impersonal(name) or possible_people(theirs, depth + 1)
    }


def is_stray(name: str, files: list[File]) -> bool:
    """A roster or a data file is nobody's, but ada.pdf is a student who handed in no code."""
    if any(file.is_code or file.problem for file in files):
        return False
    is_data = all(file.name.suffix.lower() in DATA_SUFFIXES for file in files)
    is_loose = all(file.name.stem == name for file in files)
    is_results = any(file.parts[-2:] == (name, "grades.csv") for file in files)
    return is_impersonal(name) or is_results or (is_data and is_loose)
