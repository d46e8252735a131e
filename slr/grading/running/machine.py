"""Start a submission's process, watch over it, and gather what it reports.

Nothing that comes back is trusted: the student's code shares a process with the harness.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base.processes import ChildProcess
from ..handed_in.sources import Source, read_source, with_forward_slashes
from ..handed_in.submissions import Program, Submission
from ..questions import course_files
from ..questions.assignment import Assignment, Task
from . import sandbox

MOST_BYTES = 64 * 2**20  # reported by one process, and written to one file
MOST_PROCESSES = 64
GRACE = 10.0  # seconds for starting up and importing
TICK = 0.2  # seconds between looks at a process
PLOTS = ("matplotlib", "seaborn", "pylab", ".plot")
LACKING = {
    "Python": "IPython is not installed, and magics need it (install ipython beside slr)",
    "R": 'knitr is not installed, and R Markdown needs it (in R: install.packages("knitr"))',
}
Record = dict[str, Any]


class MachineFault(Exception):
    """The grading machine cannot run this submission, which says nothing about the student."""


class Ended(Exception):
    """The process ended, or was ended, before its work was done."""


@dataclass
class Attempt:
    """What happened in one task."""

    runs: list[Record] = field(default_factory=list)  # one for each data set, unless cut short
    loading: list[str] = field(default_factory=list)  # errors in the code around a function
    errors: list[str] = field(default_factory=list)
    found: bool = True


@dataclass
class Outcome:
    attempts: list[Attempt] = field(default_factory=list)
    source: Record | None = None  # the names that the code uses, and its syntax errors

    def add_to_source(self, record: Record) -> None:
        """A document's code is known only as it runs. Nothing that was reported is taken back."""
        self.source = {
            key: list(dict.fromkeys(texts(self.source, key) + texts(record, key)))
            for key in ("names", "errors")
        }


def texts(record: Record | None, key: str) -> list[str]:
    items = (record or {}).get(key)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def setup_of(task: Task, language: str) -> Record | None:
    for path in task.setup:
        if (source := read_source(path.name, course_files.read(path))).language == language:
            return {"name": path.name, "code": with_forward_slashes(source.code)}
    return None


def r_literal(value: Any) -> str:
    """Base R reads no JSON.

    >>> r_literal({"a": [1, None, "é"]})
    'list("a" = list(1, NULL, "é"))'
    """
    if isinstance(value, dict):
        return f"list({', '.join(f'{r_literal(k)} = {r_literal(v)}' for k, v in value.items())})"
    if isinstance(value, list | tuple):
        return f"list({', '.join(map(r_literal, value))})"
    if isinstance(value, str):
        return json.dumps("".join(c for c in value if c >= " " or c in "\n\t"), ensure_ascii=False)
    return (
        "NULL"
        if value is None
        else json.dumps(value).replace("true", "TRUE").replace("false", "FALSE")
    )


