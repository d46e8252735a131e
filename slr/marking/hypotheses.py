"""What a question tests, where that is not simply "is this zero?"."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arguments import require_number
from ..base.errors import InputError, suggestion
from ..linear.anova import anova
from ..linear.lm import Fit, lm

ALTERNATIVES = "two.sided", "less", "greater"


@dataclass(frozen=True)
class Hypothesis:
    coefficient: str | None = None  # the one that "slope" means
    null: float = 0
    alternative: str = "two.sided"
    reduced: str | None = None  # the model that the F test compares with

    def __post_init__(self) -> None:
        if self.alternative not in ALTERNATIVES:
            hint = suggestion(str(self.alternative), ALTERNATIVES)
            raise InputError(f"There is no alternative {self.alternative!r}. {hint}")
        require_number(self.null, "'null'")

    @property
    def is_one_sided(self) -> bool:
        return self.alternative != "two.sided"

    @property
    def is_usual_t_test(self) -> bool:
        """Whether the slope's t and p are those of the coefficient table."""
        return not (self.null or self.is_one_sided)

    def chosen(self, slopes: list[str]) -> slice:
        """Which of the coefficients after the intercept "slope" stands for.

        >>> Hypothesis("I(x ^ 2)").chosen(["x", "I(x^2)"])
        slice(1, 2, None)
        """
        if self.coefficient is None:
            return slice(None)
        for i, name in enumerate(slopes):
            if name.replace(" ", "") == str(self.coefficient).replace(" ", ""):
                return slice(i, i + 1)
        hint = suggestion(str(self.coefficient), slopes)
        raise InputError(f"The model has no slope called {self.coefficient!r}. {hint}")


def extra_sum_of_squares(fit: Fit, reduced: str, data: Any, weights: Any) -> tuple[float, int]:
    """What a fit explains beyond a reduced model of the same rows, and its degrees of freedom."""
    smaller = lm(reduced, data, weights, subset=np.asarray(fit.design.rows))
    if (df := smaller.df_residual - fit.df_residual) < 1:
        raise InputError(
            f"The reduced model {reduced} must have fewer coefficients than "
            f"{fit.design.formula.text}."
        )
    return float(anova(smaller, fit)["Sum of Sq"][1]), df
