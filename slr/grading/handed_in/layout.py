"""Which student each file belongs to.

A name from Canvas or Moodle settles it, at any depth. Otherwise each file or folder at the top is
a student, unless it is a folder that holds students: a section, or the one that zipping put around
everything. A folder that could be either is refused.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from ...base.errors import InputError, listing
from .files import File
from .platforms import labelled_path, labels_in

# Names made only of these words, and small numbers, are not people's.
CLASS_WORDS = "class|course|sec|section|late|students|submissions|subs|handins|downloads?|in"
WORK_WORDS = (
    "hw|homework|assignment|lab|pset|ps|q|question|task|part|problem|exercise|week|project|main"
    "|src|code|work|script|notebook|analysis|regress|regression|solution|answers?|submission"
    "|plots?|figures?|helpers?|utils?|tests?|starter|template|draft|final|old|new|copy|v|version"
    "|attempt|try|backup"
    "|data|notes|readme|index|roster|syllabus|rubric|instructions|grades|results|feedback"
)
DATA_SUFFIXES = {".csv", ".tsv", ".dat", ".xls", ".xlsx", ".rdata", ".rds", ".json", ".toml"}
MOST_VERSIONS = 5  # more answers than this in one folder look like a section

Owner = tuple[str, str]  # a name, and the platform's id if there is one
Entries = dict[str, list[File]]  # the files under each name in one folder


def is_made_of(name: str, words: str) -> bool:
    """
    >>> [is_made_of(name, WORK_WORDS) for name in ("HW3_final (2)", "hw3_ada", "hw3_1042")]
    [True, False, False]
    """
    found = re.findall(r"[^\W\d_]+|\d{3,}", name.lower())
    return bool(found) and all(re.fullmatch(words, word) for word in found)


def is_impersonal(name: str) -> bool:
    return is_section(name) or is_made_of(name, f"{CLASS_WORDS}|{WORK_WORDS}")


def is_section(name: str) -> bool:
    return is_made_of(name, CLASS_WORDS) or bool(re.match(r"(?i)section|sec[ _-]?\d", name))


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


class Layout:
    """`tasks_in` tells which tasks a file sets out to answer."""

    def __init__(self, tasks_in: Callable[[File], set[int]], students_at: int | None) -> None:
        self.tasks_in, self.students_at = tasks_in, students_at
        self.owned: dict[Owner, list[File]] = defaultdict(list)
        self.strays: list[str] = []
        self.places: dict[str, str] = {}

    def sort(self, files: list[File], source: str, zipped: bool) -> None:
        """`source` is the name of the folder or zip that holds the files."""
        labels = {} if self.students_at else labels_in(files)
        if all(is_impersonal(label.name) and not label.certain for label in labels.values()):
            labels = {}  # hw_3_2024_ada.py is not from a student called hw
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
        if labels and not any(label.certain for label in labels.values()):
            self.refuse_a_shared_prefix()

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
        if is_section(name) or (is_impersonal(name) and not beside):
            return bool(people or self.rivals(inside))
        if zipped and not beside and people and not self.is_one_set_of_answers(inside):
            return True
        rivals = self.rivals(people)
        if not rivals:
            return False
        # A few versions are a student's, among other folders that are plainly students'.
        is_among_students = any(self.is_one_student(files, depth + 1, inside) for files in beside)
        if len(rivals) <= MOST_VERSIONS and is_among_students and not is_impersonal(name):
            return False
        raise InputError(
            f"The folder {name!r} may be one student with several answers, or hold the students "
            f"{listing(rivals)}. Pass --students-at {depth + 1} if it is one student, or "
            f"--students-at {depth + 2} if it holds several."
        )

    def is_one_student(self, files: list[File], depth: int, neighbour: Entries) -> bool:
        """Whether the names in a folder are plainly those of work, and not of people."""
        inside = with_code(entries_at(depth, files))
        if not inside:
            return False
        if not possible_people(files, depth) or inside.keys() == neighbour.keys():
            return True
        return bool(inside.keys() & neighbour.keys()) and not self.rivals(inside)

    def is_one_set_of_answers(self, entries: Entries) -> bool:
        """Whether the entries share the tasks out between them, or some are named as work."""
        answering = [files for files in entries.values() if any(map(self.tasks_in, files))]
        return not self.rivals(entries) and (len(answering) > 1 or any(map(is_impersonal, entries)))

    def rivals(self, entries: Entries) -> list[str]:
        """The entries that answer a task which another answers too."""
        tasks = {name: set().union(*map(self.tasks_in, files)) for name, files in entries.items()}
        counts = Counter(task for theirs in tasks.values() for task in theirs)
        return [name for name, theirs in tasks.items() if any(counts[task] > 1 for task in theirs)]

    def refuse_a_shared_prefix(self) -> None:
        if len({name for name, _ in self.owned}) > 1:
            return
        for (name, id), files in self.owned.items():
            people = possible_people(files, 0)
            rivals = self.rivals(people)
            if len({re.sub(r"-\d+$", "", rival) for rival in rivals}) > 1:
                raise InputError(
                    f"The files that start with {name}_{id}_ may be one Canvas student's, or those "
                    f"of the students {listing(rivals)}. Grade them with the rest of the Canvas "
                    "download if they are one's, or pass --students-at 1 if each is a student's."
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
