"""Formulas, kinds of data, limits, and the messages that bad input gets."""

import contextlib
import copy
import datetime
import math
import pickle
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import FIVE, assert_close
from hypothesis import example, given, settings
from hypothesis import strategies as st

import slr

DATA = {
    "y": [2.0, 4.5, 5.0, 4.0, 7.5, 6.0, 9.0, 3.0],
    "x": [1, 2, 3, None, 5, 6, 8, 4],
    "g": ["b", "a", "b", "a", None, "a", "b", "b"],
    "flag": [True, False, False, True, True, None, True, False],
}
DAYS = [datetime.date(1970, 1, 1 + x) for x in FIVE["x"]]
TIMES = [datetime.datetime(1970, 1, 1, 0, 0, x) for x in FIVE["x"]]


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(DATA, index=list("abcdefgh")),
        pd.DataFrame(DATA).convert_dtypes(),
        pd.DataFrame(DATA).astype({"g": "category"}),
        pl.DataFrame(DATA),
        pl.DataFrame(DATA).cast({"g": pl.Categorical}),
        {name: np.array(column, object) for name, column in DATA.items()},
        {name.upper(): tuple(column) for name, column in DATA.items()},
        DATA | {"x": np.ma.masked_equal([1, 2, 3, -9, 5, 6, 8, 4], -9), "y": np.c_[DATA["y"]]},
        DATA | {"x": [1, Decimal(2), Fraction(3), pd.NA, np.int8(5), 6, 8, 4], "unused": [1]},
        DATA | {"g": ["b", "a", "b", "a", math.nan, "a", "b", "b"]},
    ],
)
def test_every_container_gives_the_same_fit(data):
    fit = slr.lm("y ~ x + g + flag", data)
    x = [[1, 1, 1, 1], [1, 2, 0, 0], [1, 3, 1, 0], [1, 8, 1, 1], [1, 4, 1, 0]]
    assert fit.names == ("(Intercept)", "x", "gb", "flagTRUE")
    assert_close(slr.coef(fit), np.linalg.lstsq(x, [2, 4.5, 5, 9, 3], rcond=None)[0])
    labels = getattr(data, "index", range(1, 9))
    assert list(slr.residuals(fit).labels) == [str(labels[i]) for i in (0, 1, 2, 6, 7)]


@pytest.mark.parametrize(
    "g",
    [
        slr.factor(DATA["g"], levels=["b", "unused", "a"]),
        pd.Categorical(DATA["g"], categories=["b", "a"]),
        pd.Series(pd.Categorical(DATA["g"], categories=["b", "a"], ordered=True)),
        pl.Series(DATA["g"], dtype=pl.Enum(["b", "a"])),
    ],
)
def test_declared_levels_set_the_baseline(g):
    assert slr.lm("y ~ g", DATA | {"g": g}).names == ("(Intercept)", "ga")


@pytest.mark.parametrize(
    "x",
    [
        DAYS,
        np.array(DAYS, "datetime64[D]"),
        pl.Series(DAYS),
        TIMES,
        pd.Series(TIMES),
        pl.Series(TIMES),
        pd.Series(TIMES).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        np.arange(1, 6, dtype="m8[s]"),
    ],
)
def test_dates_count_days_and_times_count_seconds(x):
    fit = slr.lm("y ~ x", FIVE | {"x": x})
    assert_close(slr.coef(fit), [2.2, 0.6])
    assert_close(slr.predict(fit, {"x": x}), [2.8, 3.4, 4, 4.6, 5.2])


def test_a_category_of_numbers_is_a_factor_in_a_wide_frame():
    frame = pd.DataFrame(np.sin(np.arange(200.0) ** 2).reshape(20, 10), columns=list("yabcdefghi"))
    frame["dose"] = pd.Categorical([0.5, 1.5] * 10)
    assert slr.lm("y ~ .", frame).names[-1] == "dose1.5"


def test_new_dates_are_counted_as_the_fitted_ones_were():
    fit = slr.lm("y ~ x", FIVE | {"x": DAYS})
    for new in [datetime.datetime(1970, 1, 11)], ["1970-01-11"]:
        assert_close(slr.predict(fit, {"x": new}), [8.2])
    assert slr.lm("y ~ x", FIVE | {"x": DAYS}, subset="x > '1970-01-03'").n == 3


def test_inputs_are_neither_changed_nor_kept():
    data = {name: np.array(column, float) for name, column in FIVE.items()}
    weights, before = np.ones(5), copy.deepcopy(data)
    fit = slr.lm("y ~ x", data, weights)
    assert all((data[name] == before[name]).all() and data[name].flags.writeable for name in data)
    data["x"][:] = data["y"][:] = weights[:] = 9
    assert_close(
        slr.predict(fit, interval="prediction")[0, :2], [2.8, 2.8 - 3.182446305 * math.sqrt(1.28)]
    )
    for array in slr.coef(fit), slr.residuals(fit), slr.summary(fit).coefficients:
        with pytest.raises(ValueError, match="read-only"):
            np.asarray(array)[0] = 1
    assert str(slr.summary(pickle.loads(pickle.dumps(fit)))) == str(slr.summary(fit))


