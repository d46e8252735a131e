"""Who handed in what, from a folder or a zip. Zips are read in memory and never unpacked."""

import io
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ...support.errors import InputError
from .sources import SUFFIXES, Source, read_source

MOST_FILES = 100_000
FILE_BYTES = 50 * 2**20  # notebooks carry their pictures
CODE_CHARACTERS = 2**20
STUDENT_BYTES = 200 * 2**20
STUDENT_FILES = 50
UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

CANVAS = re.compile(r"(?P<name>.+?)_(?:late_)?(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)", re.I)
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "venv", "renv"}


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    modified: float
    open: Callable[[], IO[bytes]] | None  # None for a folder
    upload: int = 0  # Canvas numbers all uploads in order,
    attempt: int = 0  # and adds -1, -2 to a name that it has seen before

    @property
    def name(self) -> PurePosixPath:
        return PurePosixPath(self.parts[-1])


@dataclass(frozen=True)
class Submission:
    student: str
    file: str = ""
    source: Source | None = None
    modules: dict[str, Source] = field(default_factory=dict)  # other files that it may load
    problem: str = ""  # why there is no source


def collect(path: Path, functions: list[str], ignore: list[Path]) -> list[Submission]:
    """One submission for each student. `functions` tell a main file from its helpers."""
    with ExitStack() as stack:
        try:
            if path.is_dir():
                inner = unwrapped(files := list(in_folder(path, ignore)))
                if any(CANVAS.match(f.parts[0]) or MOODLE.match(f.parts[0]) for f in inner):
                    files = inner
            elif path.suffix.lower() in SUFFIXES:
                files = [
                    File((path.name,), path.stat().st_mtime, partial(open_file, path.resolve()))
                ]
            else:
                files = unwrapped(list(in_zip(stack.enter_context(zipfile.ZipFile(path)))))
        except UNREADABLE as error:
            raise InputError(f"Cannot read the submissions {path}: {error}") from None
        owned = defaultdict(list)
        for file in files:
            if owner := identify(file):
                owned[owner[:2]].append(owner[2])
        if not owned:
            raise InputError(f"There are no submissions in {path}.")
        namesakes = Counter(name for name, _ in owned)
        return [
            choose(f"{name} ({id})" if id and namesakes[name] > 1 else name, theirs, functions)
            for (name, id), theirs in sorted(owned.items())
        ]


def collect_one(folder: Path, functions: list[str]) -> Submission:
    """A folder that is all one student's."""
    return choose("", list(in_folder(folder, [])), functions)


def is_litter(part: str) -> bool:
    return part.startswith(".") or part in LITTER


def open_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could lead to another student's work
        raise ValueError("it is a link, not a file")
    return path.open("rb")


def in_folder(root: Path, ignore: list[Path]) -> Iterator[File]:
    skipped, count = {path.resolve() for path in ignore}, 0
    for folder, folders, files in os.walk(root := root.resolve()):
        for names in (folders, files):
            names[:] = [n for n in names if not is_litter(n) and Path(folder, n) not in skipped]
            for path in (Path(folder, name) for name in sorted(names)):
                if (count := count + 1) > MOST_FILES:
                    raise ValueError(f"it holds more than {MOST_FILES:,} files")
                opener = partial(open_file, path) if names is files else None
                yield File(path.relative_to(root).parts, path.lstat().st_mtime, opener)


def in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    def open_entry(entry: zipfile.ZipInfo) -> IO[bytes]:
        # zipfile can stop inflating at a limit, but expands bzip2 and LZMA without one.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed in the usual way (deflate)")
        return archive.open(entry)

    if len(archive.infolist()) > MOST_FILES:
        raise ValueError(f"it holds more than {MOST_FILES:,} files")
    for entry in archive.infolist():
        parts = tuple(part for part in re.split(r"[/\\]", entry.filename) if part.strip("."))
        if parts and not any(map(is_litter, parts)):
            opener = None if entry.is_dir() else partial(open_entry, entry)
            yield File(parts, time.mktime((*entry.date_time, 0, 0, -1)), opener)


