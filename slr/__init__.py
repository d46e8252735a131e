"""slr: linear regression from first principles. The source is meant to be read, in this order:

simple.py           one predictor, from the means to the prediction interval
distributions.py    where p-values and t* come from
least_squares.py    many predictors: the normal equations, and a better way to solve them
model.py            lm, s, the likelihood, AIC and BIC
sums_of_squares.py  R², F and analysis of variance
inference.py        standard errors, t tests, intervals and the summary
prediction.py       the mean response and a new response
diagnostics.py      leverage and influence
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import simple
from .assumptions import box_cox, breusch_pagan, vif
from .autocorrelation import acf, durbin_watson, ljung_box, pacf
from .diagnostics import dfbetas, influence
from .explanation import explain
from .inference import confint, summary, t_test, vcov
from .interpretation import interpret
from .measurement_error import correct_attenuation, simulate_attenuation
from .model import Fit, aic, bic, coef, fitted, lm, log_likelihood, model_matrix, residuals
from .prediction import predict
from .reporting import report
from .resampling import bootstrap, permutation_test
from .simulation import sampling_distribution, simulate, simulate_line
from .slopes import slope_at
from .sums_of_squares import anova
from .support.arguments import guard_pairs
from .support.columns import factor
from .support.csv_files import read_csv
from .support.errors import DataWarning, InputError
from .support.r_random import RRandom
from .time_series import ArimaFit, arima

__version__ = "0.1.0"

# simple.py stands alone and holds only mathematics, so its input is checked from outside.
simple.regress = guard_pairs(simple.regress)  # type: ignore[assignment]

# Loaded on first use, so that fitting a line does not wait for the grader or for matplotlib.
LAZY = {
    "check": ".checking.answers",
    "oracle": ".checking.oracle",
    "conform": ".checking.conformance",
    "assert_matches": ".checking.conformance",
}


def __getattr__(name: str) -> Any:
    if name == "plots":
        return importlib.import_module(".plots", __name__)
    if name in LAZY:
        return getattr(importlib.import_module(LAZY[name], __name__), name)
    raise AttributeError(f"module 'slr' has no attribute {name!r}")
