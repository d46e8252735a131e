"""The names that Canvas and Moodle give to what students hand in.

Canvas   name_[LATE_]userid_fileid_original.ext, or [LATE_]anon_XXXXX_fileid_original.ext
         under anonymous grading. Typed work ends in _text.html or _link.html instead.
         A group's work has the group's name, and the id of one member.
Moodle   Full Name_id_assignsubmission_file[_], as a folder or as the start of a file's name.
         From Moodle 4.1, a group's work has the group's name and the group's id.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...base.errors import InputError
from .files import File

ANONYMOUS_CANVAS = "anonymous grading in Canvas"
NUMBER = r"[1-9]\d{0,19}"
ATTACHMENT = rf"_(?:(?P<upload>{NUMBER})_(?P<file>.+\.\w+)|(?:text|link)\.html)"
ANONYMOUS = re.compile(r"(?P<late>(?i:late)_)?(?P<name>anon_(?P<id>[A-Za-z0-9]{5}))" + ATTACHMENT)
CANVAS = re.compile(rf"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<id>{NUMBER})" + ATTACHMENT)
# Canvas takes the underscores from around a number inside a name, but not from one that ends it.
NUMBERED = re.compile(rf"(?P<name>.+?_\d+)_(?P<id>{NUMBER})" + ATTACHMENT)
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

    @property
    def owner(self) -> tuple[str, str]:
        return self.name, self.id

    @property
    def stem(self) -> str:
        """The same for a second download of the file."""
        return re.sub(r" \(\d+\)$", "", PurePosixPath(self.file).stem)


Labels = dict[tuple[str, ...], Label]  # by the path that has the name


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
        return Label(
            platform, match["name"], match["id"], file, upload, certain, bool(match["late"])
        )
    return None


def as_numbered_group(part: str, label: Label) -> Label | None:
    """The other reading of a Canvas name: `label`'s id may be the end of a group's name.

    >>> user = read_label(part := "lab_2_12_345_hw.py")
    >>> [(each.name, each.id) for each in (user, as_numbered_group(part, user))]
    [('lab', '2'), ('lab_2', '12')]
    """
    match = NUMBERED.fullmatch(part)
    if not match or label.platform != "Canvas" or match["name"] != f"{label.name}_{label.id}":
        return None
    file, upload = match["file"] or part, int(match["upload"] or 0)
    return Label("Canvas", match["name"], match["id"], file, upload, certain=not upload)


def with_several(pairs: Iterable[tuple[Hashable, Hashable]]) -> set[Hashable]:
    """
    >>> with_several([("lee", 11), ("lee", 12), ("roy", 13), ("roy", 13)])
    {'lee'}
    """
    counts = Counter(first for first, _ in set(pairs))
    return {first for first, count in counts.items() if count > 1}


def readings(plain: list[Label], users: Labels, groups: Labels) -> Labels:
    """Which reading of a name the rest of the download bears out, where it bears out either.

    `plain` are the Canvas names that have only one.
    """
    owners, people = {label.owner for label in plain}, [*plain, *users.values()]
    uploads = plausible([label.upload for label in plain if label.upload])
    ids = plausible([int(label.id) for label in plain])
    # An id has one name, and a file number one file.
    no_user = with_several((each.id, each.name) for each in people)
    no_user |= with_several(((each.id, each.upload), each.stem) for each in people)
    # One member stands for a group, and no two groups share a file.
    no_group = with_several((each.name, each.id) for each in groups.values())
    no_group |= with_several((each.upload, each.id) for each in groups.values() if each.upload)
    namesakes = with_several(user.owner for user in users.values())

    def evidence(user: Label, group: Label) -> list[tuple[bool, bool]]:
        """For the user and for the group. The first piece that tells the two apart decides."""
        may_be_user = no_user.isdisjoint([user.id, (user.id, user.upload)])
        as_user, as_group = int(user.id) in ids, int(group.id) in ids
        return [
            (user.owner in owners, group.owner in owners),
            (may_be_user, no_group.isdisjoint([group.name, group.upload])),
            # Canvas numbers files as they come, so one assignment's numbers lie close together.
            (user.upload in uploads, group.upload in uploads),
            # So do a class's ids. But a short number proves nothing: groups are counted from 1.
            (as_user and (as_group or len(user.id) > 3), as_group),
            # Lab_1 and Lab_2 are not two people called Lab, and typed work has no file number.
            (False, user.name in namesakes or not group.upload),
        ]

    chosen: Labels = {}
    for path, user in users.items():
        for is_user, is_group in evidence(user, groups[path]):
            if is_user != is_group:
                chosen.setdefault(path, user if is_user else groups[path])
    return chosen


def plausible(numbers: list[int]) -> range:
    return range((min(numbers) + 1) // 2, 2 * max(numbers) + 1) if numbers else range(0)


def labels_in(files: list[File]) -> Labels:
    """The paths that a platform named."""
    labels = {}
    for file in files:
        for depth, part in enumerate(file.parts, 1):
            if label := read_label(part):
                labels[file.parts[:depth]] = label
                break

    groups = {p: group for p in labels if (group := as_numbered_group(p[-1], labels[p]))}
    plain = [each for p, each in labels.items() if each.platform == "Canvas" and p not in groups]
    chosen = readings(plain, {path: labels[path] for path in groups}, groups)
    labels = without_lookalikes(labels | chosen, files)
    for path, group in groups.items():
        if (user := labels.get(path)) and path not in chosen:
            raise InputError(
                f"{path[-1]} may be from Canvas's user {user.id}, or from user {group.id} for the "
                f"group {group.name}. Rename it {user.name}_{user.id}_{user.upload}_-{user.file} "
                f"for the first, or {path[-1].replace(group.name, user.name + user.id, 1)} for the "
                "second. If the files are not from Canvas, pass --students-at."
            )
    return labels


def without_lookalikes(labels: Labels, files: list[File]) -> Labels:
    """A person may name a file as Canvas would."""
    # Canvas never gives one number to two files.
    reused = with_several(((each.owner, each.upload), each.stem) for each in labels.values())
    # ada/hw_1_2024_final.py and bo/hw_1_2024_final.py are not one student's.
    homes = [(path[:-1], label.owner) for path, label in labels.items() if len(path) > 1]
    shared = with_several(homes)
    scattered = with_several((owner, folder) for folder, owner in homes if folder not in shared)
    # Where no classmate bears the pattern out, the file number and the place must be plausible.
    is_alone = len({label.owner for label in labels.values()}) == 1
    coded = {file.parts[0] for file in files if file.is_code and len(file.parts) > 1}

    def is_false(path: tuple[str, ...], label: Label) -> bool:
        if is_alone and (label.upload < 100 or (len(path) > 1 and coded - {path[0]})):
            return True
        return (label.owner, label.upload) in reused or label.owner in scattered

    false = {label.name for path, label in labels.items() if is_false(path, label)}
    return {p: label for p, label in labels.items() if label.certain or label.name not in false}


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
