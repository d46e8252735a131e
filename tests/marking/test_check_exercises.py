"""The lessons' exercises, worked as a student might: with rounding, and with slips.

The slips are model-written. Each value comes from numpy and the textbook's formulas.
"""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import dataset
from scipy import stats

import slr


def line(x, y):
    x, y = np.asarray(x, float), np.asarray(y, float)
    n, dx, dy = len(x), x - x.mean(), y - y.mean()
    sxx, b = dx @ dx, dx @ dy / (dx @ dx)
    sse = np.sum((dy - b * dx) ** 2)
    s = np.sqrt(sse / (n - 2))
    found = {"a": y.mean() - b * x.mean(), "r": np.corrcoef(x, y)[0, 1], "x": x.mean()}
    return SimpleNamespace(b=b, sxx=sxx, sse=sse, s=s, se=s / np.sqrt(sxx), **found)


small = {"x": [1, 2, 3, 4, 5, 6], "y": [3, 7, 6, 11, 12, 15]}
geyser, trees, cars, stops = map(dataset, ["faithful", "trees", "mtcars", "cars"])
G, T = line(geyser["eruptions"], geyser["waiting"]), line(trees["Height"], trees["Volume"])
L = line(np.log(trees["Girth"]), np.log(trees["Volume"]))
t, star = T.b / T.se, stats.t.ppf(0.975, 29)
X = np.c_[np.ones(32), cars["wt"], cars["qsec"]]
RSS, DIAGONAL = np.linalg.lstsq(X, cars["mpg"])[1][0], np.diag(np.linalg.inv(X.T @ X))
speed = np.asarray(stops["speed"], float)


def lower_at(x, own_error=1):
    return L.a + L.b * x - star * L.s * np.sqrt(own_error + 1 / 31 + (x - L.x) ** 2 / L.sxx)


def weighted(w):
    return np.polyfit(speed, stops["dist"], 1, w=np.sqrt(w))[0]


SMALL, WAIT = ("y ~ x", small, {}), ("waiting ~ eruptions", geyser, {})
SECONDS = "waiting ~ I(60 * eruptions)", geyser, {}
BACK, HEIGHT = ("eruptions ~ waiting", geyser, {}), ("Volume ~ Height", trees, {})
LOGS = "log(Volume) ~ log(Girth)", trees, {"level": 0.99}
MILL = "log(Volume) ~ log(Girth)", trees, {"newdata": {"Girth": [15]}}
TENS = "log10(Volume) ~ log10(Girth)", trees, {}
TWO, CYL = ("mpg ~ wt + qsec", cars, {}), ("mpg ~ factor(cyl)", cars, {})
MANUAL = "mpg ~ wt * factor(am)", cars, {"newdata": {"wt": [2.5], "am": [1]}}
WEIGHTS = "dist ~ speed", stops, {"weights": 1 / speed**2}

