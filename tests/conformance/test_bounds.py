"""The bounds of tolerances.py, worked out again from G = (X′X)⁻¹ on small problems.

Each formula here goes straight to its worst end, where slr tries every corner. The precision is
made coarse, so that small terms show, and coarser, so that shortcuts reach their limits.
"""

import math

import numpy as np
import pytest
from helpers import FIVE, assert_close
from scipy import special

from slr.conformance import tolerances
from slr.conformance.case import Case
from slr.conformance.tolerances import Target, target_for

X, W = np.array([11.0, 12, 13, 14, 15, 16, 17, 24]), np.array([4, 9, 0.25, 16, 1, 2, 3, 1])
Y, NEW = np.array([2.0, 7, -5, 4, 9, -3, 1, 3]), np.array([[1, 30.0], [1, 14]])
N, DF = 8, 6


class Worked:
    """The weighted line through (x, y), in arithmetic of precision `epsilon`."""

    def __init__(self, epsilon, x, y):
        self.epsilon, self.gamma = epsilon, 16 * math.sqrt(N) * epsilon
        self.a, self.y = np.column_stack([x**0, x]) * np.sqrt(W)[:, None], y * np.sqrt(W)
        self.g, self.d = np.linalg.inv(self.a.T @ self.a), np.linalg.norm(self.a, axis=0)
        self.b = np.linalg.lstsq(self.a, self.y, rcond=None)[0]
        self.e = self.y - self.a @ self.b
        self.root_sse, length = np.linalg.norm(self.e), np.linalg.norm(self.y)
        self.push = self.gamma * (length + self.d @ abs(self.b))
        self.loose = 4 * epsilon * length * np.sqrt(np.diag(self.g))
        self.turn = self.gamma * self.d @ np.sqrt(np.diag(self.g))
        self.sideways = self.turn * self.root_sse + self.loose @ self.d
        self.shift = self.push + self.sideways
        shortcut = min(2 * self.shift, self.root_sse / 10)
        self.in_ratios = max(self.push + self.turn * self.root_sse, shortcut)
        self.e_error = self.push + math.hypot(self.root_sse, self.sideways) - self.root_sse
        self.sigma = self.root_sse / math.sqrt(DF)
        self.sigma_error = self.off(self.sigma, self.sigma + self.e_error / math.sqrt(DF))

    def off(self, value, *ends):
        """The distance to the farther end, and a few roundings of the value itself."""
        error = np.max([abs(end - value) for end in ends], axis=0) + 4 * self.epsilon * abs(value)
        return np.where(np.isnan(error), np.inf, error)

    def at(self, rows):
        """The error of x·b, the reach and its error, and the error of x′Gx."""
        reach = np.sqrt(np.diag(rows @ self.g @ rows.T))
        lean = self.gamma * abs(rows @ self.g) @ self.d
        rounded = abs(rows) @ (self.gamma * abs(self.b) + self.loose)
        cancelled = self.gamma * np.diag(abs(rows) @ abs(self.g) @ abs(rows).T)
        square = 2 * reach * lean + np.minimum(cancelled, reach**2 / 10)
        return reach * self.push + lean * self.root_sse + rounded, reach, lean, square


def above_zero(values):
    return np.where(values > 0, values, np.nan)


def tail(w, p, value, error):
    ends = p(value - error), p(value + error)
    return np.where(np.isinf(error), np.inf, w.off(p(value), *ends) + 1e-8 * p(value))


def of_coefficients(w):
    moved, reach, lean, _ = w.at(np.eye(2))
    se, t = w.sigma * reach, abs(w.b) / w.sigma / reach
    se_error = w.off(se, (w.sigma + w.sigma_error) * (reach + lean))
    t_error = w.off(t, (abs(w.b) + moved) / above_zero(se - se_error))
    return {
        "coefficients": moved,
        "sigma": w.sigma_error,
        "std_errors": se_error,
        "t_values": t_error,
        "p_values": tail(w, lambda t: 2 * special.stdtr(DF, -abs(t)), t, t_error),
        "coefficient_lower": moved + special.stdtrit(DF, 0.975) * (se_error + 1e-8 * se),
    }


def of_predictions(w):
    moved, reach, _, error = w.at(NEW)
    found = {"predicted": moved}
    for key, own in ("mean_upper", 0), ("prediction_upper", 1):
        se = w.sigma * np.sqrt(own + reach**2)
        high = (w.sigma + w.sigma_error) * np.sqrt(own + reach**2 + error)
        low = (w.sigma - w.sigma_error) * np.sqrt(own + abs(reach**2 - error))
        found[key] = moved + special.stdtrit(DF, 0.975) * (w.off(se, high, low) + 1e-8 * se)
    return found


