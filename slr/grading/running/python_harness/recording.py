"""What one statement shows, fits and assigns.

Objects are taken as values before they are turned into text, so that no digits are lost and no
print-out has to be parsed. The text that remains is what the student composed.
"""

import io
import sys
from builtins import print as real_print
from collections.abc import Callable, Collection, Iterable
from traceback import walk_stack
from types import FrameType
from typing import Any

from .folder import WORK
from .models import is_bare_fit
from .statements import place_of
from .values import MOST_ITEMS, MOST_NUMBERS, MOST_TEXT, plain, size_of

MOST_SHOWN = 200  # values by one statement; the last ones are kept
MOST_MODELS = 20  # by one statement; the first ones are kept
PLACE_COST = 20  # what a piece of output counts for, in characters, besides its text
MESSENGERS = (__package__, "logging", "loguru")
RUN_NUMBERS = 250_000  # after so many in one run, only small objects are recorded


def students_line(frames: Iterable[tuple[FrameType, int]], otherwise: str) -> str:
    """The place of the first of these frames that is in the student's file."""
    for frame, line in frames:
        if (file := frame.f_code.co_filename).startswith("submission:"):
            return place_of(file.removeprefix("submission:"), line)
    return otherwise


def is_student_writing() -> bool:
    """Directly or through a logger, and not a package with its warnings and progress bars."""
    for frame, _ in walk_stack(sys._getframe()):
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in MESSENGERS:
            file = frame.f_code.co_filename
            return file.startswith("submission:") or f"/{WORK}/" in file
    return False


class Stream(io.StringIO):
    """Hands on what is written."""

    def __init__(self, receive: Callable[[str], object]) -> None:
        super().__init__()
        self.receive = receive

    def write(self, text: str) -> int:
        self.receive(text)
        return len(text)

    def close(self) -> None:
        """The next statement needs it too."""

    def reconfigure(self, **_: object) -> None:
        """Scripts written on Windows ask for UTF-8, which this is."""


class Recorder:
    def __init__(self) -> None:
        self.stdout = Stream(self.write)
        self.stderr = Stream(lambda text: self.write(text) if is_student_writing() else None)
        self.place = ""  # of the statement that is running
        self.output: list[dict[str, Any]] = []
        self.models: list[dict[str, Any]] = []
        self.errors: list[str] = []
        self.added = 0  # since the output was last trimmed
        self.print_outs: dict[str, Any] = {}  # the objects that lately turned into text
        self.start_run()

    def start_run(self) -> None:
        sys.stdout, sys.stderr = self.stdout, self.stderr
        self.take_output()
        self.spent = 0
        self.objects: dict[str, Any] = {}  # each global, when it was last looked at
        self.values: dict[str, Any] = {}

    def plain(self, thing: Any) -> Any:
        return plain(thing, MOST_NUMBERS if self.spent < RUN_NUMBERS else MOST_ITEMS)

    def here(self) -> str:
        return students_line(walk_stack(sys._getframe()), self.place)

    def add(self, value: Any) -> None:
        place, last = self.here(), self.output[-1] if self.output else {}
        if isinstance(value, str) and last.get("place") == place and isinstance(last["value"], str):
            last["value"] += value
        else:
            self.output.append({"place": place, "value": value})
        self.added += PLACE_COST + (len(value) if isinstance(value, str) else 0)
        if self.added > MOST_TEXT:
            self.output, self.added = end_of(self.output), 0

    def show(self, value: Any) -> None:
        if (value := without_bare_fits(value)) is not None:
            self.spent += size_of(value)
            self.add(value)

    def write(self, text: str) -> None:
        """A print-out in the text, as in f"Results: {fit.summary()}", is its object again."""
        inside = [each for each in self.print_outs if each in text] if "\n" in text else []
        if inside:
            before, print_out, after = text.partition(max(inside, key=len))
            self.write(before)
            self.show(self.plain(self.print_outs[print_out]))
            self.write(after)
        elif text:
            self.add(text)

    def print(self, *things: Any, **options: Any) -> None:
        file = options.get("file") or sys.stdout
        if not (file is self.stdout or (file is self.stderr and is_student_writing())):
            return real_print(*things, **options)
        things = tuple(map(content_of, things))
        has_label = not things or any(isinstance(t, str) or composes_text(t) for t in things)
        separator, end = options.get("sep"), options.get("end")
        for i, thing in enumerate(things):
            if i and has_label:
                self.write(" " if separator is None else separator)
            if isinstance(thing, str) or composes_text(thing):
                self.write(str(thing))
            elif isinstance(value := self.plain(thing), float) and has_label:
                self.write(repr(value).removesuffix(".0"))  # part of the student's sentence
            else:
                self.show(value)
        if has_label:
            self.write("\n" if end is None else end)

    def display(self, *things: Any, **_: Any) -> None:
        for thing in things:
            if thing is not None:
                self.print(thing)

    def note_print_out(self, text: str, thing: Any) -> None:
        self.print_outs[text] = thing
        if len(self.print_outs) > MOST_ITEMS:
            del self.print_outs[next(iter(self.print_outs))]

    def note_model(self, fit: Any, about: dict[str, Any]) -> None:
        if len(self.models) < MOST_MODELS and is_bare_fit(model := plain(fit)):
            self.models.append(model | about | {"place": self.here()})

    def take_output(self) -> dict[str, Any]:
        taken = {"output": end_of(self.output), "models": self.models, "errors": self.errors}
        self.output, self.models, self.errors, self.added = [], [], [], 0
        return taken

    def take_assigned(self, scope: dict[str, Any], uses: Collection[str] = ()) -> dict[str, Any]:
        """The globals that are new, and those used that have changed, as by model.fit(X, y)."""
        assigned = {}
        for name, thing in list(scope.items()):
            is_new = name not in self.objects or self.objects[name] is not thing
            if name.startswith("_") or isinstance(thing, type(sys)) or not (is_new or name in uses):
                continue
            value = self.plain(thing)
            if is_new or not is_same(value, self.values[name]):
                self.objects[name], self.values[name] = thing, value
                self.spent += size_of(value)
                assigned[name] = value
        return assigned


def content_of(thing: Any) -> Any:
    """What is in IPython's Markdown and its kind, or in a styled table."""
    is_wrapped = type(thing).__module__.startswith(("IPython.", "pandas.io.formats"))
    return getattr(thing, "data", None) if is_wrapped else thing


def is_same(one: Any, other: Any) -> bool:
    return bool(one == other) or repr(one) == repr(other)  # NaN does not equal itself


def composes_text(thing: Any) -> bool:
    """Whether the student wrote its __str__ or __repr__."""
    kind = type(thing)
    code = getattr(kind.__str__, "__code__", None) or getattr(kind.__repr__, "__code__", None)
    return code is not None and code.co_filename.startswith("submission:")


def end_of(output: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """As much as there is room for. The answers are at the end."""
    kept, values, room = [], 0, MOST_TEXT
    for piece in reversed(output):
        if not isinstance(piece["value"], str):
            if (values := values + 1) <= MOST_SHOWN:
                kept.append(piece)
        elif room > 0:
            kept.append(piece | {"value": piece["value"][-room:]})
            room -= len(piece["value"]) + PLACE_COST
    return kept[::-1]


def without_bare_fits(value: Any) -> Any:
    """Python prints a fit as its class's name, with none of its numbers."""
    if isinstance(value, list):
        return list(map(without_bare_fits, value))
    if isinstance(value, dict) and value["type"] == "named":
        return value | {"values": without_bare_fits(value["values"])}
    return None if is_bare_fit(value) else value
