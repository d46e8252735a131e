"""Testing another library against the oracle: on the whole case suite, or on one's own data."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base.arguments import require, require_level, require_number
from ..base.errors import InputError, suggestion
from ..base.progress import progress
from ..display.r_format import printable
from ..reference.comparison import ALL_DIGITS
from ..reference.quantities import LABELS, NUMBERS, PER_COEFFICIENT, PER_NEW_ROW
from .case import Case
from .catalogue import built_in
from .judging import judge
from .nist import nist_cases
from .programs import Replies, ask_function, ask_program
from .scorecard import Scorecard

TIMEOUT = 10.0  # seconds for one case
LONGEST_TIMEOUT = 86_400

Program = Callable[[dict[str, Any]], Any] | Sequence[str]


def whole_suite(nist: Any) -> list[Case]:
    return [*built_in(), *([] if nist is None else nist_cases(nist))]


def select(cases: list[Case], only: str | Sequence[str]) -> list[Case]:
    wanted = [only] if isinstance(only, str) else list(only)
    known = dict.fromkeys([*(case.group for case in cases), *(case.id for case in cases)])
    for name in wanted:
        require(
            name in known, f"There is no group or case {name!r}. {suggestion(str(name), known)}"
        )
    return [case for case in cases if not wanted or case.group in wanted or case.id in wanted]


def required_keys(keys: str | Iterable[str] | None) -> list[str]:
    keys = [keys] if isinstance(keys, str) else [] if keys is None else keys
    require(isinstance(keys, Iterable), "require must be a key of the report, or a list of them.")
    names = list(dict.fromkeys(map(str, keys)))
    for key in names:
        require(key in NUMBERS, f"There is no key {key!r} to require. {suggestion(key, NUMBERS)}")
    return names


def read_known(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read known failures from {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    names = [line.partition("#")[0].strip() for line in text.splitlines()]
    return [name for name in names if name]


def known_failures(known: Any, suite: list[Case]) -> frozenset[str]:
    """The ids in a file or an iterable. Each must be in the suite, though not in this run."""
    ids, groups = [case.id for case in suite], {case.group for case in suite}
    if isinstance(known, str | os.PathLike):
        require(known not in ids, f"known takes a file's path, or a list such as [{known!r}].")
        names, source = read_known(Path(known)), f"{known} lists"
    else:
        require(isinstance(known, Iterable | None), "known must be a path, or a list of cases.")
        names, source = [] if known is None else list(map(str, known)), "known lists"
    if "nist" not in groups:  # one file serves runs with and without NIST's folder
        names = [name for name in names if not name.startswith("nist-")]
    for name in names:
        require(name not in groups, f"{source} the group {name!r}. List its cases, one a line.")
        if name not in ids:
            shown = name[:80]
            raise InputError(f"{source} {shown!r}, which is not a case. {suggestion(shown, ids)}")
    return frozenset(names)


def ask(program: Program, cases: list[Case], timeout: float) -> Replies:
    require_number(timeout, "timeout", least=0.001)
    require(timeout <= LONGEST_TIMEOUT, f"The timeout can be at most {LONGEST_TIMEOUT:,} seconds.")
    if callable(program):
        return ask_function(program, cases, timeout)
    require(
        isinstance(program, list | tuple) and program,
        'conform needs a function, or a command as a list such as ["node", "fit.js"].',
    )
    return ask_program([str(word) for word in program], cases, timeout)


def conform(
    program: Program,
    only: str | Sequence[str] = (),
    nist: Any = None,
    timeout: float = TIMEOUT,
    require: str | Iterable[str] | None = None,
    known: str | os.PathLike[str] | Iterable[str] | None = None,
) -> Scorecard:
    """Run the case suite on a function from request to answer, or on a command given as a list.

    `only` names groups or cases, and `nist` is a folder of NIST's .dat files to add. `require`
    names keys that every answer must have. `known` is a file or a list of cases that may fail.
    The result prints as a table of correct digits, and is true if the run passed.

    >>> import numpy as np
    >>> def mine(request):
    ...     return {"coefficients": np.linalg.lstsq(request["x"], request["y"], rcond=None)[0]}
    >>> conform(mine, only="factors").counts
    {'passed': 12, 'failed': 0, 'skipped': 0}
    """
    suite = whole_suite(nist)
    cases = select(suite, only)
    required, excused = required_keys(require), known_failures(known, suite)
    answers = ask(program, cases, timeout)
    verdicts = {}
    with progress("Cases", len(cases)) as advance:
        for case, answer in answers:
            verdicts[case] = judge(case, answer, required=required)
            advance(1)
    return Scorecard(tuple(verdicts[case] for case in cases), excused)


def assert_matches(
    results: Mapping[str, Any],
    formula: str,
    data: Any,
    digits: float | None = 10,
    weights: Any = None,
    newdata: Any = None,
    level: float = 0.95,
    cluster: Any = None,
) -> None:
    """Assert that results, under any of the report's keys, agree with the oracle's to `digits`.

    With `digits=None`, each value is held to what the conditioning of these data allows.

    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> assert_matches({"coefficients": [2.2, 0.6001]}, "y ~ x", data)
    Traceback (most recent call last):
    AssertionError: y ~ x does not match the oracle:
      coefficients[x] is 0.6001, but should be 0.6: 3.7 correct digits, where 10.0 are needed
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    require(isinstance(results, Mapping), "The results must be a dict with keys of the report.")
    require_level(level)
    if digits is not None:
        require_number(digits, "digits", least=1)
        require(digits <= ALL_DIGITS, f"A float has only {ALL_DIGITS:g} digits, not {digits}.")
    case = Case("", "", "", formula, data, newdata, weights, level, cluster)
    answer = dict(results)
    for key, value in results.items():
        known = (*NUMBERS, *LABELS)
        require(key in known, f"The report has no key {key!r}. {suggestion(str(key), known)}")
        require(newdata is not None or key not in PER_NEW_ROW, f"To check {key}, give newdata.")
        require(
            cluster is not None or key != "cluster_std_errors", f"To check {key}, give cluster."
        )
        if key in PER_COEFFICIENT and isinstance(value, Mapping):
            names = case.fit.names
            for name in value:
                require(name in names, f"There is no term {name!r}. {suggestion(str(name), names)}")
            answer[key] = [value.get(name) for name in names]
    verdict = judge(case, answer, digits)
    require(verdict.given or verdict.faults, "The results hold no numbers to check.")
    if verdict.faults:
        lines = [f"{formula} does not match the oracle:", *verdict.faults]
        raise AssertionError("\n  ".join(map(printable, lines)))