class Machine:
    """Runs submissions, from any number of threads. `private` is kept out of their sight."""

    def __init__(
        self, assignment: Assignment, folder: Path, private: list[Path] | None, user: int | None
    ) -> None:
        self.assignment, self.folder, self.private, self.user = assignment, folder, private, user
        self.stopping = threading.Event()
        self.languages: dict[str, tuple[list[str], dict[str, str]]] = {}
        self.fonts: dict[str, str] = {}
        # `seconds` is processor time, so that a mark does not depend on what else the machine is
        # doing. Code that sleeps or blocks uses none, and is ended by the clock.
        self.clock_seconds = 5 * assignment.seconds + GRACE
        folder.chmod(0o755)
        self.store = folder / "files"
        self.store.mkdir()
        self.store.chmod(0o755)
        self.supplied: dict[int, tuple[Record, list[Record]]] = {}  # by the id of each task's job
        self.lock = threading.Lock()

    def prepare(self, submissions: list[Submission]) -> None:
        sources = [program.source for each in submissions for program in each.programs]
        for name in {source.language for source in sources}:
            if language := sandbox.python() if name == "Python" else sandbox.r():
                harness, parts = map(self.install, (language.harness, f"{name.lower()}_harness"))
                command = [*language.command, str(harness)]
                if self.private is not None:
                    needs = [*language.needs, harness, parts, self.store]
                    command = sandbox.confinement(needs, self.private) + command
                self.languages[name] = command, language.variables
        code = (code for s in sources if s.language == "Python" for _, code in s.cells)
        if any(word in cell for cell in code for word in PLOTS):
            # matplotlib lists the machine's fonts on first use. Do that once for the class.
            subprocess.run(
                [sys.executable, "-P", "-c", "import matplotlib.font_manager"],
                env=os.environ | {"MPLCONFIGDIR": str(self.folder)},
                capture_output=True,
            )
            self.fonts = {path.name: path.read_text() for path in self.folder.glob("fontlist*json")}

    def install(self, name: str) -> Path:
        """Copy a part of a harness out of slr, which the sandbox hides."""
        original, copy = Path(__file__).with_name(name), self.folder / name
        if original.is_dir():
            copy.mkdir(exist_ok=True)
            for file in original.glob("*.*"):
                shutil.copyfile(file, copy / file.name)
            compileall.compile_dir(copy, quiet=2)  # once for the class
        else:
            shutil.copyfile(original, copy)
        for path in [copy, *copy.rglob("*")]:
            path.chmod(0o755)
        return copy

    def with_files(self, task: Record, source: Source) -> Record:
        """A task's job as the harness takes it. The files are made once for the class."""
        with self.lock:
            if id(task) not in self.supplied:
                runs = course_files.with_files(task["task"], task["runs"], self.store)
                self.supplied[id(task)] = task, runs  # while it is held, its id stays its own
        _, runs = self.supplied[id(task)]
        more = {
            "by_suffix": course_files.by_suffix(runs[0], source.code),
            "setup": setup_of(task["task"], source.language),
        }
        return {"function": task["function"], "runs": [run | more for run in runs]}

    def run(self, program: Program, tasks: list[Record]) -> Outcome:
        return self.work_through(program, [self.with_files(task, program.source) for task in tasks])

    def draw(self, program: Program, tasks: list[Record]) -> list[Attempt]:
        """Runs with figures, on each task's first data set: of the script, and of any function."""
        jobs = []
        for task in (self.with_files(task, program.source) for task in tasks):
            for function in dict.fromkeys([None, task["function"]]):
                jobs.append({"function": function, "runs": task["runs"][:1]})
        return self.work_through(program, jobs, draws=True).attempts

    def work_through(self, program: Program, tasks: list[Record], draws: bool = False) -> Outcome:
        """One process does every task. If it dies in one, another takes up the rest."""
        source = program.source
        if source.language not in self.languages:
            raise MachineFault("R (Rscript) is not installed")
        job = {
            "cells": [(place, with_forward_slashes(code)) for place, code in source.cells],
            "is_markdown": source.is_markdown,
            "modules": {
                name: with_forward_slashes(module.code) for name, module in program.modules.items()
            },
            "fonts": self.fonts if source.language == "Python" else {},
            "draws": draws,
            "seconds": self.assignment.seconds + (GRACE / 2 if draws else 0),
            "setup_seconds": self.assignment.seconds + GRACE,  # it loads the packages
            "clock_seconds": self.clock_seconds,
        }
        outcome = Outcome()
        while rest := tasks[len(outcome.attempts) :]:
            attempt, waits = Attempt(), 0
            try:
                with closing(self.records(source.language, job | {"tasks": rest})) as records:
                    for record in records:
                        kind, task = record.get("kind"), tasks[len(outcome.attempts)]
                        if (waits := waits + 1) > 2 * len(task["runs"]) + 8:
                            raise Ended("too much output")
                        if kind == "lacking" and not outcome.source:  # before the student's code
                            raise MachineFault(LACKING[source.language])
                        if kind == "setup" and task["runs"][0]["setup"]:
                            why = "".join(texts(record, "errors")[:1])[:300]
                            raise MachineFault(f"the assignment's setup fails ({why})")
                        if kind == "source":
                            outcome.add_to_source(record)
                        elif kind == "loaded":
                            attempt.loading = texts(record, "errors")
                            attempt.found = bool(record.get("found"))
                        elif kind == "run":
                            attempt.runs.append(record)
                            attempt.errors += texts(record, "errors")
                        elif kind == "done":
                            outcome.attempts.append(attempt)
                            attempt, waits = Attempt(), 0
                            if len(outcome.attempts) == len(tasks):
                                break
            except Ended as reason:
                attempt.errors.append(str(reason))
                outcome.attempts.append(attempt)
        return outcome

    def records(self, language: str, job: Record) -> Generator[Record, None, None]:
        command, environment = self.languages[language]
        # The shell sets the limits, and moves our pipe out of the way of what the student prints.
        limits = f"ulimit -d {self.assignment.megabytes * 1024}; ulimit -f {MOST_BYTES // 512}"
        shell = f'{limits}; ulimit -c 0; trap "" XFSZ; exec "$@" 3>&1 >/dev/null'
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            home = scratch if self.private is None else sandbox.SCRATCH
            environment = environment | dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), home)
            environment |= {"LANG": "C.UTF-8", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            options: Record = {"cwd": scratch, "env": environment}
            if self.user is not None:
                os.chown(scratch, self.user, self.user)
                options |= {"user": self.user, "group": self.user, "extra_groups": []}
            command = ["/bin/sh", "-c", shell, "sh", *command]
            with closing(ChildProcess(command, MOST_BYTES, **options)) as process:
                if self.user is not None and process.child.stdout:  # R opens the pipe by name
                    with suppress(ValueError):  # closed already, if the language does not start
                        os.fchown(process.child.stdout.fileno(), self.user, self.user)
                process.requests.put(json.dumps(job) if language == "Python" else r_literal(job))
                process.close_input()
                lines = self.watch(process)
                try:
                    next(lines)  # the harness's greeting, sent before any student code runs
                except Ended as reason:
                    why = process.complaint() or reason
                    raise MachineFault(f"{language} does not start ({why})") from None
                yield from map(read_line, lines)

    def watch(self, process: ChildProcess) -> Iterator[bytes]:
        """Lines from the harness, while the process keeps within its limits."""
        total, used_before, heard = 0, 0.0, time.monotonic()
        while not self.stopping.is_set():
            line = process.next_line(TICK)
            # ulimit counts each process alone, and cannot limit how many root starts.
            if len(process.family()) > MOST_PROCESSES:
                raise Ended("too many processes")
            used, memory = process.usage()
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


def read_line(line: bytes) -> Record:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line, parse_int=float), dict):
            return record
    raise Ended("its output was garbled")
