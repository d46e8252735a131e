"""The files in a folder or a zip. A zip counts as a folder: it is read in memory, not unpacked."""

import io
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from .sources import SUFFIXES

MOST_FILES = 100_000
ZIP_BYTES = 200 * 2**20  # for a zip among the submissions
NESTED_BYTES = 2**30  # for that and all the zips inside it
MOST_NESTING = 3
UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
# `python -m venv .` puts these among the student's own files.
VENV = {"pyvenv.cfg", "CACHEDIR.TAG", "bin", "Scripts", "lib", "Lib", "lib64", "include", "Include"}
VENV |= {"share", "etc", "man"}


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    modified: float
    open: Callable[[], IO[bytes]] | None  # None for a folder
    problem: str = ""  # why a zip could not be opened
    platform: str = ""  # the one that named it
    upload: int = 0  # Canvas numbers all uploads in order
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


def not_installed(names: Collection[str]) -> list[str]:
    """The names in one folder, less those of packages that got zipped with a student's work.

    An environment is known by the files that its tool leaves in it, whatever the folder is called.
    A folder that holds nothing else is not a student either.

    >>> not_installed(["pyvenv.cfg", "lib", "hw.py"]), not_installed(["lib", "hw.py"])
    (['hw.py'], ['hw.py', 'lib'])
    """
    kept = set(names)
    if "conda-meta" in kept:
        return sorted(name for name in kept if name.lower().endswith(SUFFIXES))
    is_r_package = {"DESCRIPTION", "Meta"} <= kept  # installing one writes Meta
    if is_r_package or ("activate.R" in kept and kept & {"library", "settings.json"}):
        return []
    if "pyvenv.cfg" in kept:
        kept -= VENV
    if "renv.lock" in kept:
        kept.discard("renv")
    return sorted(kept)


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
    skipped, queue = {path.resolve() for path in ignore}, [root := root.resolve()]
    for path in queue:
        file = File(composed(path.relative_to(root).parts), path.lstat().st_mtime, None)
        if not os.path.isdir(path):
            yield replace(file, open=partial(open_file, path))
            continue
        names = [] if path.is_symlink() else [n for n in os.listdir(path) if not is_litter(n)]
        kept = not_installed(names)
        if path != root and (kept or not names):
            yield file
        queue += [path / name for name in kept if path / name not in skipped]
        require_few(len(queue) - 1)


def require_few(files: int) -> None:
    if files > MOST_FILES:
        raise ValueError(f"it holds more than {MOST_FILES:,} files")


def in_zip(archive: Callable[[], zipfile.ZipFile]) -> list[File]:
    def open_entry(entry: zipfile.ZipInfo) -> IO[bytes]:
        # zipfile can stop inflating at a limit, but expands bzip2 and LZMA without one.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed in the usual way (deflate)")
        return archive().open(entry)

    # A zip lists its paths in any order, and need not list its folders. So build the tree, with
    # the files at each path under the name "".
    tree: dict[str, Any] = {}
    for entry in archive().infolist():
        parts = composed(part for part in re.split(r"[/\\]", entry.filename) if part.strip("."))
        if parts and not any(map(is_litter, parts)):
            opener = None if entry.is_dir() else partial(open_entry, entry)
            folder = tree
            for part in parts:
                folder = folder.setdefault(part, {})
            modified = time.mktime((*entry.date_time, 0, 0, -1))
            folder.setdefault("", []).append(File(parts, modified, opener))
    files, queue = [], [tree]
    for folder in queue:
        here, kept = folder.pop("", []), not_installed(folder)
        if kept or not folder:
            files += here
        queue += [folder[name] for name in kept]
    require_few(len(files))
    return files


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
                    inside = in_zip(partial(open_zip, file))
                except UNREADABLE as error:
                    file = replace(file, problem=reason(error))
                else:
                    queue += [(replace(f, parts=file.parts + f.parts), depth + 1) for f in inside]
                    file = replace(file, open=None)
            yield file
