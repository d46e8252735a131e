"""The working of `explain`: its displayed sums are evaluated, and its results compared with R's."""

import ast
import functools
import operator
import pkgutil
import re
from decimal import Decimal, localcontext

import numpy as np
import pytest
from helpers import FIVE, assert_close, dataset

import slr
from slr.base.arithmetic import PI
from slr.cli import main

MTCARS = dataset("mtcars")
WT, MPG = MTCARS["wt"], MTCARS["mpg"]
DATA = MTCARS | {
    "manual": MTCARS["am"] == 1,
    "total": WT + MTCARS["hp"],
    "huge": WT * 1e200,
    "vast": MPG * 1e170,
    "tiny": MPG * 1e-200,
    "stamp": 1.7e9 + np.arange(32),
    "w": np.arange(32) % 4,
}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
OPERATORS |= {ast.Div: operator.truediv, ast.Pow: operator.pow}


def calculate(text):
    """A displayed sum, through Python's parser and so independently of slr's."""
    text = re.sub(r"√([\d.]+)", r"√(\1)", text)
    for shown, typed in {"×": "*", "−": "-", "²": "**2", "√": "sqrt", "π": f"{PI}"}.items():
        text = text.replace(shown, typed)

    def value(node):
        if isinstance(node, ast.BinOp):
            return OPERATORS[type(node.op)](value(node.left), value(node.right))
        if isinstance(node, ast.UnaryOp):
            return -value(node.operand)
        if isinstance(node, ast.Call):
            return {"sqrt": Decimal.sqrt, "log": Decimal.ln}[node.func.id](value(node.args[0]))
        return Decimal(ast.get_source_segment(text, node))

    with localcontext(prec=50):
        return value(ast.parse(text, mode="eval").body)


def lines_of(text):
    """Each line, with those that continue it."""
    return [line.strip() for line in re.sub(r"\n +(?=[=+] )", " ", text).splitlines()]


def results(text, name):
    return [float(line.split(" = ")[-1]) for line in lines_of(text) if line.startswith(f"{name} =")]


def check_sums(text):
    """Every sum must round to the answer beside it. Returns the names of those checked."""
    checked = []
    for line in lines_of(text):
        name, *sides = line.split(" = ")
        if len(sides) > 1 and re.fullmatch(r"(log|[-+−×/()√²π\d.e ])+", sides[-2]):
            answer = Decimal(sides[-1])
            assert abs(calculate(sides[-2]) - answer) <= abs(answer) * Decimal("5.0001e-6"), line
            checked.append(name)
    for path in re.findall(r"\[(slr\.[\w.]+)\]", text):
        assert callable(pkgutil.resolve_name(path))
    return checked


def test_the_five_points_in_full():
    """The figures are those worked on paper in simple.py, to R's further digits."""
    assert lines_of(slr.explain(slr.lm("y ~ x", FIVE), {"x": [6]})) == lines_of(FIVE_WORKED)