SLIPS = [
    (SMALL, "slope", 17.5 / 40, "ratio-inverted"),
    (SMALL, "slope", 40 / 98, "x-y-swapped"),
    (SMALL, "slope", 229 / 91, "no-intercept"),
    (SMALL, "intercept", 9 + 40 / 17.5 * 3.5, "intercept-formula"),
    (SMALL, "intercept", 3.5 - 40 / 17.5 * 9, "intercept-formula"),
    (WAIT, "slope", G.b * 272 / 271, "mixed-ddof"),
    (WAIT, "slope", G.r, "r-for-slope"),
    (WAIT, "r_squared", G.r, "r-for-r-squared"),
    (WAIT, "r_squared", 100 * G.r**2, "percentage"),
    (SECONDS, "slope", G.b, "wrong-units"),
    (SECONDS, "slope", G.b * 60, "wrong-units"),
    (BACK, "slope", 1 / G.b, "reciprocal-slope"),
    (BACK, "slope", 1 / 10.7, "reciprocal-slope"),
    (BACK, "slope", G.b, "x-y-swapped"),
    (HEIGHT, "sigma", np.sqrt(T.sse / 31), "variance-over-n"),
    (HEIGHT, "sigma", np.sqrt(T.sse / 30), "variance-over-n-minus-1"),
    (HEIGHT, "sigma", T.s**2, "no-square-root"),
    (HEIGHT, "slope_se", T.s / np.sqrt(31), "slope-se"),
    (HEIGHT, "slope_se", T.s / T.sxx, "slope-se"),
    (HEIGHT, "slope_se", T.s / np.sqrt(T.sxx / 30), "slope-se"),
    (HEIGHT, "slope_t", T.b / T.s, "slope-se"),
    (HEIGHT, "slope_t", 1 / t, "ratio-inverted"),
    (HEIGHT, "slope_p", stats.t.sf(t, 29), "one-sided"),
    (HEIGHT, "slope_p", stats.t.sf(4.01, 29), "one-sided"),
    (HEIGHT, "slope_lower", T.b - 1.96 * T.se, "z-for-t"),
    (HEIGHT, "slope_lower", 1.54 - 1.96 * 0.384, "z-for-t"),
    (HEIGHT, "slope_lower", T.b - T.se, "no-t-star"),
    (HEIGHT, "slope_lower", T.b + star * T.se, "limits-swapped"),
    (HEIGHT, "f_statistic", t, "f-formula"),
    (HEIGHT, "f_statistic", t**2 / 29, "f-formula"),
    (HEIGHT, "r_squared", 29 / (t**2 + 29), "unexplained-share"),
    (HEIGHT, "r_squared", t**2 / (t**2 + 31), "r-squared-df"),
    (HEIGHT, "adj_r_squared", 1 - (1 - T.r**2) * 31 / 29, "r-squared-df"),
    (HEIGHT, "adj_r_squared", 1 - (1 - T.r**2) * 29 / 30, "r-squared-df"),
    (LOGS, "slope_lower", L.b - star * L.se, "wrong-level"),
    (MILL, "prediction_lower", lower_at(np.log(15), own_error=0), "intervals-swapped"),
    (MILL, "prediction_lower", np.exp(lower_at(np.log(15))), "log-undone"),
    (MILL, "prediction_lower", lower_at(15), "new-x-not-logged"),
    (TENS, "sigma", L.s, "log-base"),
    (TENS, "slope", L.b / np.log(10), "log-base"),
    (TWO, "std_errors", np.sqrt(RSS / 30 * DIAGONAL), "variance-over-n-minus-2"),
    (TWO, "std_errors", np.sqrt(DIAGONAL), "s-left-out"),
    (TWO, "std_errors", RSS / 29 * DIAGONAL, "no-square-root"),
    (CYL, "coefficients", [26.664, 19.743, 15.100], "group-coding"),
    (CYL, "coefficients", [26.664, 6.921, 11.564], "group-coding"),
    (CYL, "coefficients", [26.664, -6.921, -4.643], "group-coding"),
    (MANUAL, "predicted", 31.416 + 14.878 - 3.786 * 2.5, "term-left-out"),
    (MANUAL, "predicted", 31.416 - (3.786 + 5.298) * 2.5, "term-left-out"),
    (MANUAL, "predicted", 31.416 - 3.786 * 2.5, "term-left-out"),
    (WEIGHTS, "slope", weighted(speed**0), "weights-ignored"),
    (WEIGHTS, "slope", weighted(speed**2), "wrong-weights"),
    (WEIGHTS, "slope", weighted(1 / speed), "wrong-weights"),
]
# Slips that the catalogue lacks. The first two rest on data that `check` is never shown.
MOVED = "y ~ x", {"x": np.multiply(small["x"], 2), "y": np.add(small["y"], 100)}, {}
UNNAMED = [
    (MOVED, "slope", 2 * 40 / 17.5),
    (MOVED, "slope", 40 / 17.5),
    (BACK, "slope", G.r / G.b),
    (TENS, "sigma", L.s * np.log(10)),
    (MANUAL, "predicted", 31.416 + 14.878 - (3.786 + 5.298) * 2500),
]


