"""The results folder: its record and decisions are read, and every other file is written anew.

One process at a time holds the folder. A file that is not as slr left it is copied aside first.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from . import results
from .decisions import DECISIONS, Decision, Decisions, Standing
from .earlier import from_earlier
from .edits import take_edits
from .enrolment import add_absentees, require_same_class, tie_to_roster
from .record import FORMAT, RECORD, Record, digest, from_json
from .roster import Roster
from .saving import save_together
from .sheet import text_of
from .upload import Upload

WORK = ".slr-work"  # what each student handed in and showed, for the review page
LAST_SEEN = ".slr-decisions.csv"  # in case a spreadsheet saves an older decisions.csv over it
EDITED = "edited"
UPLOADS = "upload.csv", "feedback.zip"


@contextmanager
def opened(out: Path, roster: Path | None = None) -> Iterator["Gradebook"]:
    """The folder of a class that has been graded."""
    with locked(out):
        book = Gradebook(out, roster)
        if not book.record.students:
            raise InputError(f"{out} holds no results. Write them with slr grade ... --out {out}.")
        book.decisions.check()
        yield book


@contextmanager
def locked(out: Path) -> Iterator[None]:
    import fcntl  # which Windows lacks, and the rest of slr does not need

    if not out.is_dir():
        raise InputError(f"There is no folder {out}.")
    folder = os.open(out, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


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
        for path in [
            out / name for name in ("grades.csv", DECISIONS, RECORD, "feedback", EDITED, WORK)
        ]:
            if path.is_symlink() or (path.exists() and path.is_dir() == bool(path.suffix)):
                raise InputError(f"{path} is not slr's. Move it, or choose another folder.")
        self.record = read_record(out)
        self.decisions = Decisions(out / DECISIONS, self.record)
        self.writes: dict[Path, bytes | None] = {}
        self.notices: list[str] = []
        self.has_taken_edits = False
        self.keep_lost_decisions()

    def standing(self, label: str) -> Standing:
        return self.decisions.standing(label)

    def work(self, label: str) -> dict[str, Any]:
        path = self.out / WORK / Path(self.record.students[label].work).name
        return json.loads(path.read_bytes()) if path.is_file() else {"files": []}

    def decide(self, changes: list[Decision]) -> None:
        for decision in changes:
            if objection := self.decisions.objection(decision.tidied()):
                raise InputError(f"For {decision.student!r}, {objection}")
        self.decisions.put(*changes)
        self.flush()

    def keep_lost_decisions(self) -> None:
        if (path := self.out / LAST_SEEN).is_file() and self.record.students:
            now = {decision.key for _, decision in self.decisions.rows()}
            if lost := {each.key for _, each in Decisions(path, Record()).rows()} - now:
                copy = self.copy_aside(DECISIONS, path.read_bytes())
                self.notices.append(
                    f"{len(lost)} decision(s) are gone from {DECISIONS}. See {copy}."
                )

    def take_edits(self) -> None:
        path = self.out / "grades.csv"
        if path.exists() and not self.is_ours("grades.csv") and not self.has_taken_edits:
            self.notices += take_edits(path, self.record, self.decisions)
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
        """Bring every file up to date, and return what the instructor should read."""
        record = self.record
        self.take_edits()
        if roster := self.read_roster():
            require_same_class({k: s for k, s in record.students.items() if s.has_work}, roster)
            add_absentees(record, roster)
            for student in record.students.values():
                ids = roster.ids_of(student) if student.has_work else []
                student.is_late |= any(map(roster.is_late, ids))
        standings = {label: self.standing(label) for label in sorted(record.students)}
        self.note_scores(standings)
        worked = [label for label in standings if record.students[label].has_work]
        feedback = {label: results.feedback(record, label, standings[label]) for label in worked}
        files: dict[str, str | bytes] = {
            f"feedback/{record.students[label].feedback}.txt": feedback[label] for label in feedback
        }
        upload = Upload(roster, record.students, standings, feedback) if roster else None
        if upload:
            files |= zip(UPLOADS, (str(upload.roster.table), upload.zipped_feedback()))
        summary = results.summary(record, standings, upload.notes if upload else [])
        self.write(
            files | {"grades.csv": results.grades(record, standings), "summary.txt": summary}
        )
        record.stale = [list(each) for each in self.decisions.stale]
        self.writes = {self.out / RECORD: str(record).encode()} | self.writes
        wanted = {student.work for student in record.students.values()}
        self.writes |= {
            path: None for path in self.out.glob(f"{WORK}/*") if path.name not in wanted
        }
        self.flush()
        return "\n".join([summary, *self.notices])

    def note_scores(self, standings: dict[str, Standing]) -> None:
        """Each change makes a new version of grades.csv: see edits.py."""
        version = self.record.version + 1
        for label, standing in standings.items():
            written = self.record.students[label].written
            if not written or written[-1][1] != standing.text:
                written.append((version, standing.text))
                self.record.version = version

    def is_ours(self, name: str) -> bool:
        return digest((self.out / name).read_bytes()) == self.record.files.get(name)

    def write(self, files: dict[str, str | bytes]) -> None:
        """Write these, and remove whatever else slr wrote before, which would now disagree."""
        contents = {
            k: v.encode(errors="replace") if isinstance(v, str) else v for k, v in files.items()
        }
        copied = []
        for name in [*contents, *(self.record.files.keys() - contents.keys())]:
            path, content = self.out / name, contents.get(name)
            is_there = path.is_file() and not path.is_symlink() and ".." not in Path(name).parts
            if (path.read_bytes() if is_there else None) == content:
                continue
            if is_there and not self.is_ours(name):
                copied.append(f"{name} is kept as {self.copy_aside(name, path.read_bytes())}")
            self.writes[path] = content
        self.record.files = {name: digest(content) for name, content in contents.items()}
        if copied:
            more = f", and {len(copied) - 3} more" if len(copied) > 3 else ""
            self.notices.append(
                f"Edited or earlier files were replaced: {'; '.join(copied[-3:])}{more}."
            )

    def copy_aside(self, name: str, content: bytes) -> str:
        stem, suffix = os.path.splitext(f"{EDITED}/{name}")
        copies = (f"{stem}-{number}{suffix}" for number in count(1))
        copy = next(each for each in copies if not os.path.lexists(self.out / each))
        self.writes[self.out / copy] = content
        return copy

    def flush(self) -> None:
        text, path = str(self.decisions.table).encode(), self.out / DECISIONS
        if not path.exists() or path.read_bytes() != text:
            self.writes = {path: text} | self.writes  # the stores go first, in case we are killed
        save_together(self.out, self.writes | {self.out / LAST_SEEN: text})
        self.writes = {}