FIVE_WORKED = """\
The working for y ~ x, with n = 5.
  b₀ is the coefficient of (Intercept).
  b₁ is the coefficient of x.
  y is y.
  x is x.

1. The means  [slr.simple.centre]
  Σx = 1 + 2 + 3 + 4 + 5 = 15
  x̄ = Σx / n = 15 / 5 = 3
  Σy = 2 + 4 + 5 + 4 + 5 = 20
  ȳ = Σy / n = 20 / 5 = 4

2. Sums of squares and products about the means  [slr.simple.regress]
  Sxx = Σ(x − x̄)² = (1 − 3)² + (2 − 3)² + (3 − 3)² + (4 − 3)² + (5 − 3)² = 10
  Sxy = Σ(x − x̄)(y − ȳ)
      = (1 − 3) × (2 − 4) + (2 − 3) × (4 − 4) + (3 − 3) × (5 − 4) + (4 − 3) × (4 − 4)
        + (5 − 3) × (5 − 4) = 6

3. The line  [slr.simple.regress]
  b₁ = Sxy / Sxx = 6 / 10 = 0.6
  b₀ = ȳ − b₁ × x̄ = 4 − 0.6 × 3 = 2.2

4. The residuals and their scatter  [slr.simple.regress]
  Every row has a fitted value ŷ and a residual e. For the first:
  ŷ = Σbx = 2.2 × 1 + 0.6 × 1 = 2.8
  e = y − ŷ = 2 − 2.8 = -0.8
  SSE = Σe² = (-0.8)² + 0.6² + 1² + (-0.6)² + (-0.2)² = 2.4
  df = n − coefficients = 5 − 2 = 3
  s = √(SSE / df) = √(2.4 / 3) = 0.894427

5. Standard errors  [slr.simple.slope_standard_error]
  SE(b₁) = s / √Sxx = 0.894427 / √10 = 0.282843
  SE(b₀) = s × √(1/n + x̄² / Sxx) = 0.894427 × √(1/5 + 3² / 10) = 0.938083

6. Tests against 0, where T has the t distribution on 3 df  [slr.distributions.two_sided_tail]
  t(b₀) = b₀ / SE(b₀) = 2.2 / 0.938083 = 2.34521
  p(b₀) = P(|T| > 2.34521) = 0.1007
  t(b₁) = b₁ / SE(b₁) = 0.6 / 0.282843 = 2.12132
  p(b₁) = P(|T| > 2.12132) = 0.124

7. Confidence intervals  [slr.simple.interval]
  95% of T lies within ±t*.
  t* = 3.18245
  lower = b₀ − t* × SE(b₀) = 2.2 − 3.182446 × 0.9380832 = -0.785399
  upper = b₀ + t* × SE(b₀) = 2.2 + 3.18245 × 0.938083 = 5.1854
  lower = b₁ − t* × SE(b₁) = 0.6 − 3.182446 × 0.2828427 = -0.300132
  upper = b₁ + t* × SE(b₁) = 0.6 + 3.18245 × 0.282843 = 1.50013

8. The share explained  [slr.simple.regress]
  SST = Σ(y − ȳ)² = 6
  SSR = SST − SSE = 6 − 2.4 = 3.6
  R² = SSR / SST = 3.6 / 6 = 0.6
  adjusted R² = 1 − (1 − R²) × (n − 1) / df = 1 − (1 − 0.6) × (5 − 1) / 3 = 0.466667

9. The F test  [slr.least_squares.f_statistic]
  SSR has k = 1 df. If no predictor matters, F follows F(1, 3).
  F = (SSR / k) / (SSE / df) = (3.6 / 1) / (2.4 / 3) = 4.5
  p = P(F > 4.5) = 0.124

10. Prediction 1 of 1, at x = 6  [slr.simple.Line.prediction_interval]
  ŷ = Σbx = 2.2 × 1 + 0.6 × 6 = 5.8
  That is an extrapolation: x = 6 is outside the range of the data (1 to 5).
  The confidence interval, for the mean response:
  SE(mean) = s × √(1/n + (x − x̄)² / Sxx) = 0.894427 × √(1/5 + (6 − 3)² / 10) = 0.938083
  lower = ŷ − t* × SE(mean) = 5.8 − 3.18245 × 0.938083 = 2.8146
  upper = ŷ + t* × SE(mean) = 5.8 + 3.18245 × 0.938083 = 8.7854
  The prediction interval, for one new response:
  SE(new) = √(SE(mean)² + s²) = √(0.938083² + 0.894427²) = 1.29615
  lower = ŷ − t* × SE(new) = 5.8 − 3.182446 × 1.296148 = 1.67508
  upper = ŷ + t* × SE(new) = 5.8 + 3.182446 × 1.296148 = 9.92492
"""


