"""Points, bands and labels, read back from the Axes."""

import itertools

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, dataset
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import date2num

import slr
from slr import plots
from slr.plots.variables import time_axis

MTCARS, HURON, N = dataset("mtcars"), dataset("LakeHuron"), 1000
rng = np.random.default_rng(15)
x, z, e = rng.uniform(1, 9, N), rng.uniform(1, 5, N), rng.normal(size=N)
g, h, w = rng.integers(3, size=N), rng.integers(2, size=N), rng.lognormal(4, 1.5, N)
DATA = {"x": x, "z": z, "g": np.array(list("abc"))[g], "h": np.array(list("uv"))[h], "w": w}


def lines(ax, style):
    return [line for line in ax.lines if line.get_linestyle() == style]


def share_inside(ax):
    """Of the points, in the prediction band of their own group."""
    edges, inside = lines(ax, "--"), []
    for dots, lower, upper in zip(lines(ax, "None"), edges[::2], edges[1::2], strict=True):
        across, y = dots.get_xydata().T
        low, high = (np.interp(across, *b.get_xydata().T, np.nan, np.nan) for b in (lower, upper))
        inside += [*((low <= y) & (y <= high))]
    assert len(inside) == N
    return np.mean(inside)


CASES = [
    ("y ~ x + z", x + 5 * z + e, None, {}),
    ("y ~ x + z + g + h", x + 5 * z + 4 * g + 9 * h + e, None, {}),
    ("y ~ x * z * g", x * z * g + e, None, {}),
    ("y ~ x * h + z * g", x * h + 3 * z * g + e, None, {"x": "z", "by": "g"}),
    ("y ~ x + g", x + 9 * g + e, None, {"by": h}),
    ("y ~ poly(x, 2) + log(z)", x * x + 9 * np.log(z) + e, None, {}),
    ("y ~ I(x / z)", 9 * x / z + e, None, {}),
    ("log(y) ~ log(x) + z", x * np.exp(z + e / 5), None, {"original": True}),
    ("sqrt(y) ~ x + z", (x + 5 * z + e) ** 2, None, {"original": True}),
    ("y ~ x + offset(5 * z)", x + 5 * z + e, None, {}),
    ("y ~ 0 + x + z", x + 5 * z + e, None, {}),
    ("y ~ x", x + x * e, "1 / x^2", {}),
    ("y ~ x + z", x + 5 * z + x * e, 100 / x**2, {}),
    ("y ~ x + g", x + g + 3.0**g * e, 9.0**-g, {}),
    ("y ~ x", x + e / np.sqrt(w), "w", {}),
    ("y ~ x * g + z", x * g + z + e / np.sqrt(w), w, {}),
]


@pytest.mark.parametrize("formula, y, weights, options", CASES, ids=[case[0] for case in CASES])
def test_the_band_holds_its_share_of_the_points(formula, y, weights, options):
    fit = slr.lm(formula, DATA | {"y": y}, weights)
    (ax,) = plots.fitted_line(fit, segments=True, **options).axes
    if options.get("by") is h:  # two colours of point about one line
        for edge in lines(ax, "--"):
            ax.plot(*edge.get_xydata().T, "--")
    _, lower, upper = slr.predict(fit, interval="prediction").values.T
    own = np.mean((lower <= fit.design.y) & (fit.design.y <= upper))
    assert 0.93 < share_inside(ax) < 0.97 and abs(share_inside(ax) - own) < 0.01
    corners = np.concatenate([line.get_xydata() for line in lines(ax, "-")])
    for segment in ax.collections[-1].get_segments()[::10]:
        assert min(abs(corners - end).sum(axis=1).min() for end in segment) < 1e-8


def test_the_page_draws_partial_residuals_and_says_so(tmp_path):
    fit = slr.lm("y ~ x + z", DATA | {"y": x + 5 * z + e})
    ax = plots.save(fit, tmp_path / "page.svg").axes[0]
    assert 0.93 < share_inside(ax) < 0.97 and ax.get_title().startswith("Partial residuals")
    expected = fit.design.y - fit.coefficients[2] * (z - z.mean())
    assert_close(lines(ax, "None")[0].get_ydata(), expected)


def test_points_move_only_when_they_must_and_the_title_says_so():
    data = DATA | {"y": x + e}
    for weights, bands in [("1 / x", "prediction"), ("w", "confidence")]:
        (ax,) = plots.fitted_line(slr.lm("y ~ x", data, weights), bands=bands).axes
        assert not ax.get_title() and (lines(ax, "None")[0].get_ydata() == x + e).all()
    assert "median weight" in plots.fitted_line(slr.lm("y ~ x", data, "w")).axes[0].get_title()


@pytest.mark.parametrize("weights", [None, w])
def test_a_factors_intervals_hold_their_share(weights):
    y = 4 * g + 9 * h + 5 * z + e / np.sqrt(1 if weights is None else w)
    (ax,) = plots.fitted_line(
        slr.lm("y ~ g + h + z", DATA | {"y": y}, weights), "g", bands="prediction", segments=True
    ).axes
    ends = {s[0, 0]: s[:, 1] for bars in ax.collections[:2] for s in bars.get_segments()}
    dots = np.concatenate([line.get_xydata() for line in lines(ax, "None")[2:]])
    assert 0.93 < np.mean([ends[x][0] <= y <= ends[x][1] for x, y in dots]) < 0.97