def of_the_model(w):
    sse, sst = w.root_sse**2, w.y @ w.y - (np.sqrt(W) @ w.y) ** 2 / W.sum()
    r_squared, f = 4 * w.shift / math.sqrt(sst), (sst - sse) / sse * DF
    rest = w.off(sse / sst, (w.root_sse + w.in_ratios) ** 2 / sst) + 4 * w.epsilon
    f_error = w.off(f, (1 - sse / sst + r_squared) / above_zero(sse / sst - rest) * DF)
    likelihood = w.off(N * np.log(w.root_sse), N * np.log(w.root_sse - w.e_error)) + N * w.gamma
    before = np.sqrt([sst, sse])
    return {
        "r_squared": r_squared,
        "adj_r_squared": r_squared * N / DF,
        "f_statistic": f_error,
        "f_p_value": tail(w, lambda f: special.fdtrc(1, DF, max(f, 0)), f, f_error),
        "log_likelihood": likelihood,
        "aic": 2 * likelihood,
        "bic": 2 * likelihood,
        "anova_sum_sq": 2 * w.off(before**2, (before + w.shift) ** 2),
        "fitted": w.shift / np.sqrt(W),
    }


def of_rows(w):
    _, reach, lean, square = w.at(w.a)
    h, r = reach**2, abs(w.e) / w.sigma / np.sqrt(1 - reach**2)
    high_h = h + np.maximum(2 * reach * lean + w.gamma, np.minimum(square + w.gamma, (1 - h) / 10))
    longest = abs(w.e) + min(w.shift, w.in_ratios)
    high_r = r + w.off(r, longest / above_zero(w.sigma - w.sigma_error) / np.sqrt(1 - high_h))
    return {
        "leverage": square + w.gamma,
        "rstandard": high_r - r,
        "rstudent": w.off(*(r * np.sqrt((DF - 1) / (DF - r * r)) for r in (r, high_r))),
        "cooks_distance": w.off(r * r * h / (1 - h) / 2, high_r**2 * high_h / (1 - high_h) / 2),
    }


def of_sandwiches(w):
    (_, reach, lean, _), h = w.at(np.eye(2)), w.at(w.a)[1] ** 2
    pushes, shift = w.g @ w.a.T * w.e, min(w.shift, w.in_ratios)

    def error(se, largest_a, largest_e, power=0):
        moved = reach * largest_a * shift + (lean + w.turn * reach) * largest_e
        cancelled = np.minimum((lean * largest_e) ** 2 / w.gamma, se**2 / 10)
        by_leverage = se * power * w.turn * np.sqrt(h / (1 - h)).max()
        return moved + by_leverage + se - np.sqrt(se**2 - cancelled)

    found, most = {}, math.sqrt(2 * N / DF)
    for kind, factor, power in (0, 1, 0), (1, N / DF, 0), (2, 1, 1), (3, 1, 2):
        c = np.sqrt(factor / (1 - h) ** power)
        se, largest = np.linalg.norm(pushes * c, axis=1), np.max([np.sqrt(h), abs(w.e)] * c, axis=1)
        found[f"hc{kind}_std_errors"] = error(se, *largest, power)
    se = np.linalg.norm(pushes.reshape(2, 4, 2).sum(axis=2), axis=1) * np.sqrt(4 / 3 * (N - 1) / DF)
    return found | {"cluster_std_errors": error(se, most, most * w.root_sse)}