@pytest.mark.parametrize("weights, rows", [(None, 32), (None, 14), ("w", 14)])
@pytest.mark.parametrize(
    "formula",
    ["mpg ~ wt", "mpg ~ manual", "log(mpg) ~ log2(wt)", "mpg ~ wt + offset(qsec)", "mpg ~ stamp"]
    + ["mpg ~ 0 + wt", "mpg ~ 0 + manual", "mpg ~ wt * manual + offset(drat)", "tiny ~ wt + hp"]
    + ["mpg ~ wt + hp + total + qsec", "mpg ~ poly(wt, 2) + scale(hp)", "vast ~ huge"],
)
def test_the_arithmetic_is_shown_and_true(formula, weights, rows):
    fit = slr.lm(formula, DATA, weights, np.arange(rows))
    checked = check_sums(slr.explain(fit, level=0.9))
    # A sum that did not add up would be left out, so none may be missing.
    wanted = {"b₁", "SE(b₁)", "t(b₁)", "e", "df", "s", "SSR", "R²", "adjusted R²", "F", "SE(new)"}
    assert wanted | {"SE(mean)"} | ({"SSE"} if rows < 32 else set()) <= set(checked)
    assert checked.count("lower") == checked.count("upper") == fit.rank + 2
    assert checked.count("ŷ") == 2
    assert ("Sxy" in checked) == (rows < 32 and "ȳ" in checked)


def test_matrices_against_r():
    text = slr.explain(slr.lm("mpg ~ wt + hp", MTCARS), {"wt": [3], "hp": [100]})
    assert [" ".join(line.split()) for line in lines_of(text)[6:25]] == [
        "1. The normal equations, X′X b = X′y [slr.least_squares.normal_equations]",
        "X has a column for each coefficient. Each entry is Σuv for two columns u and v.",
        *["X′X:", "b₀ b₁ b₂", "b₀ 32 102.952 4694", "b₁ 102.952 360.901 16471.7"],
        *["b₂ 4694 16471.7 834278", "X′y:", "b₀ 642.9", "b₁ 1909.75", "b₂ 84362.7", ""],
        "2. Their solution, b = (X′X)⁻¹X′y [slr.least_squares.normal_equations]",
        "slr reaches the same b by making the columns orthogonal, which loses fewer digits.",
        *["C = (X′X)⁻¹:", "b₀ b₁ b₂", "b₀ 0.380048 -0.109421 2.20748e-05"],
        *["b₁ -0.109421 0.0595249 -0.000559591", "b₂ 2.20748e-05 -0.000559591 1.21228e-05"],
    ]
    expected = {"b₂": -0.03177295, "SE(b₁)": 0.6327335, "p(b₂)": 0.001451, "F": 69.21121}
    expected |= {"adjusted R²": 0.8148396, "SE(mean)": 0.5748499, "lower": 16.98362}
    for name, value in expected.items():
        assert_close(results(text, name)[-1], value, rtol=5e-6, label=name)
    for words in "b₁ = its row of C times X′y", "SE(b₁) = s × √C[b₁, b₁]", "x′Cx = Σx(Cx)":
        assert words in text
    assert "SE(mean) = s × √(x′Cx)" in text and "4. Standard errors, from the diagonal of C" in text


def test_the_notation_follows_the_model():
    line = slr.explain(slr.lm("y ~ x + offset(x)", FIVE, weights=[2, 1, 1, 1, 0]))
    for words in [
        "  y is y − offset(x).\n  w is a row's weight. A row of weight 0 does not count towards n.",
        "[slr.linear.lm.fit_design]\n  Σw = 2 + 1 + 1 + 1 + 0 = 5\n",
        "x̄ = Σwx / Σw = 11 / 5 = 2.2",
        "Sxx = Σw(x − x̄)²",
        "3. The line  [slr.linear.lm.fit_design]",
        "ŷ = Σbx + offset = ",
        "e = (y + offset) − ŷ = 2 − ",
        "df = n − coefficients = 4 − 2 = 2",
        "SE(b₀) = s × √(1/Σw + x̄² / Sxx)",
        "SST = Σw(y − ȳ)²",
        "for one new response of weight 2:",
    ]:
        assert words in line
    table = slr.explain(slr.lm("y ~ 0 + x + I(2 * x)", FIVE, weights=[1, 1, 1, 1, 2]))
    for words in [
        "  b₁ is the coefficient of x.\n  I(2 * x) is a combination of earlier columns, so it is",
        "X′WX b = X′Wy",
        "Σwuv for two columns u and v.\n  W has the weights on its diagonal.",
        "SST = Σwy² = 111\n",
        "adjusted R² = 1 − (1 − R²) × n / df",
    ]:
        assert words in table


