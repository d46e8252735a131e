"""One problem: what a program is told, and what it should answer."""

import decimal
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..linear.lm import Fit
from ..reference.oracle import CONTEXT, exact_fit
from .arma import arma_expectation
from .expectations import Expectation, linear_expectation
from .readings import Reading, other_readings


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

    @property
    def id(self) -> str:
        return f"{self.group}-{self.name}"

    @cached_property
    def fit(self) -> Fit:
        with decimal.localcontext(CONTEXT):
            return exact_fit(self.formula, self.data, self.weights)

    @cached_property
    def least_squares(self) -> Expectation:
        return linear_expectation(self.fit, self.newdata, self.level, self.cluster)

    @cached_property
    def expected(self) -> Expectation:
        if self.stored and self.order:
            return arma_expectation(self.stored, self.data, self.newdata, self.order, self.level)
        return self.least_squares

    @cached_property
    def readings(self) -> list[Reading]:
        return other_readings(self.fit, self.data, self.newdata, self.level, self.cluster)

    @property
    def size(self) -> int:
        return len(self.fit.design.y) * (len(self.fit.names) + 1)

    @cached_property
    def request(self) -> str:
        """The line that a program reads. Its matrices are worked out exactly, then rounded."""
        design = self.fit.design
        with decimal.localcontext(CONTEXT):
            columns, new_x = design.columns_and_response(), design.new_columns(self.newdata)[0]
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
