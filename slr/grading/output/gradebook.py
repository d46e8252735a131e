"""The results folder: its record and decisions are read, and every other file is written anew.

One process at a time holds the folder. A file that is not as slr left it is copied aside first.
"""

import json
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from ...base.errors import InputError, listing
from . import results
from .decisions import DECISIONS, Decision, Decisions, Standing
from .earlier import from_earlier
from .enrolment import add_absentees, require_same_class, tie_to_roster
from .grades import GRADES, next_grades, take_edits
from .record import FORMAT, RECORD, Record, digest, from_json
from .roster import Roster
from .sheet import text_of
from .upload import uploads

WORK = ".slr-work"  # what each student handed in and showed, for the review page
LAST_SEEN = ".slr-decisions.csv"  # in case a spreadsheet saves an older decisions.csv over it
EDITED = "edited"


@contextmanager
def opened(out: Path, roster: Path | None = None) -> Iterator["Gradebook"]:
    import fcntl  # which Windows lacks, and the rest of slr does not need

    with ExitStack() as stack:
        if out.is_dir():
            stack.callback(os.close, folder := os.open(out, os.O_RDONLY))
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield Gradebook(out, roster)


def read_record(out: Path) -> Record:
    path = out / RECORD
    # Whoever empties the folder will not see the record, which is then about nothing.
    if not any(out.glob("feedback/*")) and not any(out.glob("[!.]*.csv")):
        return Record()
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else None
        if saved and saved["format"] > FORMAT:
            raise InputError(f"{path} was written by a later release of slr.")
        return from_json(saved) if saved and saved["format"] == FORMAT else from_earlier(out, saved)
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Restore it, or grade into another folder.") from None