@pytest.mark.parametrize("draw", [plots.fitted_line, plots.terms])
def test_a_groups_line_stops_where_its_data_stop(draw):
    fit = slr.lm("mpg ~ wt * factor(cyl)", MTCARS, weights=1.0 * (MTCARS["wt"] < 5))
    for cylinders, line in zip((4, 6, 8), lines(draw(fit).axes[0], "-"), strict=True):
        own = MTCARS["wt"][(MTCARS["cyl"] == cylinders) & (MTCARS["wt"] < 5)]
        assert_close(line.get_xdata()[[0, -1]], [own.min(), own.max()])


def test_boxes_by_one_factor_and_by_two():
    fit = slr.lm("y ~ g + h", DATA | {"y": e})
    (ax,) = plots.residuals(fit, by="g").axes
    assert [text.get_text() for text in ax.get_xticklabels()] == ["a", "b", "c"]
    medians = [line.get_ydata()[0] for line in ax.lines[5:-1:7]]
    assert_close(medians, [np.median(fit.residuals[g == i]) for i in range(3)])
    with pytest.raises(slr.InputError, match="against="):
        plots.residuals(fit, by=x)
    (ax,) = plots.residuals(fit, "g", by="h").axes
    medians = [line.get_ydata()[0] for line in ax.lines[5:-1:7]]
    cells = [(g == i) & (h == j) for j in range(2) for i in range(3)]
    assert_close(medians, [np.median(fit.residuals[cell]) for cell in cells])
    assert [text.get_text() for text in ax.get_legend().texts] == ["u", "v"]


def test_a_series_is_drawn_against_its_time(tmp_path):
    years = HURON["time"]
    fit = slr.arima("value ~ z + time", {**HURON, "z": z[:98]}, (1, 0, 0), subset="time > 1900")
    page = plots.save(fit, tmp_path / "page.svg").axes[:2]
    for ax in *page, plots.residuals(fit).axes[0], plots.fitted_line(fit).axes[0]:
        assert ax.get_xlabel() == "time"
        assert_close(lines(ax, "None")[0].get_xdata(), years[years > 1900])
    days = pd.date_range("2024-01-01", periods=98)
    level = slr.arima("value ~ 1", pd.DataFrame({"value": HURON["value"]}, days), (1, 0, 0))
    for time, expected in (None, date2num(days)), (years, years):
        ax = plots.check_residuals(level, time=time).axes[0]
        assert_close(lines(ax, "None")[0].get_xdata(), expected)
    untidy = {"update": [[1], [2, 3]], "day": [1, 2], "time": years, "value": HURON["value"]}
    assert_close(time_axis(slr.arima("value ~ 1", untidy, (1, 0, 0)))[1], years)
    assert time_axis(slr.arima("y ~ z", {"y": e, "z": np.sort(z)}, (0, 0, 0)))[0] == "Row"


def test_points_and_line_share_a_calendar_of_hours():
    hours = np.datetime64("2024-01-01T00") + np.arange(N)
    (ax,) = plots.fitted_line(slr.lm("y ~ t + z", {"t": hours, "z": z, "y": z + e})).axes
    assert_close(lines(ax, "None")[0].get_xdata(), date2num(hours))
    assert 0.93 < share_inside(ax) < 0.97


def overlaps(figure):
    """The pairs of texts and legends that cover one another, and those that leave the page."""
    FigureCanvasAgg(figure).draw()
    found = [*figure.texts]
    for ax in figure.axes:
        found += [ax.title, ax.xaxis.label, ax.yaxis.label]
        found += [text for text in ax.texts if text.get_window_extent().width > 1]  # those drawn
        for axis in ax.xaxis, ax.yaxis:
            low, high = sorted(axis.get_view_interval())
            found += [t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high]
    found = [text for text in found if text.get_text() and text.get_visible()]
    found += [ax.get_legend() for ax in figure.axes if ax.get_legend()]
    boxes = [(each, each.get_window_extent().padded(-0.5)) for each in found]
    page = figure.bbox.padded(1)
    lost = [a for a, box in boxes if not (page.contains(*box.min) and page.contains(*box.max))]
    return lost + [(a, b) for (a, p), (b, q) in itertools.combinations(boxes, 2) if p.overlaps(q)]


DAYS = np.datetime64("2020-01-01") + np.arange(N)
LONG = "median_household_income_in_thousands_of_dollars_after_tax"


def crowded(groups):
    names = [f"The administrative district numbered {i % groups}" for i in range(180)]
    y, across = e[:180].copy(), x[:180].copy()
    y[:3], across[:3] = (30, 30.01, 30.02), 12
    labels = [f"A row with a long name, {i}" for i in range(180)]
    data = pd.DataFrame({"y": y, LONG: across, "z": 1e5 * z[:180], "g": names}, labels)
    return slr.lm(f"y ~ {LONG} * z + g", data)


@pytest.mark.parametrize(
    "draw",
    [
        lambda path: plots.fitted_line(crowded(30), by="g", bands=()),
        lambda path: plots.fitted_line(crowded(60), "g"),
        lambda path: plots.terms(crowded(7)),
        lambda path: plots.residuals(crowded(30), "z", by="g"),
        lambda path: plots.residuals(crowded(12), "g", by=h[:180]),
        lambda path: plots.terms(slr.lm("y ~ day + x + z", DATA | {"y": e, "day": DAYS})),
        lambda path: plots.diagnostics(crowded(2)),
        lambda path: plots.check_residuals(crowded(2)),
        lambda path: plots.save(crowded(7), path / "page.png"),
    ],
)
def test_no_label_covers_another(draw, tmp_path):
    assert not overlaps(draw(tmp_path))
