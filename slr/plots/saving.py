"""One page for a whole fit, as `slr fit --plot` writes it."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..base.arguments import require, require_level
from ..linear.lm import Fit
from ..linear.model import Model, require_model
from . import canvas
from .curves import fitted_line, has_curve
from .diagnostic_panels import diagnostics
from .residual_plots import check_residuals
from .variables import time_axis

FORMATS = ".png", ".pdf", ".svg"


def save(fit: Model, path: Any, level: float = 0.95) -> Figure:
    """Write the fit and its diagnostics to a .png, .pdf or .svg file."""
    require_model(fit)
    require_level(level)
    require(
        isinstance(path, str | os.PathLike) and Path(path).suffix.lower() in FORMATS,
        f"The name of a plot's file must end in .png, .pdf or .svg, not {path!r}.",
    )
    figure = canvas.Picture(figsize=(12, 11), layout="constrained")
    if isinstance(fit, Fit):
        top, *rest = figure.subplot_mosaic("aaa;bcd;efg", height_ratios=[4, 3, 3]).values()
        if has_curve(fit):
            fitted_line(fit, level=level, ax=top)
        else:
            in_order(fit, top)
        diagnostics(fit, ax=rest)
    else:
        top, *rest = figure.subplot_mosaic("aa;bb;cd", height_ratios=[4, 3, 3]).values()
        in_order(fit, top)
        check_residuals(fit, ax=rest)
    call = canvas.wrapped(fit.call, 0.9 * 72 * figure.get_figwidth())
    figure.suptitle(call, fontsize="medium", **canvas.LITERAL)
    figure.savefig(path)
    return figure


def in_order(fit: Model, ax: Axes) -> None:
    """The response and its fitted values, over time or row by row."""
    name, times = time_axis(fit)
    x = canvas.on_calendar(ax, times)
    observed = canvas.points(ax, x[np.isin(fit.residual_rows, fit.design.rows)], fit.design.y)
    line = canvas.trace(ax, x, fit.fitted_array(), canvas.BLUE)
    canvas.legend(ax, [(observed, "Observed"), (line, "Fitted")])
    canvas.label(ax, name, fit.design.formula.response)