def check(exercise, answers, figures=4, **more):
    formula, data, options = exercise
    typed = {k: [float(f"{v:.{figures}g}") for v in np.ravel(a)] for k, a in answers.items()}
    return slr.check(typed, formula, data, quiet=True, **options, **more)


@pytest.mark.parametrize("exercise, name, value, id", SLIPS)
def test_a_natural_slip_is_named(exercise, name, value, id):
    assert check(exercise, {name: value}).mistakes == [id]
    coarse = check(exercise, {name: value}, figures=3)
    assert not coarse and coarse.mistakes in ([id], [])


@pytest.mark.parametrize("exercise, name, value", UNNAMED)
def test_other_slips_are_not_guessed_at(exercise, name, value):
    result = check(exercise, {name: value})
    assert not result and "no known mistake" in str(result)


@pytest.mark.parametrize("figures", [3, 4, 17])
@pytest.mark.parametrize(
    "exercise, answers",
    [
        (HEIGHT, {"slope_t": 1.54 / 0.384}),
        (HEIGHT, {"slope_t": 1.543 / 0.38}),
        (HEIGHT, {"slope_p": 2 * stats.t.sf(4.01, 29)}),
        (HEIGHT, {"slope_lower": 1.54 - 2.045 * 0.384, "slope_upper": 1.54 + 2.045 * 0.384}),
        (HEIGHT, {"slope_lower": 1.54 - 2.05 * 0.384}),
        (HEIGHT, {"f_statistic": 4.01**2}),
        (HEIGHT, {"adj_r_squared": 1 - (1 - 0.36) * 30 / 29}),
        (SMALL, {"intercept": 9 - 2.29 * 3.5}),
        (WAIT, {"r_squared": 0.901**2}),
        (MANUAL, {"predicted": 31.4 + 14.9 - (3.79 + 5.30) * 2.5}),
    ],
)
def test_what_follows_from_rounded_values_is_right(exercise, answers, figures):
    assert check(exercise, answers, figures)


@pytest.mark.parametrize(
    "exercise, answers", [(BACK, {"slope": 0.811 / 10.7}), (SECONDS, {"slope": 10.7 / 60})]
)
def test_rounding_on_another_route_is_said_to_look_like_it(exercise, answers):
    result = check(exercise, answers)
    assert not result and "looks like rounding" in str(result)


def test_rounding_excuses_nothing_else():
    assert not check(HEIGHT, {"slope_t": 1.54 / 0.384}, digits=3)
    for value in 1.5 / 0.4, 4.3:  # from inputs that are rounded too far, and from nothing
        result = check(HEIGHT, {"slope_t": value})
        assert not result and "rounding" not in str(result)


def test_a_slip_by_hand_costs_once():
    se = T.s / np.sqrt(31)
    result = check(HEIGHT, {"slope_se": se, "slope_t": T.b / se, "slope_lower": T.b - star * se})
    assert [verdict.kind for verdict in result.verdicts] == ["mistake", "follows", "follows"]


def test_a_whole_lesson_can_be_worked_at_three_figures():
    calls = [
        {"slope": 1.54, "sigma": 13.4, "slope_se": 0.384},
        {"slope_t": 4.01, "slope_p": 0.000389, "slope_lower": 0.755, "slope_upper": 2.33},
        {"f_statistic": 16.1, "r_squared": 0.357, "adj_r_squared": 0.335},
    ]
    for answers in [*calls, calls[0] | calls[1] | calls[2]]:
        assert check(HEIGHT, answers)


def test_a_slip_by_hand_is_not_tried_in_a_model_with_other_terms():
    result = check(TWO, {"p_values": [0.011, 0.011, 0.0128]})
    assert not result and result.mistakes == []
