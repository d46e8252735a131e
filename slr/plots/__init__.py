"""Pictures of fits. Each function draws on `ax` if it is given, and returns the figure.

Read them in this order:

canvas.py              what all share: figures, colours, labels that fit, a great many points
variables.py           what lies along an axis
curves.py              fitted_line, terms, slope, forecast: along curve_rows.py
diagnostic_panels.py   diagnostics, qq: with lowess from smoothing.py, and texts from tags.py
results.py             histogram, box_cox, attenuation
residual_plots.py      residuals, acf, check_residuals
saving.py              save: one page for a whole fit
"""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    from ..base.errors import InputError

    class MissingMatplotlib(InputError, ImportError):
        """Plots were asked for without the extra that draws them."""

    raise MissingMatplotlib(
        "Plots need matplotlib, which comes with the extra slr[plot]. "
        'In a clone of slr, with its virtual environment active, run: pip install ".[plot]"'
    ) from error

from .curves import fitted_line, forecast, slope, terms
from .diagnostic_panels import diagnostics, qq
from .residual_plots import acf, check_residuals, residuals
from .results import attenuation, box_cox, histogram
from .saving import save

__all__ = [
    "acf", "attenuation", "box_cox", "check_residuals", "diagnostics", "fitted_line", "forecast",
    "histogram", "qq", "residuals", "save", "slope", "terms",
]  # fmt: skip