def test_long_sums_and_wide_designs_are_cut_short():
    x = np.arange(1.0, 1001)
    text = slr.explain(slr.lm("y ~ x", {"x": x, "y": x + x % 2}), {"x": x[:30]})
    assert "Σx = 1 + 2 + 3 + … + 1000 = 500500" in text and "P(|T| > 18" in text
    assert ") < 1e-300" in text and "Prediction 10 of 30" in text and "Prediction 11" not in text
    wide = slr.explain(slr.lm("y ~ factor(x %% 20)", {"x": x, "y": np.sqrt(x)}))
    assert "The other 8 are found in the same way, and are not shown." in wide
    assert "SE(b₁₁)" in wide and "b₁₂" not in wide and "SE(b₁₁)" in check_sums(wide)


def test_fits_with_nothing_to_divide_by():
    exact = slr.explain(slr.lm("y ~ x", {"x": [1, 2, 3], "y": [2, 4, 6]}))
    assert "t(b₁) = b₁ / SE(b₁) = ∞" in exact and "p(b₀) = undefined" in exact and check_sums(exact)
    two = slr.explain(slr.lm("y ~ x", {"x": [1, 2], "y": [3, 5]}))
    assert "With no degrees of freedom there is no s, and so no test or interval." in two
    assert "SE(" not in two and two.endswith("ŷ = Σbx = 1 × 1 + 2 × 1 = 3")
    mean, nothing = (slr.explain(slr.lm(f"y ~ {k}", FIVE)) for k in (1, 0))
    assert "b₀" in check_sums(mean) and "R²" not in mean and "Prediction 1 of 1  [" in mean
    assert "s" in check_sums(nothing) and "X′X" not in nothing and "Tests" not in nothing
    assert "Standard errors" not in nothing and "t* = 2.57058" in nothing
    assert slr.explain(slr.lm("y ~ x", FIVE), {"x": [None]}).endswith(
        "There is none: a value is missing, or the row breaks a dependence in the data."
    )


def test_cancellation_gets_more_digits():
    checked = check_sums(
        slr.explain(slr.lm("Employed ~ GNP + Year + Population", dataset("longley")))
    )
    assert {"b₀", "b₁", "b₂", "b₃", "x′Cx"} <= set(checked)


@functools.cache
def series(formula, name, order):
    return slr.arima(formula, dataset(name), order)


def test_arima_against_r():
    text = slr.explain(series("value ~ 1", "lh", (1, 0, 0)), 2)
    assert lines_of(text)[:11] == [
        "The working for value ~ 1, with n = 48.",
        "φ₁ is the coefficient of ar1.",
        "b₁ is the coefficient of intercept.",
        "",
        "1. The model  [slr.arma.autocovariances]",
        "In period t, the response is Σbx plus an error u[t].",
        "u[t] is φ₁ u[t−1] + ε[t].",
        "The shocks ε are independent and normal, with standard deviation σ.",
        "",
        "2. The estimates that make the likelihood largest  [slr.arma.regress]",
        "Given φ and θ, least squares on the whitened data finds b. A search finds φ and θ.",
    ]
    expected = {"φ₁": [0.57393], "s": [0.444398], "log L": [-29.37916], "AIC": [64.75832]}
    expected |= {"ŷ": [2.692626, 2.573609], "SE": [0.444398, 0.512388], "z*": [1.959964]}
    expected |= {"D": [-np.log(1 - 0.57393**2) / 2]}  # only the first value needs shrinking
    for name, values in expected.items():
        assert_close(results(text, name), values, rtol=1e-4, label=name)
    assert_close(results(text, "SE(φ₁)"), [0.1161], rtol=1e-3)
    for words in [
        "3. The errors, the shocks and the likelihood  [slr.arma.log_likelihood]\n"
        "  Every observed period has an error u. For the first:\n  u = y − (Σbx) = 2.4 − (2.41",
        "  Its residual e is what earlier errors did not foretell, scaled to variance σ².\n",
        "  D is the log of the factor by which whitening shrinks volumes.\n",
        "log L = −n/2 × (log(2 × π × s²) + 1) − D",
        "AIC = −2 × log L + 2 × parameters",
        "4. Standard errors  [slr.arma.curvatures]\n"
        "  The more sharply log L curves at its peak, the smaller they are.\n",
        "5. Tests against 0, where Z is standard normal",
        "  û is the error expected, given those so far. SE counts the shocks still to come.\n",
        "Period 2 after the data:\n  ŷ = Σbx + û = 2.41",
    ]:
        assert words in text


