"""Start a submission's process, ask its harness for one run at a time, and watch over it.

A harness only runs code and reports what it did. Which runs are made is decided here, once for both
languages. Nothing that comes back is trusted: the student's code shares a process with the harness.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...base.processes import ChildProcess
from ..handed_in.sources import read_source, with_forward_slashes
from ..handed_in.submissions import Program, Submission
from ..questions import course_files
from ..questions.assignment import Assignment, Task
from . import sandbox
from .interpreters import Language
from .records import Record, Run, items, read_run

MOST_BYTES = 64 * 2**20  # reported by one process, and written to one file
MOST_PROCESSES = 64
MOST_RECORDS = 5  # for one request: the answer, and a sign of life after each endless loop
GRACE = 10.0  # seconds for starting up and importing
TICK = 0.2  # seconds between looks at a process
PLOTS = ("matplotlib", "seaborn", "pylab", ".plot")
LACKING = {
    "Python": "IPython is not installed, and magics need it (install ipython beside slr)",
    "R": 'knitr is not installed, and R Markdown needs it (in R: install.packages("knitr"))',
}


class MachineFault(Exception):
    """The grading machine cannot run this submission, which says nothing about the student."""


class Ended(Exception):
    """The process ended, or was ended, before its work was done."""


@dataclass
class Attempt:
    """What happened when one file was given one task."""

    runs: list[Run] = field(default_factory=list)  # one for each data set, unless cut short
    errors: list[str] = field(default_factory=list)  # theirs, and why they were cut short
    loading: list[str] = field(default_factory=list)  # errors in the code around a function
    found: bool = True
    syntax_errors: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # the packages and functions that the file uses


class Machine:
    """Runs these submissions, from any number of threads. `private` is kept out of their sight."""

    def __init__(
        self,
        assignment: Assignment,
        submissions: list[Submission],
        folder: Path,
        private: list[Path] | None,
        user: int | None,
    ) -> None:
        self.assignment, self.folder, self.private, self.user = assignment, folder, private, user
        self.stopping, self.lock = threading.Event(), threading.Lock()
        self.supplied: dict[int, tuple[Record, list[Record]]] = {}  # by the id of each task's job
        self.store = folder / "files"
        self.store.mkdir()
        sources = [program.source for each in submissions for program in each.programs]
        self.languages = {name: self.install(name) for name in {s.language for s in sources}}
        if any(word in s.code for s in sources if s.language == "Python" for word in PLOTS):
            # matplotlib lists the machine's fonts on first use. Do that once for the class.
            subprocess.run(
                [sys.executable, "-P", "-c", "import matplotlib.font_manager"],
                env=os.environ | {"MPLCONFIGDIR": str(folder / "python_harness")},
                capture_output=True,
            )
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o755)

    def install(self, name: str) -> Language | None:
        """Copy a harness out of slr, which the sandbox hides, and say how to start it."""
        if not (language := sandbox.python() if name == "Python" else sandbox.r()):
            return None
        start = self.folder / language.harness
        shutil.copytree(Path(__file__).with_name(start.parent.name), start.parent)
        compileall.compile_dir(start.parent, quiet=2)  # once for the class
        command = [*language.command, str(start)]
        if self.private is not None:
            needs = [*language.needs, start.parent, self.store]
            command = sandbox.confinement(needs, self.private) + command
        return replace(language, command=command)

    def run(self, program: Program, jobs: list[Record]) -> list[Attempt]:
        with Session(self, program, draws=False) as session:
            return [session.attempt(job["function"], self.runs_of(job, program)) for job in jobs]

    def draw(self, program: Program, jobs: list[Record]) -> list[Attempt]:
        """Runs with figures, on each task's first data set: of the script, and of any function."""
        with Session(self, program, draws=True) as session:
            return [
                session.attempt(function, self.runs_of(job, program)[:1])
                for job in jobs
                for function in dict.fromkeys([None, job["function"]])
            ]

    def runs_of(self, job: Record, program: Program) -> list[Record]:
        """A task's data sets as a harness takes them. The files are made once for the class."""
        with self.lock:
            if id(job) not in self.supplied:
                runs = course_files.with_files(job["task"], job["runs"], self.store)
                self.supplied[id(job)] = job, runs  # while it is held, its id stays its own
        _, runs = self.supplied[id(job)]
        by_suffix = course_files.by_suffix(runs[0], program.source.code)
        setup = setup_of(job["task"], program.source.language)
        return [run | {"by_suffix": by_suffix, "setup": setup} for run in runs]


