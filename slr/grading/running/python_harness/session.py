"""The grader's requests, and the time limits.

Requests come on file descriptor 4, with code and data but never answers, and records go out on 3.
Each is one line of JSON.
"""

import __future__

import ast
import builtins
import importlib
import json
import os
import shutil
import signal
import sys
import types
from collections.abc import Callable
from functools import partial
from pathlib import Path
from traceback import walk_tb
from typing import Any

from . import calling
from .figures import Figures
from .folder import Folder
from .libraries import Importer, Shell
from .recording import Recorder, students_line
from .statements import IMPORTS, UNPARSABLE, NoIPython, Statement, names_used, parse, place_of
from .values import is_students_module

MOST_STUCK = 3  # endless loops at the top level, before we stop trying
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
        self.job, self.folder, self.recorder = job, Folder(job["modules"]), Recorder()
        self.figures = Figures(self.recorder.here) if job["draws"] else None
        self.statements: list[Statement] = []
        self.stuck: set[Statement] = set()
        self.scope: Record = {}
        self.provided: Record = {}  # what is in it that the student did not define
        self.call: Any = None
        self.prompts = 0

    def read_code(self) -> Record:
        errors = []
        try:
            for cell, code in self.job["cells"]:
                try:
                    self.statements += parse(cell, code)
                except UNPARSABLE as error:
                    errors.append(describe(error, place_of(cell, getattr(error, "lineno", None))))
            names = list(names_used(self.statements))
        except NoIPython:
            return {"steps": [], "lacking": True}
        self.take_over()
        return {"steps": [], "names": names, "syntax_errors": errors}

    def run_script(self, run: Record) -> Record:
        return self.record(self.load("__main__", run))

    def load_function(self, run: Record) -> Record:
        self.load("submission", run)
        own, count = self.students_part(), len(run["arguments"])
        self.call = self.attempt(partial(calling.find, run["function"], own, count))
        return self.record([]) | {"found": callable(self.call)}

    def call_function(self, run: Record) -> Record:
        self.supply(run)
        outcome = self.attempt(partial(self.call, run["arguments"]), run["function"])
        value, attributes = (None, {}) if isinstance(outcome, BaseException) else outcome
        return self.record([], place=run["function"], assigned=attributes) | {"value": value}

    def record(self, steps: list[Record], **last: Any) -> Record:
        """A last step holds whatever no statement has taken."""
        figures = self.take_figures()
        steps.append(last | self.recorder.take_output())
        return {"steps": steps, "opened": self.folder.is_data_opened(), "figures": figures}

    def attempt(self, action: Callable[[], Any], place: str = "", limit: str = "seconds") -> Any:
        """The action's result, or what it raised. `limit` is a key of the job, or empty."""
        self.recorder.place = place
        try:
            try:
                if limit:
                    signal.setitimer(signal.ITIMER_PROF, self.job[limit])  # processor time
                    signal.setitimer(signal.ITIMER_REAL, self.job["clock_seconds"])
                return action()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                signal.setitimer(signal.ITIMER_REAL, 0)
        except BaseException as error:
            frames = reversed(list(walk_tb(error.__traceback__)))
            missing = self.folder.missing_in(error)
            cause = Stop(f"the file {missing} is missing") if missing else error
            self.recorder.errors.append(describe(cause, students_line(frames, place)))
            return error

    def input(self, prompt: object = "") -> str:
        self.prompts += 1
        if self.prompts % 20 == 0:
            raise Stop("nobody is there to answer input()")
        return ""

    def supply(self, run: Record) -> None:
        """Put a data set in place, and record from here on."""
        self.folder.supply(run)
        if run["setup"]:
            self.run_setup(run["setup"]["name"], run["setup"]["code"], run["variables"])
        self.recorder.start_run()

    def run_setup(self, name: str, code: str, variables: Record) -> None:
        """Run the instructor's code. What it defines goes into scope, unless the student has."""
        defined = variables | {"__name__": "__main__", "__file__": self.scope["__file__"]}
        action = partial(run_code, code, name, defined)
        if isinstance(error := self.attempt(action, name, "setup_seconds"), BaseException):
            frames = walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == name]
            place = place_of(name, lines[-1] if lines else getattr(error, "lineno", None))
            send(setup_errors=[place + self.recorder.errors[-1].removeprefix(name)])
        self.take_figures()  # they are not the student's
        taken = self.students_part()
        self.provided = {k: v for k, v in defined.items() if k not in taken and k[:2] != "__"}
        self.scope.update(self.provided)

    def students_part(self) -> Record:
        return {k: v for k, v in self.scope.items() if self.provided.get(k, self) is not v}

    def start_afresh(self, name: str, run: Record) -> None:
        self.folder.reset()
        for key in [key for key, module in sys.modules.items() if is_students_module(module)]:
            del sys.modules[key]  # a helper may have read the last data set
        importlib.invalidate_caches()
        forget_logging()
        sys.modules[name] = module = types.ModuleType(name)
        self.scope, self.provided = vars(module), dict(run["variables"])
        self.scope.update(self.provided, __file__=str(self.folder.path / "submission.py"))
        self.scope["get_ipython"] = partial(Shell, "shell")
        self.supply(run)
        self.recorder.take_assigned(self.scope)

    def load(self, name: str, run: Record) -> list[Record]:
        """Run the file a statement at a time, so that one that fails costs only itself."""
        self.start_afresh(name, run)
        flags, steps = 0, []
        for statement in self.statements:
            node, place = statement.node, statement.place
            if statement in self.stuck or len(self.stuck) >= MOST_STUCK:
                continue
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                flags = __future__.annotations.compiler_flag
            # A slow import is the machine's doing.
            limit = "" if isinstance(node, IMPORTS) else "seconds"
            outcome = self.attempt(partial(self.execute, statement, flags), place, limit)
            if name == "__main__":
                step = self.attempt(partial(self.step, statement), place)
                steps += [step] if isinstance(step, dict) else []
            if self.figures:
                ends_cell = statement.cell and statement.is_echoed
                self.attempt(self.figures.show if ends_cell else self.figures.note, place)
            if isinstance(outcome, Stop) and outcome.args == ("timed out",):
                self.stuck.add(statement)
                send()  # a sign of life
            if isinstance(outcome, SystemExit) and name == "__main__":
                break
        if not self.figures and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")
        return steps

    def execute(self, statement: Statement, flags: int) -> None:
        node, file = statement.node, f"submission:{statement.cell}"
        # A string on its own is a comment.
        if isinstance(node, ast.Expr) and not isinstance(getattr(node.value, "value", 0), str):
            value = eval(compile(ast.Expression(node.value), file, "eval", flags), self.scope)
            if statement.is_echoed:
                self.recorder.display(value)
        else:
            exec(compile(ast.Module([node], []), file, "exec", flags), self.scope)

    def step(self, statement: Statement) -> Record:
        step = {"place": statement.place, "code": statement.code} | self.recorder.take_output()
        return step | {"assigned": self.recorder.take_assigned(self.scope, statement.names)}

    def take_figures(self) -> list[Record]:
        taken = self.attempt(self.figures.take, self.recorder.place) if self.figures else []
        return taken if isinstance(taken, list) else []

    def take_over(self) -> None:
        """Make this process look like the student's own computer."""
        sys.argv = ["submission.py"]
        sys.path.append(str(self.folder.path))
        sys.dont_write_bytecode = True
        for fonts in Path(__file__).parent.glob("fontlist*json"):  # slow for matplotlib to make
            shutil.copy(fonts, os.environ["MPLCONFIGDIR"])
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


def time_out(*_: object) -> None:
    raise Stop("timed out")


def main() -> None:
    send()  # a greeting
    with open(4, "rb") as requests:
        session = Session(json.loads(next(requests)))
        send(**session.read_code())
        for run in map(json.loads, requests):
            send(**getattr(session, run["action"])(run))
