"""The assignment file. Later releases must keep opening it: add keys, and never change one."""

import math
import tomllib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError, suggestion
from ...base.spelling import squeezed
from ...marking.hypotheses import Hypothesis
from ...reference.quantities import OF_ONE_PREDICTOR, QUANTITIES

NUMBER = (int, float)
ONE_OR_MORE = (str, list)
# A task takes these from the top of the file unless it sets its own.
SHARED = {"formula": str, "data": str, "newdata": dict, "level": NUMBER, "digits": int}
SHARED |= {"vary_data": bool, "solution": str, "files": list, "weights": str}
SHARED |= {"coefficient": str, "null": NUMBER, "alternative": str, "reduced": str}
SHARED |= {"setup": ONE_OR_MORE, "subset": str, "given": dict}
TASK = SHARED | {"name": str, "function": str, "arguments": list, "points": dict, "by_hand": dict}
TOP = SHARED | {"format": int, "title": str, "task": list, "forbid": list, "seed": int}
TOP |= {"seconds": NUMBER, "megabytes": int}
RANGES = {"level": (0.5, 0.9999), "digits": (1, 12), "seed": (0, math.inf)}
RANGES |= {"seconds": (0.1, 3600), "megabytes": (256, 1_000_000)}
# The quantities that each key of a hypothesis can change.
OF_THE_SLOPE = [name for name in QUANTITIES if name.startswith("slope")]
AFFECTS = {"coefficient": {*OF_THE_SLOPE, *OF_ONE_PREDICTOR}, "null": {"slope_t", "slope_p"}}
AFFECTS |= {"alternative": {"slope_p"}, "reduced": {"f_statistic", "f_p_value"}}
USUAL_FORMULA = "y ~ x"
LISTS_OF_NAMES = "arguments", "forbid", "files", "setup"
KINDS = {str: "text", int: "a whole number", NUMBER: "a number", bool: "true or false"}
KINDS |= {list: "a list", dict: "a table", ONE_OR_MORE: "a name in quotes, or a list of them"}
SETUP_LANGUAGES = {".py": "Python", ".r": "R"}


@dataclass(frozen=True)
class Task:
    name: str
    points: dict[str, float]
    function: str | None = None  # None for a script
    arguments: tuple[str, ...] = ("x", "y")
    formula: str = USUAL_FORMULA
    data: Path | None = None
    newdata: dict[str, Any] | None = None
    level: float = 0.95
    digits: int | None = None
    vary_data: bool = True
    solution: Path | None = None
    files: tuple[Path, ...] = ()  # besides `data`, for students' code to read
    weights: str | None = None
    coefficient: str | None = None  # the one that "slope" means
    null: float = 0
    alternative: str = "two.sided"
    reduced: str | None = None
    setup: tuple[Path, ...] = ()  # run before a student's code; at most one .py and one .R
    subset: str | None = None
    given: dict[str, Any] | None = None  # fixed values for arguments
    by_hand: dict[str, float] = field(default_factory=dict)  # parts that a person marks

    @property
    def custom(self) -> list[str]:
        """The quantities that only the solution can work out."""
        return [name for name in self.points if name not in QUANTITIES]

    @property
    def hypothesis(self) -> Hypothesis:
        return Hypothesis(self.coefficient, self.null, self.alternative, self.reduced)

    @property
    def idle_keys(self) -> list[str]:
        """Keys that are set, and change nothing that is asked for."""
        changed = (key for key in AFFECTS if getattr(self, key) != getattr(Hypothesis, key))
        return [key for key in changed if AFFECTS[key].isdisjoint(self.points)]

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.data, *self.files, self.solution, *self.setup) if path]


@dataclass(frozen=True)
class Assignment:
    path: Path
    title: str
    tasks: tuple[Task, ...]
    forbid: tuple[str, ...] = ()
    seed: int = 0
    seconds: float = 10
    megabytes: int = 2048

    @property
    def files(self) -> list[Path]:
        """The assignment, and every file that it names."""
        named = (path for task in self.tasks for path in task.paths)
        return list(dict.fromkeys([self.path, *named]))


def read_assignment(path: Path) -> Assignment:
    try:
        top = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the assignment {path}: {error}") from None
    if top.pop("format", 1) != 1:
        raise InputError(f"{path} is not in format 1. It needs a later release of slr.")
    validate(top, TOP, str(path))
    entries = top.pop("task", [])
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path} has no tasks. Start each one with the line [[task]].")
    shared = {key: top.pop(key) for key in SHARED if key in top}
    tasks = tuple(named_apart([read_task(e, shared, i, path) for i, e in enumerate(entries, 1)]))
    used = {name for task in tasks for name in task.given or ()}
    require_used(shared.get("given", ()), used, str(path))
    forbid = tuple(top.pop("forbid", ()))
    return Assignment(path, title=top.pop("title", path.stem), tasks=tasks, forbid=forbid, **top)


def named_apart(tasks: list[Task]) -> Iterator[Task]:
    """A person's decisions go by the task's name, so a second "regress" becomes "regress (2)"."""
    taken: set[str] = set()
    for task in tasks:
        name, copy = task.name, 1
        while name in taken or (copy > 1 and any(name == other.name for other in tasks)):
            copy += 1
            name = f"{task.name} ({copy})"
        taken.add(name)
        yield replace(task, name=name)


