"""The files in a folder or a zip. A zip counts as a folder: it is read in memory, not unpacked."""

import io
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from .environments import installed, is_environment, outside_environments
from .sources import SUFFIXES

MOST_FILES = 100_000
ZIP_BYTES = 200 * 2**20  # for a zip among the submissions
NESTED_BYTES = 2**30  # for that and all the zips inside it
MOST_NESTING = 3
UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    modified: float
    open: Callable[[], IO[bytes]] | None  # None for a folder
    upload: int = 0  # Canvas numbers all uploads in order
    problem: str = ""  # why a zip could not be opened
    is_late: bool = False  # as Canvas marks it

    @property
    def name(self) -> PurePosixPath:
        return PurePosixPath(self.parts[-1])

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_code(self) -> bool:
        return self.open is not None and self.name.suffix.lower() in SUFFIXES

    def read(self, most_bytes: int) -> bytes:
        assert self.open
        with self.open() as stream:
            content = stream.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise ValueError("it is too large")
        return content


def reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


def is_litter(part: str) -> bool:
    return part.startswith(".") or part in LITTER


def composed(parts: Iterable[str]) -> tuple[str, ...]:
    """macOS writes ë as two characters."""
    return tuple(unicodedata.normalize("NFC", part) for part in parts)


def open_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could lead to another student's work
        raise ValueError("it is a link, not a file")
    return path.open("rb")


def one_file(path: Path) -> File:
    return File(composed([path.name]), path.stat().st_mtime, partial(open_file, path.resolve()))


def in_folder(root: Path, ignore: list[Path]) -> Iterator[File]:
    def stop(error: OSError) -> None:  # or a folder that cannot be listed would look empty
        raise error

    skipped, count = {path.resolve() for path in ignore}, 0
    for folder, folders, files in os.walk(root := root.resolve(), onerror=stop):
        here = Path(folder)
        names = [name for name in folders + files if not is_litter(name)]
        kept = {name for name in set(names) - installed(names) if here / name not in skipped}
        folders[:] = sorted(kept.intersection(folders))
        # The walk does not enter a link, so that is listed from here.
        found = {here / name: None for name in folders if (here / name).is_symlink()}
        if here != root and not is_environment(names):
            found[here] = None
        openers = {here / n: partial(open_file, here / n) for n in sorted(kept.intersection(files))}
        for path, opener in (found | openers).items():
            if (count := count + 1) > MOST_FILES:
                raise ValueError(f"it holds more than {MOST_FILES:,} files")
            yield File(composed(path.relative_to(root).parts), path.lstat().st_mtime, opener)


def in_zip(archive: Callable[[], zipfile.ZipFile]) -> Iterator[File]:
    def open_entry(entry: zipfile.ZipInfo) -> IO[bytes]:
        # zipfile can stop inflating at a limit, but expands bzip2 and LZMA without one.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed in the usual way (deflate)")
        return archive().open(entry)

    entries = []
    for entry in archive().infolist():
        parts = composed(part for part in re.split(r"[/\\]", entry.filename) if part.strip("."))
        if parts and not any(map(is_litter, parts)):
            entries.append((parts, entry))
    kept = outside_environments([parts for parts, _ in entries])
    entries = [(parts, entry) for parts, entry in entries if parts in kept]
    if len(entries) > MOST_FILES:
        raise ValueError(f"it holds more than {MOST_FILES:,} files")
    for parts, entry in entries:
        opener = None if entry.is_dir() else partial(open_entry, entry)
        yield File(parts, time.mktime((*entry.date_time, 0, 0, -1)), opener)


@lru_cache(maxsize=MOST_NESTING + 1)  # a whole class's zips need not fit in memory together
def zip_content(file: File) -> bytes:
    return file.read(ZIP_BYTES)


def open_zip(file: File) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(zip_content(file)))


def with_zips_opened(files: Iterable[File]) -> Iterator[File]:
    for outermost in files:
        queue, room = [(outermost, 0)], NESTED_BYTES
        for file, depth in queue:
            if file.open and file.name.suffix.lower() == ".zip":
                try:
                    if depth == MOST_NESTING or room < 0 or len(queue) > MOST_FILES:
                        raise ValueError("too much is packed into the zip around it")
                    room -= ZIP_BYTES  # what a read that fails may cost
                    room += ZIP_BYTES - len(zip_content(file))
                    inside = list(in_zip(partial(open_zip, file)))
                except UNREADABLE as error:
                    file = replace(file, problem=reason(error))
                else:
                    queue += [(replace(f, parts=file.parts + f.parts), depth + 1) for f in inside]
                    file = replace(file, open=None)
            yield file
