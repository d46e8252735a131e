"""One wrong count of degrees of freedom costs once, and a repeat is not called a swap."""

import itertools

import numpy as np
import pytest
from scipy import stats

import slr
from slr.marking.diagnosis import Examiner
from slr.marking.working import Problem

COUNTS = {"n": lambda n: n, "n - 1": lambda n: n - 1, "n - 2": lambda n: n - 2}
COUNTS |= {"n - 4": lambda n: n - 4, "n + 1": lambda n: n + 1, "2": lambda n: 2}
NAMES = "mse", "std_errors", "t_values", "p_values", "coefficient_lower", "adj_r_squared"
NAMES += "f_p_value", "prediction_upper"
NEW = {"a": 1.0, "b": 2.0}


def table(n):
    return dict(zip("aby", np.random.default_rng(n).normal(size=(3, n))))


TABLES = [table(n) for n in (7, 9, 12)]
EXAMINER = Examiner([Problem("y ~ a + b", each, newdata=NEW) for each in TABLES])


def work(data, for_s, for_t, sides=2):
    """The textbook's formulas, with these degrees of freedom."""
    y, n = data["y"], len(data["y"])
    X, new = np.c_[np.ones(n), data["a"], data["b"]], np.array([1, *NEW.values()])
    inverse = np.linalg.inv(X.T @ X)
    b = inverse @ X.T @ y
    sse, sst = np.sum((y - X @ b) ** 2), np.sum((y - y.mean()) ** 2)
    mse, law = sse / for_s(n), stats.t(for_t(n))
    se, star = np.sqrt(mse * np.diag(inverse)), law.ppf(0.975)
    values = mse, se, b / se, sides * law.sf(abs(b / se)), b - star * se, 1 - mse * (n - 1) / sst
    values += (stats.f.sf((sst - sse) / 2 / mse, 2, for_t(n)),)
    values += (new @ b + star * np.sqrt(mse * (1 + new @ inverse @ new)),)
    return dict(zip(NAMES, map(np.atleast_1d, values)))


def lost(names, *counts, figures=17, **options):
    rows = [work(each, *counts, **options) for each in TABLES]
    rounded = np.vectorize(lambda value: float(f"{value:.{figures}g}"))
    verdicts = EXAMINER.diagnose({name: [rounded(row[name]) for row in rows] for name in names})
    return [verdict for verdict in verdicts if not verdict.earns_points]


@pytest.mark.parametrize("count", COUNTS.values(), ids=COUNTS)
def test_one_wrong_count_used_throughout_costs_once(count):
    for names in [NAMES, *itertools.combinations(NAMES, 2)]:
        assert len(lost(names, count, count)) == 1, names
    assert len(lost(NAMES, count, count, figures=3)) == 1


@pytest.mark.parametrize("count", COUNTS.values(), ids=COUNTS)
def test_one_wrong_count_used_only_for_t_or_for_s_costs_once(count):
    assert len(lost(NAMES, lambda n: n - 3, count)) == 1
    assert len(lost(NAMES, count, lambda n: n - 3)) == 1


def test_two_wrong_counts_cost_twice():
    assert len(lost(["std_errors", "p_values"], COUNTS["n - 2"], COUNTS["n - 4"])) == 2


def test_another_mistake_is_named_on_top_of_a_wrong_count():
    verdicts = lost(["std_errors", "p_values"], COUNTS["n - 2"], COUNTS["n - 2"], sides=1)
    assert [verdict.mistakes for verdict in verdicts] == [(), ("one-sided",)]


LINE = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
PAIRS = {"": (2.2, 0.6), "_se": (0.88**0.5, 0.08**0.5), "_t": (2.2 / 0.88**0.5, 0.6 / 0.08**0.5)}


@pytest.mark.parametrize("aspect", PAIRS)
def test_one_number_twice_is_no_swap(aspect):
    def check(intercept, slope):
        answers = {"intercept" + aspect: intercept, "slope" + aspect: slope}
        return slr.check(answers, "y ~ x", LINE, quiet=True)

    intercept, slope = PAIRS[aspect]
    assert check(slope, intercept).mistakes == ["coefficients-swapped"]
    for value in intercept, slope:
        for result in check(value, value), check(round(value, 3), value):
            assert "coefficients-swapped" not in result.mistakes
            assert sum(verdict.earns_points for verdict in result.verdicts) == 1