def unwrapped(files: list[File]) -> list[File]:
    """Without the one folder that zipping a folder puts around everything."""
    tops = {file.parts[0] for file in files}
    if (
        len(tops) != 1
        or MOODLE.match(min(tops))
        or any(len(f.parts) == 1 and f.open for f in files)
    ):
        return files
    return [replace(file, parts=file.parts[1:]) for file in files if file.parts[1:]]


def identify(file: File) -> tuple[str, str, File] | None:
    """The student's name and number, and the file under the name that they gave it.

    >>> name, id, file = identify(File(("lee_LATE_12_345_hw_3-2.py",), 0, open))
    >>> name, id, file.parts, file.attempt
    ('lee', '12', ('hw_3.py',), 2)
    """
    first, *rest = (unicodedata.normalize("NFC", part) for part in file.parts)
    if match := MOODLE.fullmatch(first):
        return match["name"], match["id"], replace(file, parts=(match["file"], *rest))
    if rest or not file.open:
        return first, "", file
    if match := CANVAS.fullmatch(first):
        name = PurePosixPath(match["file"])
        stem, attempt = name.stem, 0
        if again := re.fullmatch(r"(.+)-(\d{1,2})", stem):
            stem, attempt = again[1], int(again[2])
        file = File((stem + name.suffix,), file.modified, file.open, int(match["upload"]), attempt)
        return match["name"], match["id"], file
    return None if file.name.suffix.lower() in (".csv", ".toml") else (file.name.stem, "", file)


def choose(student: str, files: list[File], functions: list[str]) -> Submission:
    """The latest file that does the work, with the student's other files beside it."""
    budget = STUDENT_BYTES

    def read(file: File) -> bytes:
        nonlocal budget
        assert file.open
        with file.open() as stream:
            content = stream.read(FILE_BYTES + 1)
        budget -= len(content)
        if len(content) > FILE_BYTES or budget < 0:
            raise ValueError("it is too large")
        return content

    files = sorted((f for f in files if f.open), key=lambda f: (f.attempt, f.upload, f.modified))
    latest = {file.parts: file for file in files}
    sources: list[tuple[File, Source]] = []
    problem = "no .py, .ipynb, .R or .Rmd file was handed in"
    queue = [(file, True) for file in latest.values()]
    for file, outermost in queue:
        try:
            if file.name.suffix.lower() == ".zip" and outermost:
                inner = in_zip(zipfile.ZipFile(io.BytesIO(read(file))))
                queue += [(replace(f, upload=file.upload), False) for f in inner if f.open]
            elif file.name.suffix.lower() in SUFFIXES and len(sources) < STUDENT_FILES:
                source = read_source(str(file.name), read(file))
                if sum(len(code) for _, code in source.cells) > CODE_CHARACTERS:
                    raise ValueError("it is too large")
                sources.append((file, source))
        except UNREADABLE as error:
            problem = f"{file.name} cannot be read: {getattr(error, 'strerror', None) or error}"
            if budget < 0:
                break
    if not sources:
        return Submission(student, problem=problem)

    def rank(item: tuple[File, Source]) -> tuple[float, ...]:
        file, source = item
        code = "\n".join(code for _, code in source.cells)
        others = "\n".join(code for f, s in sources if f is not file for _, code in s.cells)
        loaded = rf"\b(import|from|source\()\s*[\"']?{re.escape(file.name.stem)}\b"
        defines = sum(
            bool(re.search(rf"def +{name}\b|\b{name} *(<-|=)", code))
            for name in map(re.escape, functions)
        )
        return (
            bool(defines),
            not re.search(loaded, others),
            file.upload,
            file.attempt,
            file.modified,
        )

    main, source = max(sources, key=rank)
    modules = {
        str(f.name): s
        for f, s in sources
        if f is not main and f.name.suffix.lower() in (".py", ".r")
    }
    attempt = f"-{main.attempt}" if main.attempt else ""
    return Submission(student, f"{main.name.stem}{attempt}{main.name.suffix}", source, modules)
