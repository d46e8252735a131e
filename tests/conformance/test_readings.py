"""Exact answers for the floats that a library receives, worked out here in Fractions."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import slr
from slr.conformance.case import Case
from slr.conformance.catalogue import built_in
from slr.conformance.judging import judge

X = [1e9 + k / 10 for k in range(12)]
U = [0.3, 1.7, 0.9, 2.2, 0.1, 1.3, 2.9, 0.7, 1.1, 2.3, 0.6, 1.9]
Y = [2.1, 3.9, 6.2, 7.8, 10.1, 12.2, 13.8, 16.1, 18.3, 19.7, 22.4, 23.9]
LINE = [[1, x] for x in X]


def typed(value):
    return Fraction(str(value))


def dot(a, b):
    return sum(Fraction(u) * Fraction(v) for u, v in zip(a, b, strict=True))


def solve(rows, y, weights=None):
    """The normal equations, which lose nothing in exact arithmetic."""
    columns = list(zip(*rows))
    weighted = [
        [Fraction(v) * Fraction(w) for v, w in zip(c, weights or [1] * len(y))] for c in columns
    ]
    system = [[dot(left, right) for right in [*columns, y]] for left in weighted]
    for k in range(len(columns)):
        pivot = [v / system[k][k] for v in system[k]]
        system = [[v - row[k] * p for v, p in zip(row, pivot)] for row in system]
        system[k] = pivot
    return [row[-1] for row in system]


def floats(values):
    return [float(value) for value in values]


def coefficients(rows, y=Y):
    return {"coefficients": floats(solve(rows, y))}


def refused(*arguments, **options):
    with pytest.raises(AssertionError, match="correct digits"):
        slr.assert_matches(*arguments, **options)


@pytest.mark.parametrize("table", [dict, pd.DataFrame])
@pytest.mark.parametrize("digits", [None, 10, 15])
@pytest.mark.parametrize("read", [Fraction, typed])
def test_every_input_is_read_the_same_way(read, digits, table):
    y, offset, new_x = [1e8 + v for v in Y], [1e7 + u for u in U], 1e9 + 0.33
    rows, w = [[1, read(x)] for x in X], [read(u) for u in U]
    rest = [read(v) - read(o) for v, o in zip(y, offset)]
    b = solve(rows, rest, w)
    e = [v - dot(row, b) for row, v in zip(rows, rest)]
    results = {
        "coefficients": floats(b),
        "residuals": floats(e),
        "sigma": math.sqrt(dot(w, [v * v for v in e]) / 10),
        "predicted": float(dot([1, read(new_x)], b) + read(-9e7 - 0.1)),
    }
    data, new = table({"x": X, "y": y, "o": offset}), table({"x": [new_x], "o": [-9e7 - 0.1]})
    slr.assert_matches(results, "y ~ x + offset(o)", data, digits, weights=U, newdata=new)


def test_the_oracle_still_reads_decimals():
    expected = coefficients([[1, typed(x)] for x in X], [typed(y) for y in Y])
    assert slr.oracle("y ~ x", {"x": X, "y": Y})["coefficients"] == expected["coefficients"]


def test_readings_cannot_be_mixed():
    data = {"x": X, "y": Y}
    ours, theirs = slr.oracle("y ~ x", data), coefficients(LINE)["coefficients"]
    slr.assert_matches({"coefficients": theirs}, "y ~ x", data, 15)
    refused({"coefficients": [ours["coefficients"][0], theirs[1]]}, "y ~ x", data)
    refused({"coefficients": theirs, "sigma": ours["sigma"]}, "y ~ x", data)
    refused({"coefficients": np.add(ours["coefficients"], theirs) / 2}, "y ~ x", data)


@pytest.mark.parametrize(
    "square", [lambda x: Fraction(x) ** 2, lambda x: float(typed(x) ** 2), lambda x: x * x]
)
def test_a_computed_column(square):
    x = [1e4 + u for u in U]
    results = coefficients([[1, v, square(v)] for v in x])
    slr.assert_matches(results, "y ~ x + I(x^2)", {"x": x, "y": Y}, 15)


def test_missing_rows_and_factors():
    g = ["a", "b"] * 6
    rows = [[1, x, level == "b", x * (level == "b")] for x, level in zip(X, g)]
    data = {"x": [*X, math.nan, 1.5], "g": [*g, "a", "b"], "y": [*Y, 1.0, 2.0]}
    slr.assert_matches(coefficients(rows), "y ~ x * g", data, 15, weights=[1] * 13 + [None])


def test_a_threshold_keeps_its_meaning():
    formula, data = "y ~ x + I(u > 0.1)", {"x": X, "u": [0.0, *U[1:]], "y": Y}
    slr.assert_matches(coefficients([[1, x, u > 0.1] for x, u in zip(X, data["u"])]), formula, data)
    refused(coefficients([[1, x, u >= 0.1] for x, u in zip(X, data["u"])]), formula, data)


def test_decimals_are_not_rounded():
    data = {"x": [Decimal(str(x)) for x in X], "y": Y}
    refused(coefficients(LINE), "y ~ x", data)


@pytest.mark.parametrize("digits", [None, 10])
def test_columns_that_are_aliased_as_decimals_stay_aliased(digits):
    total = [float(typed(x) + typed(u)) for x, u in zip(X, U)]
    formula, data = "y ~ x + u + total", {"x": X, "u": U, "total": total, "y": Y}
    refused(coefficients([[1, *row] for row in zip(X, U, total)]), formula, data, digits)
    a, b, c = floats(solve([[1, *row] for row in zip(X, U)], Y))
    slr.assert_matches({"coefficients": [a, b, c, None]}, formula, data, digits)
    a, b, c = floats(solve([[1, *row] for row in zip(U, total)], Y))
    slr.assert_matches({"coefficients": [a, None, b, c]}, formula, data, digits)


@pytest.mark.filterwarnings("ignore:No prediction")
def test_no_reading_predicts_what_the_data_cannot():
    data, new = {"u": U, "copy": U, "y": Y}, {"u": [1.0], "copy": [2.0]}
    guess = float(sum(solve([[1, u] for u in U], Y)))
    refused({"predicted": guess}, "y ~ u + copy", data, newdata=new)


def test_a_convention_holds_in_either_reading():
    w = [0, *U[1:]]
    b = solve(LINE, Y, w)
    sse = dot(w, [(Fraction(y) - dot(row, b)) ** 2 for row, y in zip(LINE, Y)])
    results = {"coefficients": floats(b), "sigma": math.sqrt(sse / 10)}  # 11 rows have weight
    slr.assert_matches(results, "y ~ x", {"x": X, "y": Y}, 14, weights=w)


def test_a_fit_that_is_exact_only_in_floats():
    x = [u / 7 for u in U]
    data = {"x": x, "y": [2 * v for v in x]}
    slr.assert_matches({"coefficients": [1e-16, 2], "sigma": 0}, "y ~ x", data)


def test_a_plain_fault_quotes_the_oracle():
    case = Case("", "", "", "y ~ x", {"x": X, "y": Y})
    sigma = case.report["sigma"]
    assert f"should be {sigma!r}:" in judge(case, {"sigma": 1.01 * sigma}).faults[0]


@pytest.mark.parametrize("group", ["offsets", "conditioning", "weights"])
def test_the_exact_answer_to_a_request_has_every_digit(group):
    def exact(request):
        b = solve(request["x"], request["y"], request["weights"])
        return {
            "coefficients": floats(b),
            "predicted": [float(dot(r, b)) for r in request["new_x"]],
        }

    result = slr.conform(exact, only=group)
    assert result and min(result.digits.values()) >= 15


def test_a_careless_answer_has_fewer():
    def careless(request):
        q, r = np.linalg.qr(request["x"])
        return {"coefficients": np.linalg.solve(r, q.T @ request["y"])}

    assert slr.conform(careless, only="offsets").digits["coefficients"] < 10


def test_exported_tolerances_cover_every_reading():
    """So an exported case needs only the oracle's answers."""
    for case in (case for case in built_in() if not case.order):
        for reading in case.readings:
            for key, target in case.targets.items():
                gap = abs(reading.numbers[key] - target.truth)
                assert not (gap > target.allowance / 100).any(), (case.id, key)


def test_a_student_may_use_either_reading():
    intercept, slope = coefficients(LINE)["coefficients"]
    data = {"x": X, "y": Y}
    assert slr.check({"intercept": intercept, "slope": slope}, "y ~ x", data, quiet=True)
    assert not slr.check({"slope": 1.1 * slope}, "y ~ x", data, quiet=True)
