"""A results folder under review.

Nothing is held in memory: each request opens the folder afresh, and a decision is on disk before
it is answered. Writing the grades, feedback and uploads is slower, so that waits for a pause.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...base.errors import InputError
from ..output.decisions import DECISIONS
from ..output.gradebook import Gradebook, opened

PAUSE = 2.0  # seconds


class Desk:
    def __init__(self, out: Path, roster: Path | None) -> None:
        self.out, self.roster = out, roster
        self.last_used = 0.0
        self.saved: object = "never"  # the version of decisions.csv that the other files follow
        self.summary = self.error = ""
        self.notices: dict[str, None] = {}  # each is given once, and a later save must not hide it

    @contextmanager
    def book(self) -> Iterator[Gradebook]:
        with opened(self.out, self.roster) as book:
            if not book.record.students:
                raise InputError(f"{self.out} holds no results. Write them with slr grade --out.")
            book.decisions.check()
            yield book
            self.notices |= dict.fromkeys(book.notices)
            self.last_used = time.monotonic()

    @property
    def notice(self) -> str:
        return "\n".join([self.summary, *self.notices])

    def version(self) -> tuple[int, int, int] | None:
        """It changes with a decision from any page, and with a line typed in the file."""
        try:
            file = (self.out / DECISIONS).stat()
        except FileNotFoundError:
            return None
        return file.st_ino, file.st_mtime_ns, file.st_size

    @property
    def is_saved(self) -> bool:
        return self.saved == self.version() and not self.error

    def save(self) -> None:
        with self.book() as book:
            version = self.version()
            self.summary, self.error, self.saved = book.save(), "", version

    def save_if_paused(self) -> None:
        """A failure is shown on the page, and tried again, since the instructor may mend it."""
        if self.is_saved or time.monotonic() < self.last_used + PAUSE:
            return
        try:
            self.save()
        except (InputError, OSError) as error:
            self.error, self.last_used = str(error), time.monotonic()

    def status(self) -> dict[str, object]:
        return {"is_saved": self.is_saved, "notice": self.notice, "error": self.error}