def targets_of(x, y):
    options = {"newdata": {"x": NEW[:, 1]}, "weights": W, "cluster": np.arange(N) // 2}
    return Case("", "", "", "y ~ x", {"x": x, "y": y}, **options).targets


@pytest.mark.parametrize("epsilon", [1e-8, 1e-5, 5e-5, 2e-4, 5e-4])
@pytest.mark.parametrize(("x", "y"), [(X, Y), (X / 100, (Y + 3 * X) / 100)], ids=["flat", "steep"])
@np.errstate(invalid="ignore")
def test_each_tolerance(monkeypatch, epsilon, x, y):
    monkeypatch.setattr(tolerances, "EPSILON", epsilon)
    targets, worked = targets_of(x, y), Worked(epsilon, x, y)
    for part in of_coefficients, of_predictions, of_the_model, of_rows, of_sandwiches:
        for key, expected in part(worked).items():
            np.testing.assert_allclose(targets[key].allowance, expected, 1e-6, err_msg=key)


@pytest.mark.parametrize("line", [(3, -2), (-3, 0.5)])
@pytest.mark.parametrize("scatter", [0, 1e-6])
def test_the_ranges_left_open_in_an_exact_fit(monkeypatch, line, scatter):
    monkeypatch.setattr(tolerances, "EPSILON", 1e-8)
    monkeypatch.setattr(tolerances, "ENOUGH_DIGITS", 6)
    y = line[0] + line[1] * X + scatter * Y
    targets, w = targets_of(X, y), Worked(1e-8, X, y)
    longest = 2 * w.root_sse + w.push + 1e-6 * w.push / w.gamma
    (moved, reach, _, _), sigma = w.at(np.eye(2)), longest / math.sqrt(DF)
    t = (abs(w.b) - moved) / (sigma * reach)
    f = ((math.sqrt(W @ (y - W @ y / W.sum()) ** 2) - w.push) / sigma) ** 2
    least = np.log(W).sum() / 2 - N / 2 * (math.log(2 * math.pi * longest**2 / N) + 1)
    likelihood = np.array([least, least + N * 160 * math.log(10)])
    expected = {
        "t_values": np.sort(np.sign(line) * np.array([t, [np.inf] * 2]), axis=0),
        "p_values": (0, 2 * special.stdtr(DF, -t)),
        "f_statistic": (f, np.inf),
        "f_p_value": (0, special.fdtrc(1, DF, f)),
        "log_likelihood": likelihood,
        "aic": 2 * 3 - 2 * likelihood[::-1],
        "bic": math.log(N) * 3 - 2 * likelihood[::-1],
        "rstandard": (-1000, 1000),
        "rstudent": (-1000, 1000),
        "cooks_distance": (0, 1000),
    }
    for key, (low, high) in expected.items():
        np.testing.assert_allclose(targets[key].low, low, 1e-7, err_msg=key)
        np.testing.assert_allclose(targets[key].high, high, 1e-7, err_msg=key)


def own(formula, **columns):
    return Case("", "", "", formula, FIVE | columns).targets


def test_a_t_or_f_that_is_zero_over_zero_is_of_ordinary_size():
    targets = own("y ~ x", y=[5] * 5)
    t, f = targets["t_values"], targets["f_statistic"]
    assert (t.low[1], t.high[1], f.low[0], f.high[0]) == (-1000, 1000, -1000, 1000)


@pytest.mark.parametrize(
    ("y", "low", "high"),
    [
        ([1, 2, 3, 4, 9], 1000**0.5, math.inf),
        ([1, 2, 3, 4, 4.5], -math.inf, -(1000**0.5)),
        ([1, 2, 3, 4, 5.00001], 1000**0.5, math.inf),
        ([1, 2, 3, 4, 5.000000001], -1000, math.inf),  # rounding could hide its sign
        ([1, 2.02, 3, 4, 9], 1000**0.5, math.inf),  # the others leave 1e-4 of SSE
        ([1, 2.12, 3, 4, 9], -1000, 1000),  # and here over 1e-3
    ],
)
def test_rstudent_is_vast_where_the_other_rows_fit_exactly(y, low, high):
    target = own("y ~ x", y=y)["rstudent"]
    assert (target.low[4], target.high[4]) == (low, high)


@pytest.mark.parametrize(("y", "high"), [([1, 2, 9], 1000), ([1, 2, 3, 9], math.inf)])
def test_rstudent_needs_two_degrees_of_freedom_to_be_vast(y, high):
    assert own("y ~ x", x=FIVE["x"][: len(y)], y=y)["rstudent"].high[-1] == high


def test_robust_errors_beside_a_row_of_leverage_one():
    targets = own("y ~ x + alone", alone=[0, 0, 0, 0, 1])
    for key in "hc2_std_errors", "hc3_std_errors":
        assert np.isfinite(targets[key].allowance).tolist() == [True, True, False]
        assert targets[key].allowance[:2].max() < 1e-9 and targets[key].low == 0
        assert_close(targets[key].high, 1000 * targets["std_errors"].truth)


def test_the_least_f_of_an_exact_fit_is_per_column():
    x, u = np.array([-2, -1, 0, 1, 2]), np.array([1, -2, 0, 2, -1])  # at right angles
    one, two = (
        own(formula, x=x, u=u, y=x)["f_statistic"].low for formula in ("y ~ x", "y ~ x + u")
    )
    assert_close(two / one, [(2 / 2) / (3 / 1)], rtol=1e-6)  # each is in proportion to df/df_model


def test_counts_are_exact_and_rows_share_a_scale_even_without_coefficients():
    targets = own("y ~ 0")
    assert targets["n"].allowance == 0 and targets["residuals"].scale.tolist() == [5] * 5


def test_a_range_moves_with_its_value():
    moved = Target(np.ones(1), 0.5, low=-1, high=4).shifted(10)
    assert (moved.truth[0], moved.allowance, moved.low, moved.high) == (11, 0.5, 9, 14)


@pytest.mark.parametrize(
    ("key", "truth", "rounding", "allowance", "scale"),
    [
        ("sigma", [-5, 5, 5, np.nan], [0, 2, np.nan, 1], [5e-10, 2, np.inf, np.inf], [0] * 4),
        ("sigma", [0, 1e-40, 1e-30, 0], [1e-15] * 3 + [np.inf], [1e-11, 1e-11, 1e-15, np.inf],
         [0.1, 0.1, 0, 0]),
        ("fitted", [-5, np.nan, 1], 1, [1, np.inf, 1], [5] * 3),
        ("p_values", [0, 0, 0.5, 0.5], [np.inf, 0, np.inf, 0], [np.inf, 0, np.inf, 5e-11],
         [1, 1e-290, 1e-290, 1e-290]),
        ("n", [5], 0, [0], [0]),
    ],
)  # fmt: skip
def test_from_rounding_to_a_target(key, truth, rounding, allowance, scale):
    target = target_for(key, np.array(truth, float), np.array(rounding, float), gamma=1e-14)
    np.testing.assert_allclose([target.allowance, target.scale], [allowance, scale], 1e-12)