def read_task(entry: dict[str, Any], shared: dict[str, Any], number: int, path: Path) -> Task:
    where = f"Task {number} of {path}"
    if "forbid" in entry:
        raise InputError(f"{where}: 'forbid' covers a whole submission. Put it above [[task]].")
    validate(entry, TASK, where)
    require_parts(entry.setdefault("points", {}), entry.get("by_hand", {}), where)
    own_values = entry.get("given", ())
    files = dict.fromkeys([*shared.get("files", ()), *entry.get("files", ())])
    # A task about another model need not have the coefficient that the rest are about.
    idle = {key for key, names in AFFECTS.items() if names.isdisjoint(entry["points"])}
    entry = {key: value for key, value in shared.items() if key not in idle} | entry
    for name in entry["points"]:
        if name not in QUANTITIES:
            require_custom(name, entry, where)
    if "arguments" in entry:
        entry["arguments"] = tuple(entry["arguments"])
    for key in entry.keys() & {"data", "solution"}:
        entry[key] = path.parent / entry[key]
    entry["files"] = tuple(path.parent / name for name in files)
    entry["setup"] = setup_files(entry.get("setup", []), path.parent, where)
    entry["subset"] = entry.get("subset") or None  # "" lifts the one at the top
    arguments = entry.get("arguments", Task.arguments) if "function" in entry else ()
    require_used(own_values, arguments, where)
    entry["given"] = given_values(entry.get("given", {}), arguments, where) or None
    entry.setdefault("name", entry.get("function", f"Task {number}"))
    return Task(**entry)


def require_parts(points: dict[str, Any], by_hand: dict[str, Any], where: str) -> None:
    if not (points or by_hand):
        raise InputError(f"{where} asks for nothing. Add, say, points = {{ slope = 1 }}.")
    for name in by_hand:
        if name in points:
            raise InputError(f"{where}: {name!r} is in both 'points' and 'by_hand'. Rename one.")
        if not name or name != name.strip():
            raise InputError(f"{where}: the part {name!r} needs a name, with no space around it.")
    for name, worth in (points | by_hand).items():
        if type(worth) not in NUMBER or not 0 <= worth < math.inf:
            raise InputError(f"{where}: the points for {name!r} must be a number, 0 or more.")


def setup_files(names: str | list[str], folder: Path, where: str) -> tuple[Path, ...]:
    by_language: dict[str, Path] = {}
    for name in [names] if isinstance(names, str) else names:
        language = SETUP_LANGUAGES.get(Path(name).suffix.lower())
        if language is None:
            raise InputError(f"{where}: 'setup' must name a .py or an .R file, not {name!r}.")
        if language in by_language:
            raise InputError(
                f"{where}: 'setup' takes one file for each language, but "
                f"{by_language[language].name} and {name} are both {language}."
            )
        by_language[language] = folder / name
    return tuple(by_language.values())


def require_used(given: Iterable[str], arguments: Collection[str], where: str) -> None:
    for name in given:
        if name not in arguments:
            raise InputError(f"{where}: {name!r} is given, but is in no function's 'arguments'.")


def given_values(given: dict[str, Any], arguments: Collection[str], where: str) -> dict[str, Any]:
    """Those that the function takes, in a form that Python and R can both be handed."""
    values = {}
    for name in (name for name in given if name in arguments):
        cells = np.array(given[name], object)
        kinds = {type(cell) for cell in cells.flat}
        is_numbers = kinds <= {int, float} and all(map(math.isfinite, cells.flat))
        if not cells.size or cells.ndim > 2 or not (is_numbers or kinds in ({str}, {bool})):
            raise InputError(
                f"{where}: the given {name!r} must be a finite number, text, true or false, a list "
                "of one of these, or a list of such lists of one length."
            )
        # In an array of integers, theta[0] -= 0.1 would silently be cut to a whole number.
        values[name] = cells.astype(float).tolist() if is_numbers and cells.ndim else given[name]
    return values


def require_custom(name: str, entry: dict[str, Any], where: str) -> None:
    if "solution" not in entry:
        raise InputError(
            f"{where}: unknown quantity {name!r}. {suggestion(name, QUANTITIES)} For a quantity "
            'of your own, add a line such as solution = "key.py".'
        )
    # Letter case and separators do not tell a student's names apart, so they cannot tell these.
    others = {squeezed(other): other for other in [*entry["points"], *QUANTITIES] if other != name}
    if squeezed(name) in others:
        raise InputError(
            f"{where}: {name!r} is too like {others[squeezed(name)]!r}. Did you mean "
            f"{others[squeezed(name)]!r}? If it is another quantity, give it another name."
        )
    if not squeezed(name):
        raise InputError(f"{where}: the quantity {name!r} needs a name that code can use.")


def validate(table: dict[str, Any], kinds: dict[str, Any], where: str) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"{where}: unknown key {key!r}. {suggestion(key, kinds)}")
        if not isinstance(value, kinds[key]) or isinstance(value, bool) != (kinds[key] is bool):
            raise InputError(f"{where}: {key!r} must be {KINDS[kinds[key]]}, not {value!r}.")
        if key in RANGES and not RANGES[key][0] <= value <= RANGES[key][1]:
            low, high = RANGES[key]
            raise InputError(f"{where}: {key!r} must be from {low} to {high}, not {value}.")
        if key in LISTS_OF_NAMES and not all(isinstance(v, str) and v for v in value):
            raise InputError(f"{where}: {key!r} must be a list of names in quotes.")
