"""slr: linear regression from first principles. The source is meant to be read.

New to regression? docs/lessons is the easier start. Then four chapters, which take two or three
hours, derive every number with the textbook's own formulas:

    simple.py           START HERE: one predictor, from the means to the prediction interval
    distributions.py    where p-values and t* come from
    least_squares.py    any number of predictors, in matrices
    arma.py             errors with a memory: a covariance matrix, its likelihood, and a search

The library is a second reading: the same statistics, made to hold on any data. Each folder's
__init__.py says what the chapter's method cannot do, and in which order to read.

    linear/             lm: the solver, inference, prediction, analysis of variance, diagnostics
    sampling/           the bootstrap, permutation tests, simulation and measurement error
    series/             autocorrelation, and arima

Beneath it, formula/ turns text into X and y, data/ reads columns and files, display/ prints as R
does, and base/ serves them all. Above it, words/ and plots/ explain a fit, reference/ and
conformance/ test other libraries, and marking/ and grading/ mark students' work.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from . import distributions, least_squares, simple
from .base.errors import DataWarning, InputError
from .data.columns import factor
from .data.csv_files import read_csv
from .linear.anova import anova, drop1
from .linear.inference import confint, t_test, vcov
from .linear.lm import Fit, lm
from .linear.model import aic, bic, coef, fitted, log_likelihood, model_matrix, residuals, summary
from .linear.prediction import predict

__version__ = "0.3.0"

__all__ = [
    "ArimaFit", "DataWarning", "Fit", "InputError", "RRandom", "acf", "aic", "anova", "arima",
    "arma", "assert_matches", "bic", "bootstrap", "box_cox", "breusch_pagan", "check", "coef",
    "confint", "conform", "correct_attenuation", "dfbetas", "distributions", "drop1",
    "durbin_watson", "explain", "factor", "fitted", "influence", "interpret", "least_squares",
    "ljung_box", "lm", "log_likelihood", "model_matrix", "oracle", "pacf", "permutation_test",
    "predict", "read_csv", "report", "residuals", "robust", "sampling_distribution", "simple",
    "simulate", "simulate_attenuation", "simulate_line", "slope_at", "summary", "t_test", "vcov",
    "vif",
]  # fmt: skip

# The rest are loaded on first use, so that fitting a line does not wait for them. Editors and type
# checkers read the first branch, and Python runs the second.
if TYPE_CHECKING:
    from . import arma
    from . import plots as plots
    from .conformance.testing import assert_matches, conform
    from .linear.assumptions import box_cox, breusch_pagan, vif
    from .linear.diagnostics import dfbetas, influence
    from .linear.robust import robust
    from .linear.slopes import slope_at
    from .marking.check import check
    from .reference.oracle import oracle
    from .reference.report import report
    from .sampling.measurement_error import correct_attenuation, simulate_attenuation
    from .sampling.r_random import RRandom
    from .sampling.resampling import bootstrap, permutation_test
    from .sampling.simulation import sampling_distribution, simulate, simulate_line
    from .series.arima import ArimaFit, arima
    from .series.autocorrelation import acf, durbin_watson, ljung_box, pacf
    from .words.explanation import explain
    from .words.interpretation import interpret
else:
    LATER = {
        "conformance.testing": "assert_matches conform",
        "linear.assumptions": "box_cox breusch_pagan vif",
        "linear.diagnostics": "dfbetas influence",
        "linear.robust": "robust",
        "linear.slopes": "slope_at",
        "marking.check": "check",
        "reference.oracle": "oracle",
        "reference.report": "report",
        "sampling.measurement_error": "correct_attenuation simulate_attenuation",
        "sampling.r_random": "RRandom",
        "sampling.resampling": "bootstrap permutation_test",
        "sampling.simulation": "sampling_distribution simulate simulate_line",
        "series.arima": "ArimaFit arima",
        "series.autocorrelation": "acf durbin_watson ljung_box pacf",
        "words.explanation": "explain",
        "words.interpretation": "interpret",
    }

    def __getattr__(name: str) -> object:
        if name in ("arma", "plots"):
            return importlib.import_module(f".{name}", __name__)
        for module, names in LATER.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(f".{module}", __name__), name)
                return globals()[name]
        hints = importlib.import_module(".base.hints", __name__)
        same = hints.respelled(name, __all__)
        hint = f"Use slr.{same[0]}" if same else hints.advice(name)
        # `from slr import qt` would replace an AttributeError with a message of Python's own.
        if hint and sys._getframe(1).f_code.co_name == "_handle_fromlist":
            raise ImportError(f"cannot import name {name!r} from 'slr'. {hint}", name=__name__)
        raise hints.no_attribute("module 'slr'", name, hint or f"It has {', '.join(__all__)}.")

    def __dir__() -> list[str]:
        return sorted(__all__)
