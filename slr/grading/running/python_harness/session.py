"""The tasks, their runs and their time limits."""

import __future__

import ast
import builtins
import importlib
import json
import os
import signal
import sys
import time
import types
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from traceback import walk_tb
from typing import Any

from . import calling
from .figures import Figures
from .folder import Folder, write
from .libraries import Importer, Shell
from .recording import Recorder, students_line
from .statements import (
    IMPORTS,
    UNPARSABLE,
    NoIPython,
    Statement,
    files_written,
    names_used,
    parse,
    place_of,
)
from .values import is_students_module

MOST_STUCK = 3  # endless loops at the top level, before we stop trying
MOST_ERRORS = 20
Record = dict[str, Any]


class Stop(BaseException):
    """Not an Exception, so that `except Exception` in a loop does not swallow it."""


def send(**record: object) -> None:
    with open(3, "w", closefd=False) as channel:
        channel.write(json.dumps(record) + "\n")


def describe(error: BaseException, place: str) -> str:
    kind = "" if isinstance(error, Stop) else f"{type(error).__name__}: "
    return f"{place and place + ': '}{kind}{getattr(error, 'msg', None) or error}"[:300]


class Session:
    def __init__(self, job: Record) -> None:
        self.seconds, self.clock_seconds = job["seconds"], job["clock_seconds"]
        self.setup_seconds = job["setup_seconds"]
        self.provided: dict[str, Any] = {}  # what the setup defines
        self.folder, self.recorder = Folder(job["modules"]), Recorder()
        self.figures = Figures(self.recorder.here) if job["draws"] else None
        self.errors: list[str] = []
        self.error: str | None = None  # that of the last attempt
        self.stuck: set[Statement] = set()
        self.finished: dict[str, Record] = {}  # runs of a script, which tasks often share
        self.prompts = 0
        self.statements: list[Statement] = []
        for cell, code in job["cells"]:
            try:
                self.statements += parse(cell, code)
            except UNPARSABLE as error:
                self.errors.append(describe(error, place_of(cell, getattr(error, "lineno", None))))

    def names(self) -> list[str]:
        """Those that the code uses, itself or in the files that it writes or imports."""
        statements, unread = list(self.statements), dict(self.folder.modules)
        more = list(files_written(statements))
        while True:
            for code in more:
                with suppress(*UNPARSABLE):
                    statements += parse("", code)
            names = set(names_used(statements))
            paths = tuple({f"{name.replace('.', '/')}/" for name in names})
            stems = {file: file.removesuffix(".py").removesuffix("/__init__") for file in unread}
            loaded = [f for f in unread if any(path.startswith(f"{stems[f]}/") for path in paths)]
            if not (more := [unread.pop(file) for file in loaded]):
                return sorted(names)

    def attempt(
        self, action: Callable[[], Any], place: str = "", seconds: float | None = None
    ) -> Any:
        """The action's result, or what it raised. A limit of 0 seconds is no limit."""
        seconds = self.seconds if seconds is None else seconds
        self.error, self.recorder.place = None, place
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)  # processor time
                signal.setitimer(signal.ITIMER_REAL, self.clock_seconds if seconds else 0)
                return action()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_REAL, 0)
        except BaseException as error:
            frames = reversed(list(walk_tb(error.__traceback__)))
            missing = self.folder.missing_in(error)
            cause = Stop(f"the file {missing} is missing") if missing else error
            self.error = describe(cause, students_line(frames, place))
            if len(self.errors) < MOST_ERRORS:
                self.errors.append(self.error)
            return error

    def input(self, prompt: object = "") -> str:
        self.prompts += 1
        if self.prompts % 20 == 0:
            raise Stop("nobody is there to answer input()")
        return ""

    def run_setup(self, run: Record, scope: dict[str, Any]) -> None:
        """Run the instructor's code. What it defines goes into scope, unless the student has."""
        if not (setup := run["setup"]):
            return
        defined = run["variables"] | {"__name__": "__main__", "__file__": scope["__file__"]}
        action = partial(run_code, setup["code"], setup["name"], defined)
        error = self.attempt(action, setup["name"], self.setup_seconds)
        if isinstance(error, BaseException):
            frames = walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == setup["name"]]
            place = place_of(setup["name"], lines[-1] if lines else getattr(error, "lineno", None))
            send(kind="setup", errors=[place + str(self.error).removeprefix(setup["name"])])
        self.take_figures()  # they are not the student's
        taken = self.students_part(scope)
        self.provided = {k: v for k, v in defined.items() if k not in taken and k[:2] != "__"}
        scope.update(self.provided)

    def students_part(self, scope: dict[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in scope.items() if self.provided.get(k, self) is not v}

    def load(self, name: str, run: Record) -> tuple[dict[str, Any], list[Record]]:
        """Run the file a statement at a time, so that one that fails costs only itself."""
        self.folder.reset(run)
        for key in [key for key, module in sys.modules.items() if is_students_module(module)]:
            del sys.modules[key]  # a helper may have read the last data set
        importlib.invalidate_caches()
        forget_logging()
        sys.modules[name] = module = types.ModuleType(name)
        scope, flags, steps = vars(module), 0, []
        scope.update(run["variables"], __file__=str(self.folder.path / "submission.py"))
        scope["get_ipython"] = partial(Shell, "shell")
        self.provided = dict(run["variables"])
        self.run_setup(run, scope)
        self.recorder.start_run()
        self.recorder.take_assigned(scope, [])
        for statement in self.statements:
            node = statement.node
            if statement in self.stuck or len(self.stuck) >= MOST_STUCK:
                continue
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                flags = __future__.annotations.compiler_flag
            # A slow import is the machine's doing.
            action = partial(self.execute, statement, scope, flags)
            outcome = self.attempt(
                action, statement.place, 0 if isinstance(node, IMPORTS) else None
            )
            if name == "__main__":
                step = self.attempt(
                    partial(self.step, statement, scope, self.error), statement.place
                )
                steps += [step] if isinstance(step, dict) else []
            if self.figures:
                ends_cell = statement.cell and statement.is_echoed
                self.attempt(self.figures.show if ends_cell else self.figures.note, statement.place)
            if is_timeout(outcome):
                self.stuck.add(statement)
                send(kind="alive")
            if isinstance(outcome, SystemExit) and name == "__main__":
                break
        if not self.figures and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")
        return scope, steps

    def execute(self, statement: Statement, scope: dict[str, Any], flags: int) -> None:
        node, file = statement.node, f"submission:{statement.cell}"
        # A string on its own is a comment.
        if isinstance(node, ast.Expr) and not isinstance(getattr(node.value, "value", 0), str):
            value = eval(compile(ast.Expression(node.value), file, "eval", flags), scope)
            if statement.is_echoed:
                self.recorder.display(value)
        else:
            exec(compile(ast.Module([node], []), file, "exec", flags), scope)

    def step(self, statement: Statement, scope: dict[str, Any], error: str | None) -> Record:
        step = statement.description | self.recorder.take_output() | {"error": error}
        return step | {"assigned": self.recorder.take_assigned(scope, statement.uses)}

    def take_figures(self) -> list[Record]:
        taken = self.attempt(self.figures.take, self.recorder.place) if self.figures else []
        return taken if isinstance(taken, list) else []

    def record(self, steps: list[Record], value: Any = None) -> Record:
        record = {"steps": steps, "value": value, "errors": self.errors}
        return record | {"opened": self.folder.is_data_opened(), "figures": self.take_figures()}

    def run_script(self, runs: list[Record]) -> None:
        opened = False
        for run in runs:
            if run["is_altered"] and not opened:
                return  # it would only do the same again
            if (key := repr(run)) not in self.finished:
                self.errors = []
                self.finished[key] = self.record(self.load("__main__", run)[1])
            send(kind="run", **self.finished[key])
            opened = opened or self.finished[key]["opened"]

    def run_function(self, name: str, runs: list[Record]) -> None:
        scope, _ = self.load("submission", runs[0])
        self.take_figures()  # the script has a run of its own
        own = self.students_part(scope)
        call = self.attempt(partial(calling.find, name, own, len(runs[0]["arguments"])))
        send(kind="loaded", errors=self.errors, found=callable(call))
        for run in runs if callable(call) else ():
            self.errors = []
            self.folder.supply(run)
            self.run_setup(run, scope)
            self.recorder.start_run()
            outcome = self.attempt(partial(call, run["arguments"]), name)
            value, attributes = (None, {}) if isinstance(outcome, BaseException) else outcome
            step: Record = {"place": name, "code": "", "uses": [], "literals": []}
            step |= {"assigned": attributes, "error": self.error} | self.recorder.take_output()
            send(kind="run", **self.record([step], value))
            if is_timeout(outcome):
                return

    def take_over(self) -> None:
        """Make this process look like the student's own computer."""
        sys.argv = ["submission.py"]
        sys.path.append(str(self.folder.path))
        sys.dont_write_bytecode = True
        self.folder.take_over_paths()
        importer = Importer(self.folder, self.recorder)
        if self.figures:
            importer.additions["matplotlib.figure"] = self.figures.add_to_figure
            importer.additions["matplotlib.pyplot"] = self.figures.add_to_pyplot
        importer.install()
        vars(builtins).update(print=self.recorder.print, display=self.recorder.display)
        vars(builtins).update(input=self.input)
        signal.signal(signal.SIGPROF, time_out)
        signal.signal(signal.SIGALRM, time_out)


def run_code(code: str, file: str, scope: dict[str, Any]) -> None:
    exec(compile(code, file, "exec"), scope)


def forget_logging() -> None:
    """The last run's handlers would write every line once more."""
    if logging := sys.modules.get("logging"):
        logging.root.setLevel(logging.WARNING)
        for logger in (logging.root, *logging.root.manager.loggerDict.values()):
            getattr(logger, "handlers", []).clear()


def is_timeout(outcome: object) -> bool:
    return isinstance(outcome, Stop) and outcome.args == ("timed out",)


def time_out(*_: object) -> None:
    raise Stop("timed out")


def main() -> None:
    job = json.load(sys.stdin)
    send(kind="ready")
    try:
        session = Session(job)
        send(kind="source", names=session.names(), errors=session.errors)
    except NoIPython:
        return send(kind="lacking")
    for name, text in job["fonts"].items():
        write(Path(os.environ["MPLCONFIGDIR"], name), text)
    session.take_over()
    for task in job["tasks"]:
        session.errors = []
        if task["function"]:
            session.run_function(task["function"], task["runs"])
        else:
            session.run_script(task["runs"])
        send(kind="done")
    time.sleep(5)  # until we are ended, so that our children can still be traced to us