class Session(ExitStack):
    """One process does all of a file's tasks. If it dies in one, another takes up the rest.

    Closing the session ends the process and removes its folder.
    """

    def __init__(self, machine: Machine, program: Program, draws: bool) -> None:
        super().__init__()
        self.machine, self.program, self.draws = machine, program, draws
        self.language, self.assignment = program.source.language, machine.assignment
        # `seconds` is processor time, so that a mark does not depend on what else the machine is
        # doing. Code that sleeps or blocks uses none, and is ended by the clock.
        self.clock_seconds = 5 * self.assignment.seconds + GRACE
        self.is_running = False
        self.finished: dict[str, Run] = {}  # runs of the script, which tasks often share
        # Every attempt shares these. A document's code is known only as it runs, so they may grow.
        self.names: set[str] = set()
        self.syntax_errors: list[str] = []

    def attempt(self, function: str | None, runs: list[Record]) -> Attempt:
        attempt = Attempt(names=self.names, syntax_errors=self.syntax_errors)
        try:
            if not self.is_running:
                self.start()
                self.hand_over_code()
            if function:
                loaded = self.ask(runs[0], action="load_function", function=function)
                attempt.loading, attempt.found = read_run(loaded).errors, bool(loaded.get("found"))
            if attempt.found:
                for run in self.calls(function, runs) if function else self.scripts(runs):
                    attempt.runs.append(run)
                    attempt.errors += run.errors
        except Ended as reason:
            attempt.errors.append(str(reason))
            self.close()
            self.is_running = False
        return attempt

    def scripts(self, runs: list[Record]) -> Iterator[Run]:
        is_opened = False
        for run in runs:
            if run["is_altered"] and not is_opened:
                return  # it would only do the same again
            if (key := repr(run)) not in self.finished:
                self.finished[key] = read_run(self.ask(run, action="run_script"))
            yield self.finished[key]
            is_opened |= self.finished[key].is_data_opened

    def calls(self, function: str, runs: list[Record]) -> Iterator[Run]:
        for run in runs:
            called = read_run(self.ask(run, action="call_function", function=function))
            yield called
            if any(error.partition(": ")[2] == "timed out" for error in called.errors):
                return

    def hand_over_code(self) -> None:
        source, modules = self.program.source, self.program.modules
        job = {
            "cells": [(place, with_forward_slashes(code)) for place, code in source.cells],
            "is_markdown": source.is_markdown,
            "modules": {name: with_forward_slashes(each.code) for name, each in modules.items()},
            "draws": self.draws,
            "seconds": self.assignment.seconds + (GRACE / 2 if self.draws else 0),
            "setup_seconds": self.assignment.seconds + GRACE,  # it loads the packages
            "clock_seconds": self.clock_seconds,
        }
        if self.ask(job).get("lacking"):  # none of the student's code has run yet
            raise MachineFault(LACKING[self.language])

    def ask(self, request: Record, **more: str) -> Record:
        """Have the harness do one thing. Its answer is the record that has `steps`."""
        as_line = json.dumps if self.language == "Python" else r_literal
        self.process.requests.put(as_line(request | more) + "\n")
        for record in map(read_line, islice(self.lines, MOST_RECORDS)):
            if request.get("setup") and (errors := items(record.get("setup_errors"), str)):
                raise MachineFault(f"the assignment's setup fails ({errors[0][:300]})")
            if "steps" in record:
                self.names.update(items(record.get("names"), str))
                errors = self.syntax_errors + items(record.get("syntax_errors"), str)
                self.syntax_errors[:] = dict.fromkeys(errors)
                return record
        raise Ended("too much output")

    def start(self) -> None:
        user, language = self.machine.user, self.machine.languages[self.language]
        if not language:
            raise MachineFault("R (Rscript) is not installed")
        scratch = self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        home = scratch if self.machine.private is None else sandbox.SCRATCH
        homes = dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), home)
        options: Record = {"cwd": scratch, "env": language.environment | homes}
        if user is not None:
            os.chown(scratch, user, user)
            options |= {"user": user, "group": user, "extra_groups": []}
        # The shell sets the limits, and moves our pipes out of the way of the student's code.
        limits = f"ulimit -d {self.assignment.megabytes * 1024}; ulimit -f {MOST_BYTES // 512}"
        shell = f'{limits}; ulimit -c 0; trap "" XFSZ; exec "$@" 3>&1 4<&0 >/dev/null </dev/null'
        command = ["/bin/sh", "-c", shell, "sh", *language.command]
        self.process = ChildProcess(command, MOST_BYTES, **options)
        self.callback(self.process.close)
        for pipe in self.process.child.stdin, self.process.child.stdout:
            if pipe and user is not None:  # R opens the pipes by name
                with suppress(ValueError):  # closed already, if the language does not start
                    os.fchown(pipe.fileno(), user, user)
        self.lines, self.is_running = self.watch(), True
        try:
            next(self.lines)  # the harness's greeting
        except Ended as reason:
            why = self.process.complaint() or reason
            raise MachineFault(f"{self.language} does not start ({why})") from None

    def watch(self) -> Iterator[bytes]:
        """Lines from the harness, while the process keeps within its limits."""
        total, used_before, heard = 0, 0.0, time.monotonic()
        while not self.machine.stopping.is_set():
            line = self.process.next_line(TICK)
            # ulimit counts each process alone, and cannot limit how many root starts.
            if len(self.process.family()) > MOST_PROCESSES:
                raise Ended("too many processes")
            used, memory = self.process.usage()
            if memory > self.assignment.megabytes * 2**20:
                raise Ended("out of memory")
            if line is not None:
                if (total := total + len(line)) > MOST_BYTES:
                    raise Ended("too much output")
                if not line.endswith(b"\n"):
                    raise Ended("the program crashed or exited")
                yield line
                used_before, heard = used, time.monotonic()
            # The harness stops slow code itself. This is for code that will not be stopped.
            is_spinning = used - used_before > 2 * self.assignment.seconds + GRACE
            if is_spinning or time.monotonic() - heard > 2 * self.clock_seconds:
                raise Ended("timed out")
        raise KeyboardInterrupt


def setup_of(task: Task, language: str) -> Record | None:
    for path in task.setup:
        if (source := read_source(path.name, course_files.read(path))).language == language:
            return {"name": path.name, "code": with_forward_slashes(source.code)}
    return None


def r_literal(value: Any) -> str:
    """Base R reads no JSON.

    >>> r_literal({"a": [1, None, True, "é"]})
    'list("a" = list(1, NULL, TRUE, "é"))'
    """
    if isinstance(value, dict):
        return f"list({', '.join(f'{r_literal(k)} = {r_literal(v)}' for k, v in value.items())})"
    if isinstance(value, list | tuple):
        return f"list({', '.join(map(r_literal, value))})"
    if isinstance(value, str):
        return json.dumps("".join(c for c in value if c >= " " or c in "\n\t"), ensure_ascii=False)
    return json.dumps(value).upper() if value is None or type(value) is bool else json.dumps(value)


def read_line(line: bytes) -> Record:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line, parse_int=float), dict):
            return record
    raise Ended("its output was garbled")
