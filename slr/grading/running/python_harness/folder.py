"""The working folder, and the paths that lead to the course's files.

One rule is applied wherever a file is read: a path or URL that leads nowhere means the course's
file of that name. r_harness/folder.R has the same rule.
"""

import os
import re
import shutil
import sys
import urllib.parse
from collections import deque
from contextlib import suppress
from os import stat as real_stat
from pathlib import Path
from typing import Any
from urllib.error import URLError

WORK = "slr-work"  # the folder's name, by which the student's own modules are known
URL = re.compile(r"(https?|ftp)://", re.IGNORECASE)


def file_name(path: str) -> str:
    if URL.match(path):
        path = urllib.parse.unquote(re.split(r"[?#]", path)[0])
    return re.split(r"[/\\]", path)[-1]


def plain_name(path: str) -> str:
    r"""
    >>> plain_name(r"C:\hw\Women (1).csv"), plain_name("https://a.example/My%20Data.csv?raw=true")
    ('women.csv', 'mydata.csv')
    """
    return re.sub(r"\(\d+\)|[ _-]", "", file_name(path).lower())


class Folder:
    def __init__(self, modules: dict[str, str]) -> None:
        self.path = Path(WORK).absolute()
        self.modules = modules
        self.run: dict[str, Any] = {"files": {}, "data": [], "by_suffix": {}}
        self.is_data_located = False
        self.sought: deque[str] = deque(maxlen=20)  # the last paths that led nowhere

    def reset(self) -> None:
        """Start empty, because a copy that the last run saved would hold the last run's data."""
        shutil.rmtree(self.path, ignore_errors=True)
        self.path.mkdir(exist_ok=True)
        os.chdir(self.path)
        for name, code in self.modules.items():
            with suppress(OSError):
                write(self.path / name, code)

    def supply(self, run: dict[str, Any]) -> None:
        self.run, self.is_data_located = run, False
        for name, stored in run["files"].items():
            shutil.copyfile(stored, self.path / name)
            os.utime(self.path / name, (0, 0))

    def is_data_opened(self) -> bool:
        """The time of access tells of readers written in C or Rust, which do not pass our way."""
        with suppress(OSError):
            times = [real_stat(self.path / name).st_atime for name in self.run["data"]]
            return self.is_data_located or any(times)
        return True

    def locate(self, path: Any) -> Any:
        """The file that a path means, which is itself unless it leads nowhere."""
        if not isinstance(path, str | os.PathLike) or not isinstance(text := os.fspath(path), str):
            return path
        with suppress(OSError, ValueError):
            real_stat(text)
            return path
        wanted = plain_name(text)
        alike = (name for name in self.run["files"] if plain_name(name) == wanted)
        name = next(alike, None) or self.run["by_suffix"].get(os.path.splitext(wanted)[1])
        if not name:
            self.sought.append(text)
        return str(self.path / name) if name else path

    def missing_in(self, error: BaseException) -> str:
        """The name of the file that an error is about, if that was looked for in vain."""
        if not isinstance(error, FileNotFoundError | URLError):
            return ""
        if error.filename:
            return file_name(path) if (path := str(error.filename)) in self.sought else ""
        return file_name(max((p for p in self.sought if p in str(error)), key=len, default=""))

    def to_read(self, path: Any) -> Any:
        path = self.locate(path)
        if isinstance(path, str | Path) and os.path.basename(path) in self.run["data"]:
            self.is_data_located = True
        return path

    # These stand in front of the real functions, which they are given first.

    def read(self, real: Any, /, *arguments: Any, **options: Any) -> Any:
        return real(*map(self.to_read, arguments[:1]), *arguments[1:], **options)

    def open(self, real: Any, /, file: Any, mode: str = "r", *rest: Any, **options: Any) -> Any:
        return real(self.to_read(file) if "r" in mode else file, mode, *rest, **options)

    def stat(self, real: Any, /, path: Any, **options: Any) -> Any:
        try:
            return real(path, **options)
        except OSError:
            return real(self.locate(path), **options)

    def chdir(self, real: Any, /, path: Any) -> None:
        with suppress(OSError):
            real(path)

    def urlopen(self, real: Any, /, url: Any, *rest: Any, **options: Any) -> Any:
        address = getattr(url, "full_url", url)
        if (path := self.to_read(address)) != address:
            url = Path(path).as_uri()
        try:
            return real(url, *rest, **options)
        except URLError as error:
            error.filename = address
            raise

    def uploaded(self) -> dict[str, bytes]:
        """What Colab's files.upload() gives, under any name that leads to a file."""
        folder = self

        class Uploaded(dict[str, bytes]):
            def __missing__(self, name: str) -> bytes:
                return Path(folder.locate(name)).read_bytes()

        names = [name for name in self.run["files"] if name != "data.csv"] or ["data.csv"]
        return Uploaded({name: (self.path / name).read_bytes() for name in names})


def urlretrieve(url: str, filename: Any = None, *_: Any, **__: Any) -> tuple[Any, Any]:
    with sys.modules["urllib.request"].urlopen(url) as response:
        content = response.read()
    filename = filename or "download"
    with suppress(FileNotFoundError):  # then it is found by its name when it is read
        Path(filename).write_bytes(content)
    return filename, response.headers


def write(path: Path, text: str, mode: str = "w") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8", errors="replace") as file:
        file.write(text)
