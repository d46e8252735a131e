"""The result of a conformance run, as text and as JSON."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..base.errors import suggestion
from ..display.r_format import lay_out_table, printable
from ..display.tables import Printed
from ..reference.quantities import ESTIMATES, NUMBERS
from .case import Case
from .catalogue import VERSION
from .causes import likely_causes
from .judging import CaseVerdict, intended_key

STATUSES = "passed", "failed", "skipped"
MOST_SHOWN = 8


def checks_estimates(verdict: CaseVerdict) -> bool:
    """A refusal, or estimates that are all undefined, show nothing of how a program fits."""
    judged = [key for key, finding in verdict.findings.items() if finding.digits is not None]
    return any(np.isfinite(verdict.given.get(key, [])).any() for key in judged if key in ESTIMATES)


def first_faults(failures: list[CaseVerdict]) -> list[str]:
    lines = [f"{v.case.id}: {v.faults[0]}" for v in failures[:MOST_SHOWN]]
    if len(failures) > MOST_SHOWN:
        lines.append(f"and {len(failures) - MOST_SHOWN} more cases")
    return lines


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard(Printed):
    """True if estimates were checked, no key was misspelt, and only known cases failed."""

    verdicts: tuple[CaseVerdict, ...]
    known: frozenset[str] = frozenset()

    @property
    def estimates_checked(self) -> bool:
        return any(map(checks_estimates, self.verdicts))

    @property
    def passed(self) -> bool:
        return self.estimates_checked and not self.misspelt_keys and not self.new_failures

    def __bool__(self) -> bool:
        return self.passed

    @property
    def counts(self) -> dict[str, int]:
        return {status: sum(v.status == status for v in self.verdicts) for status in STATUSES}

    @property
    def failures(self) -> list[CaseVerdict]:
        """Smallest case first."""
        return sorted((v for v in self.verdicts if v.faults), key=lambda v: v.case.size)

    @property
    def new_failures(self) -> list[CaseVerdict]:
        return [v for v in self.failures if v.case.id not in self.known]

    @property
    def known_failures(self) -> list[CaseVerdict]:
        return [v for v in self.failures if v.case.id in self.known]

    @property
    def known_but_passed(self) -> list[str]:
        return [
            v.case.id for v in self.verdicts if v.case.id in self.known and v.status == "passed"
        ]

    @property
    def smallest_failure(self) -> Case | None:
        """Of those that are not known."""
        return self.new_failures[0].case if self.new_failures else None

    @property
    def replay(self) -> dict[str, Any] | None:
        """The request of the smallest failing case."""
        return json.loads(self.smallest_failure.request) if self.smallest_failure else None

    @cached_property
    def causes(self) -> dict[str, str]:
        return likely_causes(self.verdicts)

    @property
    def conventions(self) -> dict[str, int]:
        """Each legitimate difference from R, and the number of cases that showed it."""
        return dict(Counter(c for v in self.verdicts for c in sorted(v.conventions)))

    @property
    def unknown_keys(self) -> list[str]:
        return list(dict.fromkeys(key for v in self.verdicts for key in v.unknown_keys))

    @property
    def misspelt_keys(self) -> dict[str, str]:
        """Each with the right key. Listing a case as known does not excuse these."""
        return {key: ours for key in self.unknown_keys if (ours := intended_key(key))}

    @property
    def groups(self) -> dict[str, "Scorecard"]:
        names = dict.fromkeys(v.case.group for v in self.verdicts)
        return {g: Scorecard(tuple(v for v in self.verdicts if v.case.group == g)) for g in names}

    @property
    def digits(self) -> dict[str, float]:
        """The fewest correct digits in any value of each quantity, rounded down."""
        found: dict[str, float] = {}
        for verdict in self.verdicts:
            for key, finding in verdict.findings.items():
                if finding.digits is not None:
                    found[key] = min(found.get(key, math.inf), math.floor(10 * finding.digits) / 10)
        return {key: found[key] for key in NUMBERS if key in found}

    def to_dict(self) -> dict[str, Any]:
        return {
            "suite_version": VERSION,
            "passed": self.passed,
            "counts": self.counts,
            "groups": {
                g: {**card.counts, "digits": card.digits} for g, card in self.groups.items()
            },
            "causes": self.causes,
            "conventions": self.conventions,
            "unknown_keys": self.unknown_keys,
            "misspelt_keys": self.misspelt_keys,
            "estimates_checked": self.estimates_checked,
            "known_failures": [v.case.id for v in self.known_failures],
            "known_but_passed": self.known_but_passed,
            "smallest_failure": self.smallest_failure and self.smallest_failure.id,
            "cases": [
                {"id": v.case.id, "status": v.status, "faults": v.faults} for v in self.verdicts
            ],
        }

    def column(self, keys: list[str]) -> list[str]:
        digits = self.digits
        marks = {key: "*" if any(v.wrong(key) for v in self.verdicts) else " " for key in keys}
        cells = [f"{digits[key]:.1f}{marks[key]}" if key in digits else "- " for key in keys]
        return [*cells, *(f"{count} " for count in self.counts.values())]

    def last_line(self) -> str:
        tally = {status: f"{count} {status}" for status, count in self.counts.items()}
        if self.known_failures:
            tally["failed"] += f" ({len(self.known_failures)} known)"
        line = f"{'PASS' if self else 'FAIL'}: {', '.join(tally.values())}."
        if self.misspelt_keys:
            line += " A key is misspelt."
        if not self.digits:
            line += " Nothing was answered."
        elif not self.estimates_checked:
            line += (
                f" No estimates or predictions were checked: give one of {', '.join(ESTIMATES)}."
            )
        return line

    def __str__(self) -> str:
        keys, misspelt = list(self.digits), self.misspelt_keys
        foreign = [key for key in self.unknown_keys if key not in misspelt]
        columns = [(f"{group} ", card.column(keys)) for group, card in self.groups.items()]
        table = lay_out_table([*keys, *(f"cases {status}" for status in STATUSES)], columns)
        parts = [f"Fewest correct digits (* marks a fault), suite version {VERSION}\n\n{table}"]
        sections = {
            "Conventions, which are not faults": [
                f"{convention} ({count} of the cases)"
                for convention, count in self.conventions.items()
            ],
            "Not checked, because the report has no such key": [
                f"{key[:40]}. {suggestion(key[:40], NUMBERS)}" for key in foreign[:MOST_SHOWN]
            ],
            "Misspelt keys": [
                f"{key[:40]}. Did you mean {ours!r}?" for key, ours in misspelt.items()
            ],
            "Known failures, which do not fail the run": first_faults(self.known_failures),
            "Listed as known, but passed, so take them off the list": self.known_but_passed,
            "Faults, smallest case first": first_faults(self.new_failures),
            "Likely cause": list(self.causes.values()),
        }
        for title, lines in sections.items():
            if lines:
                parts.append("\n  ".join([f"{title}:", *map(printable, lines)]))
        return "\n\n".join([*parts, self.last_line()])
