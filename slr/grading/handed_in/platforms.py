"""The names that Canvas and Moodle give to what students hand in.

Canvas   name_[LATE_]userid_fileid_original.ext, or [LATE_]anon_XXXXX_fileid_original.ext
         under anonymous grading. Typed work ends in _text.html or _link.html instead.
Moodle   Full Name_id_assignsubmission_file[_], as a folder or as the start of a file's name.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from .files import File

ANONYMOUS_CANVAS = "anonymous grading in Canvas"
NUMBER = r"[1-9]\d{0,19}"
ATTACHMENT = rf"_(?:(?P<upload>{NUMBER})_(?P<file>.+\.\w+)|(?:text|link)\.html)"
ANONYMOUS = re.compile(r"(?P<late>(?i:late)_)?(?P<name>anon_(?P<id>[A-Za-z0-9]{5}))" + ATTACHMENT)
CANVAS = re.compile(rf"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<id>{NUMBER})" + ATTACHMENT)
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")


@dataclass(frozen=True)
class Label:
    platform: str
    name: str
    id: str
    file: str  # as the student called it; empty for Moodle's folder
    upload: int = 0
    certain: bool = True  # False if a person might have chosen such a name: stat_101_3_ada.py
    is_late: bool = False
    modified: float = 0  # the time of the student's newest file


def read_label(part: str) -> Label | None:
    """
    >>> label = read_label("lee_LATE_12_345_hw_3-2.py")
    >>> label.name, label.is_late, label.id, label.upload, label.file
    ('lee', True, '12', 345, 'hw_3-2.py')
    """
    if match := MOODLE.fullmatch(part):
        return Label("Moodle", match["name"], match["id"], match["file"])
    if match := ANONYMOUS.fullmatch(part) or CANVAS.fullmatch(part):
        certain = match.re is ANONYMOUS or bool(match["late"]) or not match["upload"]
        file, upload = match["file"] or part, int(match["upload"] or 0)
        platform = ANONYMOUS_CANVAS if match.re is ANONYMOUS else "Canvas"
        return Label(platform, match["name"], match["id"], file, upload, certain, bool(match["late"]))
    return None


def labels_in(files: list[File]) -> dict[tuple[str, ...], Label]:
    """The paths that a platform named, without those that only look so."""
    labels = {}
    for file in files:
        for depth, part in enumerate(file.parts, 1):
            if label := read_label(part):
                labels[file.parts[:depth]] = label
                break

    stems, folders, students = defaultdict(set), defaultdict(set), defaultdict(set)
    for path, label in labels.items():
        stem = re.sub(r" \(\d+\)$", "", PurePosixPath(label.file).stem)  # a second download
        stems[label.name, label.id, label.upload].add(stem)
        folders[label.name, label.id].add(path[:-1])
        students[path[:-1]].add((label.name, label.id))

    # Canvas never gives one number to two files.
    false = {name for (name, _, _), named in stems.items() if len(named) > 1}
    for (name, _), theirs in folders.items():
        # ada/hw_1_2024_final.py and bo/hw_1_2024_final.py are not one student's.
        if sum(len(students[folder]) == 1 for folder in theirs if folder) > 1:
            false.add(name)
    if len(folders) == 1:
        # No classmate bears the pattern out, so the file number and the place must be plausible.
        for path, label in labels.items():
            elsewhere = any(f.is_code and len(f.parts) > 1 and f.parts[0] != path[0] for f in files)
            if label.upload < 100 or (len(path) > 1 and elsewhere):
                false.add(label.name)
    return {p: label for p, label in labels.items() if label.certain or label.name not in false}


def last_uploads(files: list[File]) -> dict[tuple[str, str], Label]:
    """The label of each student's newest file, by their name and id."""
    labels = labels_in(files)
    times = defaultdict(list)
    for file in files:
        # A folder's time is that of unpacking it.
        if file.open and (path := labelled_path(file, labels)):
            times[labels[path].name, labels[path].id].append(file.modified)
    in_order = sorted(labels.values(), key=lambda label: label.upload)
    last = {(label.name, label.id): label for label in in_order}
    return {who: replace(label, modified=max(times[who], default=0)) for who, label in last.items()}


def labelled_path(file: File, labels: dict[tuple[str, ...], Label]) -> tuple[str, ...]:
    """The start of a file's path that a platform named, or nothing."""
    paths = (file.parts[:depth] for depth in range(1, len(file.parts) + 1))
    return next((path for path in paths if path in labels), ())


def feedback_file(platform: str, student: str, id: str, upload: int) -> str | None:
    """The name under which the platform takes a file as feedback.

    Both split it at underscores and go by the numbers, so the student's name must hold neither.
    Canvas wants the number of a file that the student handed in.

    >>> feedback_file("Canvas", "Lee_2, Sam", "12", 345), feedback_file("Canvas", "lee", "12", 0)
    ('leesam_12_345_feedback.txt', None)
    """
    name = re.sub("[^a-z]", "", student.lower())[:60]
    if name in ("", "anon"):
        name = "student"
    if platform == "Moodle":
        return f"{name}_{id}_assignsubmission_file_feedback.txt"
    return f"{name}_{id}_{upload}_feedback.txt" if upload else None