@pytest.mark.parametrize(
    "subset",
    [
        [False, True, True, True, False],
        [1, 2, 3],
        range(1, 4),
        "x > 1 & !(x == 5)",
        "x %in% c(2, 3, 4)",
    ],
)
def test_subsets(subset):
    assert slr.residuals(slr.lm("y ~ 1", FIVE, subset=subset)).to_dict() == pytest.approx(
        {"2": -1 / 3, "3": 2 / 3, "4": -1 / 3}
    )


def test_names():
    data = {
        "Y": FIVE["y"],
        "Obs no.": FIVE["x"],
        "cafe\u0301": [1, 0, 0, 1, 3],
        "T": [5, 1, 2, 8, 3],
    }
    assert slr.lm("y ~ .", data).names[1:] == ("`Obs no.`", "cafe\u0301", "T")
    assert slr.lm("y ~ . - CAFÉ - T", data).names[1:] == ("`Obs no.`",)
    assert slr.lm("y ~ Obs.no. + poly(T, 2, raw = T)", data).rank == 4
    assert_close(slr.coef(slr.lm("y ~ x", FIVE | {"X": [0, 0, 1, 0, 0]}))["x"], 0.6)


def test_levels_that_look_alike_are_pointed_out():
    data = FIVE | {"g": ["male", "Male", "male.", "female", "male"]}
    assert "'male', 'Male', 'male.' of g" in refusal("y ~ g", data)
    assert "Respell" in refusal("y ~ g", FIVE | {"g": ["a", "ａ", "b", "b", "a"]})
    with pytest.warns(slr.DataWarning, match="separate") as caught:
        assert slr.lm("y ~ factor(g)", data).rank == 4
    assert caught[0].filename == __file__


def test_new_rows():
    fit = slr.lm("y ~ g + flag + offset(x)", DATA)
    new = {"g": ["a", None, "a"], "flag": [False, False, False], "x": [2, 2, None]}
    assert_close(slr.predict(fit, new), [4.5, None, None])
    assert_close(slr.predict(slr.lm("y ~ x", FIVE), {"x": 6}), [5.8])
    assert_close(slr.predict(slr.lm("y ~ 1", FIVE), {"x": [1, 2]}), [4, 4])
    coded = slr.lm("y ~ g", FIVE | {"g": slr.factor([1, 1, 2, 2, 2])})
    assert_close(slr.predict(coded, {"g": [1.0]}), [3])
    compared = slr.lm("y ~ I(g == 'b') + relevel(g, 'b')", DATA)
    assert_close(slr.predict(compared, {"g": ["a"]}), [14.5 / 3])


def refusal(formula, data=DATA, **options):
    with pytest.raises(slr.InputError) as caught:
        slr.lm(formula, data, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "marked",
    [
        "y ~ x + ▸* g",
        "y ~ (x + g▸",
        "y ~ x ▸g",
        "y ~ x + ▸2",
        "y ~ x^▸g",
        "y ~ ▸lg(x)",
        "y ~ ▸`x",
        "y ▸= x",
        "y ~ x ~ ▸g",
        "▸~ x",
        "y ~ ▸log(g)",
        "y ~ x▸$g",
        "y ~ ▸poly(x, 1.5)",
        "y ~ ▸mean(x)",
        "y ~ ▸log()",
        "y ~ ▸__import__('os')",
        "y ~ ▸relevel(g, 'c')",
        "y ~ ▸relevel(x, 1)",
        "y ~ I(▸x:y)",
        "y ~ log(x▸",
    ],
)
def test_a_formula_error_points_at_the_character(marked):
    *_, line, caret = refusal(marked.replace("▸", "")).split("\n")
    assert (line, caret.index("^")) == ("  " + marked.replace("▸", ""), 2 + marked.index("▸"))


