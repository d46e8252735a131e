"""Predictions at new rows, and how far to trust them.

A new row x, coded as the design matrix was, has the prediction x·b. Two questions have that same
answer but different intervals: what is the *mean* response at x, and what will *one new* response
at x be?
"""

from dataclasses import dataclass
from typing import Any, Literal, get_args, overload

import numpy as np

from ..base.arguments import require_choice, require_level
from ..base.arithmetic import plain, quietly
from ..base.errors import InputError
from ..display import printing
from ..display.tables import Printed, Table, Vector
from ..formula.new_rows import new_weights
from .model import Model, read_new_rows

Interval = Literal["confidence", "prediction"]


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Printed):
    """Predictions with their standard errors, as R's predict(se.fit = TRUE) gives them."""

    fit: Vector | Table
    se_fit: Vector
    df: float
    residual_scale: float

    def to_string(self) -> str:
        """The text with every row, however many."""
        return printing.prediction_text(self.fit, self.se_fit, self.df, self.residual_scale, True)

    def __str__(self) -> str:
        return printing.prediction_text(self.fit, self.se_fit, self.df, self.residual_scale, False)


# These tell an editor which of the three results a call gives.
# fmt: off
@overload
def predict(fit: Model, newdata: Any = ..., interval: Literal["none"] | None = ...,
            level: float = ..., se_fit: Literal[False] = ..., weights: Any = ...) -> Vector: ...
@overload
def predict(fit: Model, newdata: Any = ..., interval: Interval = ...,
            level: float = ..., se_fit: Literal[False] = ..., weights: Any = ...) -> Table: ...
@overload
def predict(fit: Model, newdata: Any = ..., interval: str | None = ...,
            level: float = ..., *, se_fit: Literal[True], weights: Any = ...) -> Prediction: ...
@overload
def predict(fit: Model, newdata: Any = ..., interval: str | None = ..., level: float = ...,
            se_fit: bool = ..., weights: Any = ...) -> Vector | Table | Prediction: ...
# fmt: on
@quietly
def predict(
    fit: Model,
    newdata: Any = None,
    interval: str | None = None,
    level: float = 0.95,
    se_fit: bool = False,
    weights: Any = None,
) -> Vector | Table | Prediction:
    """Predict at new rows, or at the fitted ones.

    With `interval="confidence"` (for the mean) or `"prediction"` (for one new response), the result
    is a table of fit, lwr and upr. After a weighted fit, a prediction interval needs the `weights`
    of the new responses, unless the new rows have the columns that the fit's weights came from.

    >>> from slr import lm
    >>> fit = lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
    >>> predict(fit, {"x": [6]}, interval="prediction")
      fit      lwr      upr
    1 5.8 1.675078 9.924922
    """
    if isinstance(newdata, str) and newdata in get_args(Interval):
        raise InputError(f"For the fitted rows, use slr.predict(fit, interval={newdata!r})")
    newdata = read_new_rows(fit, newdata, "predict")
    require_choice(interval, "interval", (None, "none", "confidence", "prediction"))
    require_level(level)
    if weights is not None or interval == "prediction":
        weights = new_weights(fit.design, newdata, weights)
    elif interval != "confidence" and not se_fit:  # standard errors would be most of the work
        return fit.predictions(newdata)
    centre, se_mean, se_new, labels = fit.expect(newdata, weights)
    result: Vector | Table = Vector(centre, labels)
    if interval in ("confidence", "prediction"):
        ends = fit.bounds(centre, se_mean if interval == "confidence" else se_new, level)
        values, known = np.array([centre, *ends]).T, (centre == centre)[:, None]
        result = Table(values, labels, ("fit", "lwr", "upr"), undefined=known)
    if se_fit:
        return Prediction(result, Vector(se_mean, labels), fit.df_residual, plain(fit.sigma))
    return result