@pytest.mark.parametrize(
    "formula, name, order, model",
    [
        (
            "value ~ time",
            "LakeHuron",
            (2, 0, 1),
            "u[t] is φ₁ u[t−1] + φ₂ u[t−2] + ε[t] + θ₁ ε[t−1]",
        ),
        (
            "value ~ time + offset(time/9)",
            "LakeHuron",
            (0, 1, 1),
            "done 1 time.\n  v[t] is ε[t] + θ₁",
        ),
        ("value ~ 1", "presidents", (1, 0, 0), "u = y − (Σbx) = 87 − "),
        ("value ~ 1", "presidents", (0, 2, 0), "done 2 times."),
    ],
)
def test_arima_arithmetic(formula, name, order, model):
    fit = series(formula, name, order)
    time = dataset(name)["time"]
    text = slr.explain(fit, {"time": time[-1] + (time[1] - time[0]) * np.arange(1, 3)})
    assert model in text and {"u", "s", "log L", "AIC", "upper"} <= set(checked := check_sums(text))
    assert checked.count("ŷ") == 2
    assert ("Forecasts" in slr.explain(fit)) == (formula == "value ~ 1")


def test_arima_warnings_are_passed_on():
    fit = slr.arima("y ~ 1", {"y": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]}, (0, 2, 1))
    assert set(fit.notes[0].splitlines()) <= set(lines_of(slr.explain(fit)))


def test_the_command_line_and_a_bad_level(tmp_path, capsys):
    (path := tmp_path / "five.csv").write_text("x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n")
    assert main(["fit", str(path), "y ~ x", "--at", "x=6", "--explain"]) == 0
    assert "b₁ = Sxy / Sxx = 6 / 10 = 0.6" in capsys.readouterr().out
    with pytest.raises(slr.InputError, match="level"):
        slr.explain(slr.lm("y ~ x", FIVE), level=95)


def test_weighted_matrices_hold_the_weights():
    cars = dataset("mtcars")
    text = slr.explain(slr.lm("mpg ~ wt + cyl", cars, weights="carb"))
    assert f" {cars['carb'] @ cars['cyl'] ** 2:g}" in text


def test_forecast_lines_are_named_in_turn():
    lines = lines_of(slr.explain(series("value ~ 1", "lh", (1, 0, 0)), 2))
    assert [line for line in lines if line.startswith("Period")] == [
        f"Period {k} after the data:" for k in (1, 2)
    ]
    for start in "lower = ŷ − z* × SE =", "SSE = Σe² =", "s = √(SSE / n) =":
        assert any(line.startswith(start) for line in lines)


@pytest.mark.parametrize("weights", [None, "w"])
def test_a_constant_response_has_its_own_value_as_its_mean(weights):
    text = slr.explain(slr.lm("y ~ wt", DATA | {"y": np.full(32, 0.1)}, weights))
    assert results(text, "Sxy") == [0] and "(0.1 − 0.1)" in text


def test_an_empty_model_with_extreme_weights():
    text = slr.explain(slr.lm("y ~ 0", FIVE, weights=[1e90] * 5))
    assert results(text, "SSE") == [86e90] and "s" in check_sums(text)
