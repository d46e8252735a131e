"""What a run asks of an answer besides right numbers: its keys, and which failures are known."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.errors import InputError, suggestion
from ..base.spelling import is_slip_for
from ..reference.quantities import NUMBERS
from .case import Case
from .judging import CaseVerdict, Finding

ESTIMATES = "coefficients", "fitted", "residuals", "predicted"  # any one pins down the fit


def checks_estimates(verdict: CaseVerdict) -> bool:
    """A refusal, or estimates that are all undefined, show nothing of how a program fits."""
    judged = [key for key, finding in verdict.findings.items() if finding.digits is not None]
    return any(np.isfinite(verdict.given.get(key, [])).any() for key in judged if key in ESTIMATES)


@lru_cache
def intended_key(key: str) -> str | None:
    """The key of the report that this one was meant to be, if any."""
    return next((ours for ours in (*NUMBERS, "terms") if is_slip_for(key, ours)), None)


def misspelt_keys(keys: Iterable[str]) -> dict[str, str]:
    return {key: ours for key in keys if (ours := intended_key(key))}


def keys_left_out(verdict: CaseVerdict, answer: Any, required: Sequence[str]) -> list[str]:
    if not isinstance(answer, Mapping):
        return []
    declined = answer.get("skip") is True or isinstance(answer.get("error"), str)
    if declined or (verdict.case.order and verdict.status == "skipped"):
        return []
    return [key for key in required if key not in answer and has_value(verdict.case, key)]


def has_value(case: Case, key: str) -> bool:
    """Whether the case has this quantity, and double precision can settle it."""
    target = case.expected.targets.get(key) if key in case.expected.report else None
    return target is not None and bool(np.isfinite(target.allowance).any())


def with_key_faults(verdict: CaseVerdict, answer: Any, required: Sequence[str]) -> CaseVerdict:
    """The verdict, failed if the answer misspells a key or leaves out a required one."""
    misspelt = misspelt_keys(verdict.unknown_keys)
    faults = [f"the key {key[:40]!r} should be {ours!r}" for key, ours in misspelt.items()]
    faults += [
        f"{key} is required, but was left out" for key in keys_left_out(verdict, answer, required)
    ]
    if not faults:
        return verdict
    return replace(verdict, findings=verdict.findings | {"keys": Finding(None, "; ".join(faults))})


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


def known_failures(known: Any, suite: Collection[Case]) -> frozenset[str]:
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
