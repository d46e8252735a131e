"""The names that Canvas and Moodle give to what students hand in.

Canvas   name_[LATE_]userid_fileid_original.ext, or [LATE_]anon_XXXXX_fileid_original.ext
         under anonymous grading. Typed work ends in _text.html or _link.html instead.
         A group's work has the group's name, and the id of one member.
Moodle   Full Name_id_assignsubmission_file[_], as a folder or as the start of a file's name.
         From Moodle 4.1, a group's work has the group's name and the group's id.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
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
    modified: float = 0  # the time of the student's newest file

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


class Download:
    """What the rest of a Canvas download says of a name with two readings.

    `plain` are the names with one reading, and `pairs` the others, as a user's and as a group's.
    """

    def __init__(self, plain: list[Label], pairs: list[tuple[Label, Label]]) -> None:
        self.owners = {(label.name, label.id) for label in plain}
        self.uploads = [label.upload for label in plain if label.upload]
        self.ids = [int(label.id) for label in plain]
        self.names, self.namesakes = defaultdict(set), defaultdict(set)
        self.stems, self.senders = defaultdict(set), defaultdict(set)
        for label in plain + [user for user, _ in pairs]:
            self.names[label.id].add(label.name)
            self.stems[label.id, label.upload].add(label.stem)
        for user, group in pairs:
            self.namesakes[user.name].add(user.id)
            self.senders[group.name].add(group.id)
            self.senders[str(group.upload)].add(group.id)

    def reading(self, user: Label, group: Label) -> Label | None:
        """The first piece of evidence that tells the two apart decides."""
        as_user, as_group = (is_near(int(label.id), self.ids) for label in (user, group))
        evidence = [
            ((user.name, user.id) in self.owners, (group.name, group.id) in self.owners),
            (self.may_be_user(user), self.may_be_group(group)),
            # Canvas numbers files as they come, so one assignment's numbers lie close together.
            (is_near(user.upload, self.uploads), is_near(group.upload, self.uploads)),
            # So do a class's ids. But a short number proves nothing: groups are counted from 1.
            (as_user and (as_group or len(user.id) > 3), as_group),
            # Lab_1 and Lab_2 are not two people called Lab, and typed work has no file number.
            (False, len(self.namesakes[user.name]) > 1 or not group.upload),
        ]
        return next((user if a else group for a, b in evidence if a != b), None)

    def may_be_user(self, user: Label) -> bool:
        """An id has one name, and a file number one file."""
        return len(self.names[user.id]) == len(self.stems[user.id, user.upload]) == 1

    def may_be_group(self, group: Label) -> bool:
        """One member stands for a group, and no two groups share a file."""
        is_shared = group.upload > 0 and len(self.senders[str(group.upload)]) > 1
        return len(self.senders[group.name]) == 1 and not is_shared


def is_near(number: int, others: list[int]) -> bool:
    return bool(others) and min(others) / 2 <= number <= 2 * max(others)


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
    download = Download(plain, [(labels[path], group) for path, group in groups.items()])
    readings = {path: download.reading(labels[path], group) for path, group in groups.items()}
    labels = without_lookalikes(labels | {p: each for p, each in readings.items() if each}, files)
    for path, group in groups.items():
        if path in labels and not readings[path]:
            user = labels[path]
            raise InputError(
                f"{path[-1]} may be from Canvas's user {user.id}, or from user {group.id} for the "
                f"group {group.name}. Rename it {user.name}_{user.id}_{user.upload}_-{user.file} "
                f"for the first, or {path[-1].replace(group.name, user.name + user.id, 1)} for the "
                "second. If the files are not from Canvas, pass --students-at."
            )
    return labels


def without_lookalikes(labels: Labels, files: list[File]) -> Labels:
    """A person may name a file as Canvas would."""
    stems, folders, students = defaultdict(set), defaultdict(set), defaultdict(set)
    for path, label in labels.items():
        stems[label.name, label.id, label.upload].add(label.stem)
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


def last_uploads(files: list[File], labels: Labels) -> dict[tuple[str, str], Label]:
    """The label of each student's newest file, by their name and id."""
    times = defaultdict(list)
    for file in files:
        # A folder's time is that of unpacking it.
        if file.open and (path := labelled_path(file, labels)):
            times[labels[path].name, labels[path].id].append(file.modified)
    in_order = sorted(labels.values(), key=lambda label: label.upload)
    last = {(label.name, label.id): label for label in in_order}
    return {who: replace(label, modified=max(times[who], default=0)) for who, label in last.items()}


def labelled_path(file: File, labels: Labels) -> tuple[str, ...]:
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