@pytest.mark.parametrize(
    "formula, data, options, words",
    [
        ("y ~ flg", DATA, {}, "Did you mean 'flag'"),
        ("y + x", DATA, {}, "no ~"),
        (DATA, "y ~ x", {}, "The formula comes first"),
        (None, DATA, {}, "formula comes first"),
        ("g ~ x", DATA, {}, "response g"),
        ("y ~ xx", FIVE | {"XX": [1] * 5, "Xx": [1] * 5}, {}, "any of the columns"),
        ("y ~ x", FIVE | {"x": [1, 2]}, {}, "x has 2 rows, but y has 5"),
        ("y ~ x", {"x": [], "y": []}, {}, "no rows"),
        ("y ~ x", FIVE | {"x": [1, 2, "3a", 4, 5]}, {}, "row 3 has '3a'"),
        ("y ~ x", {"y": range(6), "x": ["1", "2", "3", "4", "5", "six"]}, {}, "row 6 has 'six'"),
        ("y ~ x", FIVE | {"x": [1j] * 5}, {}, "complex"),
        ("y ~ x", FIVE | {"x": np.ones((5, 2))}, {}, "shape"),
        ("y ~ x", FIVE | {"x": [1, math.inf, 3, 4, 5]}, {}, "x is infinite in row 2"),
        ("y ~ I(x * 1e200):I(y * 1e200)", FIVE, {}, "too large"),
        ("y ~ x", FIVE, {"weights": [0] * 5}, "weight of zero"),
        ("y ~ x", FIVE, {"weights": [1e200] * 5}, "Rescale"),
        ("y ~ x", DATA, {"weights": "g"}, "weights must be numbers"),
        ("y ~ x", FIVE, {"subset": [True]}, "1 values"),
        ("y ~ x", FIVE, {"subset": [-1]}, "numbered from 0"),
        ("y ~ x", FIVE, {"subset": [5]}, "numbered from 0"),
        ("y ~ x", FIVE, {"subset": "x"}, "a condition"),
        ("y ~ x", FIVE, {"subset": "x > 9"}, "leaves no rows"),
        ("y ~ x", FIVE, {"tol": -1}, "tol must"),
    ],
)
def test_bad_input_names_its_cause(formula, data, options, words):
    assert words in refusal(formula, data, **options)


WIDE = {"y": np.arange(200_000.0), "id": np.arange(200_000) % 4000}


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ " + "id + " * 30_000 + "1",
        "y ~ " + "(" * 5000 + "id" + ")" * 5000,
        "y ~ " + "-" * 5000 + "id",
        "y ~ " + "*".join(f"x{k}" for k in range(40)),
        "y ~ (" + "+".join(f"x{k}" for k in range(3000)) + ")^9",
        "y ~ (" + "+".join(f"x{k}" for k in range(1400)) + ")^9",
        "y ~ " + "+".join(f"poly(id + {k}, 100)" for k in range(30)),
        "y ~ factor(y)",
        "y ~ poly(id, 1e9)",
        "y ~ factor(id)",
        "y ~ poly(id, 2):factor(id)",
    ],
    ids=lambda formula: formula[:24],
)
def test_limits_are_enforced_before_allocating(formula):
    tracemalloc.start()
    message = refusal(formula, WIDE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit" in message and peak < 5e7


def test_identifiers_can_be_left_out_or_compared_but_not_fitted():
    data = {"y": np.arange(60_000.0), "id": [None, *(f"p{k}" for k in range(59_999))]}
    assert slr.lm("y ~ . - id", data, subset="id != 'p7'").n == 59_998
    assert slr.lm("y ~ id", data, subset=[10, 11]).names == ("(Intercept)", "idp9")
    assert "id has 59,999 levels" in refusal("y ~ id", data)


def test_a_long_formula_is_not_a_deep_one():
    assert (
        slr.lm(
            "y ~ " + " + ".join(["x"] * 3000) + " + I(" + "+".join(["x"] * 3000) + ")", FIVE
        ).rank
        == 2
    )


TOKENS = [
    *"xyg~+-*/:^(),.01'`=<!&| ",
    "flag",
    "log(",
    "poly(",
    "I(",
    "factor(",
    "c(",
    "%in%",
    "TRUE",
    "2",
    "offset(",
    "'a'",
]
ATOMS = st.sampled_from(
    ["x", "y", "g", "flag", ".", "0", "1", "2", "1e400", "'a'", "T", "pi", "c()"]
)
NAMES = st.sampled_from(
    [
        "",
        "-",
        "!",
        "I",
        "log",
        "poly",
        "scale",
        "factor",
        "relevel",
        "offset",
        "c",
        "sd",
        "is.na",
        "sqrt",
    ]
)
OPERATORS = st.sampled_from([*"+-*/:^<&|,", "==", "%in%", "%%", ", raw =", ", levels ="])
TREES = st.recursive(
    ATOMS,
    lambda t: st.builds("{}({})".format, NAMES, t) | st.builds("{} {} {}".format, t, OPERATORS, t),
    max_leaves=5,
)


@settings(max_examples=15 * settings().max_examples)
@given(st.text(max_size=12) | st.lists(st.sampled_from(TOKENS), max_size=9).map("".join) | TREES)
@example("factor(scale(g %in% g))")  # every value is missing, so the factor has no levels
@pytest.mark.filterwarnings("ignore::slr.DataWarning")
def test_any_formula_gives_a_fit_or_an_input_error(text):
    for formula in text, f"y ~ {text}", f"{text} ~ x":
        with contextlib.suppress(slr.InputError):
            fit = slr.lm(formula, DATA)
            assert str(slr.summary(fit)) and len(slr.report(fit, DATA)["predicted"]) == 8
