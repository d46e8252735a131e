"""One problem: what a program is told, and what it should answer.

A program may fairly answer a slightly different problem: the data as floats, or the model with
another column dropped. Each of those is a case too, made by `varied`.
"""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arithmetic import Array
from ..formula.design import same
from ..linear.lm import Fit
from ..reference.oracle import exact_fit, exactly
from ..reference.quantities import PER_NEW_ROW
from ..reference.report import report
from . import degenerate
from .arma import Series
from .readings import Arrays, arrays_of, other_readings, refit, zeroed
from .tolerances import Sensitivity, Target, linear_targets, numbers_of, target_for


@dataclass(frozen=True, eq=False)
class Case:
    group: str
    name: str
    source: str  # where the data came from
    formula: str
    data: Any
    newdata: Any = None
    weights: Any = None
    level: float = 0.95
    cluster: Any = None
    order: list[int] | None = None  # (p, d, q), for ARMA errors
    stored: dict[str, Any] | None = None  # answers that the oracle cannot give
    variation: tuple[Fit, Arrays] | None = None  # another case's model, and this one's numbers

    @property
    def id(self) -> str:
        return f"{self.group}-{self.name}"

    @cached_property
    @exactly()
    def fit(self) -> Fit:
        if self.variation:
            return refit(*self.variation)
        return exact_fit(self.formula, self.data, self.weights)

    @cached_property
    @exactly()
    def arrays(self) -> Arrays:
        return arrays_of(self.fit.design, self.newdata)

    def varied(self, arrays: Arrays) -> "Case":
        return replace(self, variation=(self.fit, arrays))

    @cached_property
    @exactly()
    def report(self) -> dict[str, Any]:
        return self.stored or report(self.fit, self.newdata, self.level, self.cluster)

    @cached_property
    def numbers(self) -> dict[str, Array]:
        return numbers_of(self.report)

    @cached_property
    @exactly()
    def sizes(self) -> Sensitivity:
        return Sensitivity(self.fit)

    @cached_property
    def series(self) -> Series:
        assert self.order
        return Series(self.report, self.data, self.newdata, self.order, self.level)

    @cached_property
    @exactly()
    def targets(self) -> dict[str, Target]:
        if self.order:
            return self.series.targets()
        found = linear_targets(self.fit, self.sizes, self.numbers, self.arrays["new_x"], self.level)
        return degenerate.strictly(found, self.fit) if self.group == degenerate.GROUP else found

    @cached_property
    def least_squares(self) -> "Case":
        return replace(self, order=None, stored=None)

    @cached_property
    @exactly()
    def readings(self) -> list["Case"]:
        """Those that differ from the oracle's, and from one another. Whole numbers have none."""
        aliased = self.fit.solution.aliased
        distinct = [zeroed(self.arrays, aliased)]
        for reading in other_readings(self.fit.design, self.arrays, self.data, self.newdata):
            arrays = zeroed(reading, aliased)
            if not any(all(same(arrays[name], seen[name]) for name in seen) for seen in distinct):
                distinct.append(arrays)
        return [self.varied(arrays) for arrays in distinct[1:]]

    def target_in(self, reading: "Case", key: str) -> Target:
        """The target in another reading of the data, which is as sensitive as this one."""
        usual = self.targets[key]
        if reading is self or usual.rounding is None:
            return usual
        if key == "coefficients":  # many libraries give only these, and a whole report is slow
            truth = reading.fit.coefficients.astype(float)
        else:
            truth = reading.numbers[key]
        if key in PER_NEW_ROW:  # a prediction that the data cannot settle exists in no reading
            truth = np.where(np.isnan(self.numbers["predicted"]), np.nan, truth)
        moved = target_for(key, truth, usual.rounding, self.sizes.gamma)
        scale = np.fmax(moved.scale, usual.scale)
        return replace(usual, truth=truth, allowance=moved.allowance, scale=scale)

    @property
    def size(self) -> int:
        return len(self.fit.design.y) * (len(self.fit.names) + 1)

    @cached_property
    @exactly()
    def request(self) -> str:
        """The line that a program reads. Its matrices are worked out exactly, then rounded."""
        columns, new_x = self.fit.design.columns_and_response(), self.arrays["new_x"]
        told = "id", "formula", "data", "newdata", "level", "weights", "cluster"
        request = {key: getattr(self, key) for key in told}
        for key, values in {"x": columns[:-1].T, "y": columns[-1], "new_x": new_x.T}.items():
            request[key] = values.astype(float).tolist()
        if self.order:
            request["order"] = self.order
        return json.dumps(request, allow_nan=False) + "\n"


def some_rows(data: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The first and last complete rows, at which any model of these data has a prediction."""
    complete = [row for row in zip(*data.values()) if None not in row]
    return {name: [first, last] for name, first, last in zip(data, complete[0], complete[-1])}