class Gradebook:
    """Nothing on disk changes until `decide` or `save`."""

    def __init__(self, out: Path, roster: Path | None) -> None:
        self.out, self.roster_path = out, roster
        for path in (out / name for name in (GRADES, DECISIONS, RECORD, "feedback", EDITED, WORK)):
            if path.is_symlink() or (path.exists() and path.is_dir() == bool(path.suffix)):
                raise InputError(f"{path} is not slr's. Move it, or choose another folder.")
        self.record = read_record(out)
        self.decisions = Decisions(out / DECISIONS, self.record)
        self.writes: dict[str, bytes | None] = {}
        self.notices: list[str] = []
        self.has_taken_edits = False

    def read(self, name: str) -> bytes | None:
        path = self.out / name
        is_there = path.is_file() and not path.is_symlink() and ".." not in Path(name).parts
        return path.read_bytes() if is_there else None

    def is_edited(self, name: str, content: bytes) -> bool:
        return digest(content) != self.record.files.get(name)

    def work(self, label: str) -> Any:
        content = self.read(f"{WORK}/{self.record.students[label].work}")
        return json.loads(content) if content else {"files": []}

    def standings(self) -> dict[str, Standing]:
        return {label: self.decisions.standing(label) for label in sorted(self.record.students)}

    def decide(self, changes: list[Decision]) -> None:
        for decision in changes:
            self.decisions.put(decision, f"For {decision.student!r}")
        self.flush()

    def take_edits(self) -> None:
        grades = self.read(GRADES)
        if grades is not None and self.is_edited(GRADES, grades) and not self.has_taken_edits:
            self.notices += take_edits(self.out / GRADES, self.record, self.decisions)
        self.has_taken_edits = True

    def read_roster(self) -> Roster | None:
        """The one that is given, or else the last, so that the uploads never fall behind."""
        record, path = self.record, self.roster_path
        if not (path or record.roster):
            return None
        text = text_of(path) if path else record.roster
        roster = Roster(text, str(path or "the last roster"), record.edition.title, record.most)
        record.roster = str(roster.table)
        tie_to_roster(record, self.decisions, roster)
        return roster

    def save(self) -> str:
        """Bring every file up to date, and return the summary."""
        record = self.record
        self.take_edits()
        if roster := self.read_roster():
            require_same_class(record.graded, roster)
            add_absentees(record, roster)
            for student in record.graded.values():
                student.is_late |= any(map(roster.is_late, roster.ids_of(student)))
        standings = self.standings()
        feedback = {k: results.feedback(record, k, standings[k]) for k in record.graded}
        texts = {f"feedback/{record.students[k].feedback}.txt": feedback[k] for k in feedback}
        files: dict[str, bytes] = {}
        next_steps = ["To upload the scores, give --roster. They are in grades.csv."]
        if roster:
            files, next_steps = uploads(roster, record.students, standings, feedback)
        texts[GRADES] = next_grades(record, standings)
        texts["summary.txt"] = results.summary(record, standings, next_steps)
        self.write(files | {name: text.encode(errors="replace") for name, text in texts.items()})
        record.stale = [list(line.decision) for line in self.decisions if line.is_stale]
        self.writes = {RECORD: str(record).encode()} | self.writes
        wanted = {student.work for student in record.students.values()}
        stored = (path.name for path in self.out.glob(f"{WORK}/*"))
        self.writes |= {f"{WORK}/{name}": None for name in stored if name not in wanted}
        self.flush()
        return texts["summary.txt"]

    def write(self, files: dict[str, bytes]) -> None:
        """Write these, and remove whatever else slr wrote before, which would now disagree."""
        copies = []
        for name, content in (dict.fromkeys(self.record.files) | files).items():
            if (old := self.read(name)) != content:
                if old is not None and self.is_edited(name, old):
                    copies.append(self.copy_aside(name, old))
                self.writes[name] = content
        self.record.files = {name: digest(content) for name, content in files.items()}
        if copies:
            self.notices.append(f"Edited or earlier files were replaced. See {listing(copies)}.")

    def copy_aside(self, name: str, content: bytes) -> str:
        stem, suffix = os.path.splitext(f"{EDITED}/{name}")
        copies = (f"{stem}-{number}{suffix}" for number in count(1))
        copy = next(each for each in copies if not os.path.lexists(self.out / each))
        self.writes[copy] = content
        return copy

    def keep_lost_decisions(self) -> None:
        def marks_in(name: str) -> set[object]:
            lines = Decisions(self.out / name, Record())
            return {(line.decision.student, line.decision.mark) for line in lines}

        seen = self.read(LAST_SEEN)
        if not seen or seen == self.read(DECISIONS):
            return
        if lost := marks_in(LAST_SEEN) - marks_in(DECISIONS):
            copy = self.copy_aside(DECISIONS, seen)
            self.notices.append(f"{len(lost)} decision(s) are gone from {DECISIONS}. See {copy}.")

    def flush(self) -> None:
        """The two stores go first, in case we are killed."""
        self.keep_lost_decisions()
        text = str(self.decisions).encode()
        if self.decisions.is_changed or self.read(DECISIONS) is None:
            self.writes = {DECISIONS: text} | self.writes
        save_together(self.out, self.writes | {LAST_SEEN: text})
        self.writes = {}


def save_together(folder: Path, files: dict[str, bytes | None]) -> None:
    """Write to one side first, so that an interruption leaves all the files old or all new.

    None deletes a file.
    """
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
        moves = {folder / name: Path(staging, str(i)) for i, name in enumerate(files)}
        for (path, staged), content in zip(moves.items(), files.values()):
            if content is not None:
                with open(staged, "wb") as file:
                    file.write(content)
                    if path.parent == folder:  # the rest can be written again
                        file.flush()
                        os.fsync(file.fileno())
                if path.is_file():  # grades may have been kept from other readers
                    staged.chmod(path.stat().st_mode)
        stops = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]
        main = threading.current_thread() is threading.main_thread()  # only it can set handlers
        handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops if main}
        try:
            for path, staged in moves.items():
                if staged.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    os.replace(staged, path)
                else:
                    path.unlink()
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)
