"""Other tools' spellings answer with slr's own, and the call that each hint names is run here."""

import copy
import importlib
import itertools
import math
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from helpers import FIXTURES, assert_close, fixture

import slr
from slr.base.hints import HINTS, IN_FORMULAS, LOOKALIKES

x = np.array([1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12])
y = np.array([2.0, 4, 5, 4, 5, 8, 7, 9, 12, 9, 13, 12])
z = np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8])
DATA = {"x": x, "y": y, "z": z, "g": list("abc") * 4}
FITS = {"lm": slr.lm("y ~ x", DATA), "arima": slr.arima("y ~ x", DATA, (1, 0, 0))}

# The textbook's formulas for the linear fit.
X, n = np.column_stack([np.ones(12), x]), 12
inverse = np.linalg.inv(X.T @ X)
b = inverse @ X.T @ y
e, h = y - X @ b, np.diag(X @ inverse @ X.T)
sse, sst = e @ e, n * y.var()
s2 = sse / 10
se = np.sqrt(s2 * np.diag(inverse))
standard = e / np.sqrt(s2 * (1 - h))
student = standard * np.sqrt(9 / (10 - standard**2))
f, log_likelihood = (sst - sse) / s2, -n / 2 * (math.log(2 * math.pi * sse / n) + 1)
# fmt: off
VALUES = {
    "coef": b, "params": b, "intercept_": b[0], "slope": b[1], "bse": se, "tvalues": b / se,
    "pvalues": 2 * scipy.stats.t.sf(abs(b / se), 10), "cov_params": s2 * inverse,
    "conf_int": b[:, None] + np.outer(se, scipy.stats.t.ppf([0.025, 0.975], 10)),
    "rsquared": 1 - sse / sst, "r_squared": 1 - sse / sst, "rsquared_adj": 1 - s2 / (sst / 11),
    "fvalue": f, "f_pvalue": scipy.stats.f.sf(f, 1, 10), "rse": s2**0.5, "mse_resid": s2,
    "nobs": 12, "df_resid": 10, "deviance": sse, "ess": sst - sse, "llf": log_likelihood,
    "AIC": 6 - 2 * log_likelihood, "BIC": 3 * math.log(n) - 2 * log_likelihood, "resid": e,
    "fittedvalues": X @ b, "model_matrix": X, "predict": b @ [1, 13], "hatvalues": h,
    "rstandard": standard, "rstudent": student, "dffits": student * np.sqrt(h / (1 - h)),
    "cooks_distance": standard**2 * h / (2 * (1 - h)), "cor": math.sqrt(1 - sse / sst),
    "var": 13, "which_max": 11, "sd": math.sqrt(13), "mean": 6.5,
    # At p = 0.75 and q = 1, with one degree of freedom, where t is Cauchy and F is its square.
    "qt": 1, "pt": 0.75, "qf": math.tan(3 * math.pi / 8) ** 2, "pf": 0.5,
    "pnorm": (1 + math.erf(0.5**0.5)) / 2, "qnorm": 0.6744897501960817,
}
SANDWICHES = [
    inverse @ (X.T * squares) @ X @ inverse
    for squares in (e**2, e**2 * 12 / 10, e**2 / (1 - h), (e / (1 - h)) ** 2)
]
TOTALS = (X * e[:, None]).reshape(4, 3, 2).sum(axis=0)  # in each cluster of g
VALUES |= {f"cov_HC{k}": v for k, v in enumerate(SANDWICHES)}
VALUES |= {f"HC{k}_se": np.sqrt(np.diag(v)) for k, v in enumerate(SANDWICHES)}
VALUES |= {
    "vcovHC": SANDWICHES[3], "sandwich": SANDWICHES[0],
    "vcovCL": inverse @ TOTALS.T @ TOTALS @ inverse * 3 / 2 * 11 / 10,
}
# fmt: on


def run(call, **names):
    known = {"slr": slr, "numpy": np, "scipy": scipy, "pandas": pd, "data": DATA, "w": z}
    known |= {"X": X, "x": x, "y": y, "p": 0.75, "q": 1, "df": 1, "df1": 1, "df2": 1}
    known |= {"itertools": itertools, "frame": pd.DataFrame(DATA)[["x", "y", "z"]]}
    known |= {"g": DATA["g"], "k": 1, "breaks": 3}
    return eval(call, known | {"fit": FITS["lm"], "new_rows": {"x": 13}} | names)


def message(action, kind=slr.InputError):
    with pytest.raises(kind) as caught:
        action()
    return str(caught.value)


def offered(owner, name):
    return re.findall(r", use (.*)", message(lambda: getattr(owner, name), AttributeError))


@pytest.mark.parametrize("hint", HINTS, ids=lambda hint: hint.call)
def test_every_call_runs_on_each_fit_that_it_is_offered_to(hint, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,2\n")
    for kind in [hint.only] if hint.only else FITS:
        fit = slr.lm("y ~ x + z", DATA) if "vif" in hint.call else FITS[kind]
        assert run(hint.call, fit=fit, path=tmp_path / "d.csv") is not None
        for owner in fit, slr.summary(fit), slr:
            for name in hint.spellings.split():
                if not hasattr(owner, name) and (owner is not slr or not respells(name)):
                    assert hint.call in offered(owner, name)


def respells(name):
    if name in LOOKALIKES:
        return False
    return name.lower().replace("_", "") in [own.lower().replace("_", "") for own in dir(slr)]


@pytest.mark.parametrize("name", VALUES)
def test_the_call_gives_what_was_asked_for(name):
    np.testing.assert_allclose(run(offered(FITS["lm"], name)[0]), VALUES[name], rtol=1e-9)


def test_a_name_with_two_meanings_gets_both():
    np.testing.assert_allclose([run(call) for call in offered(FITS["lm"], "ssr")], [sse, sst - sse])


@pytest.mark.parametrize("owner", [slr, FITS["lm"]])
def test_type_two_tests_are_not_sent_to_the_sequential_table(owner):
    def rss(*columns):
        return np.linalg.lstsq(np.column_stack([np.ones(n), *columns]), y)[1][0]

    fit = slr.lm("y ~ x + z", DATA)
    additive, crossed = (np.array(run(call, fit=fit))[1:, 4] for call in offered(owner, "Anova"))
    none, both, full = rss(z), rss(x, z), rss(x, z, x * z)
    np.testing.assert_allclose(additive, np.array([none - both, rss(x) - both]) / (both / 9))
    np.testing.assert_allclose(crossed, np.array([none - both, both - full]) / (full / 8))


def r_answer(start, which=0):
    """What R gave for the row of docs/from-r.md that starts so."""
    (row,) = (v for k, v in fixture("from-r.json")["answers"].items() if k.startswith(start, 1))
    (answer,) = row[which].values()
    return answer


@pytest.mark.parametrize("in_formula", [False, True])
def test_steps_that_are_left_to_pandas_give_what_r_does(in_formula):
    cars = pd.read_csv(FIXTURES / "data" / "mtcars.csv").rename(columns={"mpg": "y"})

    def hinted(name, **names):
        if not in_formula:
            return run(*offered(slr, name), **names)
        said = message(lambda: slr.lm(f"y ~ {name}(x, k = 2)", DATA))
        return run(re.search(r", use (.*) \(at", said)[1], **names)

    assert_close(hinted("lag", x=cars["wt"]), r_answer("c(NA, head(x, -1))"))
    assert_close(hinted("diff", x=cars["wt"].to_numpy(), k=2), r_answer("diff(x)", 1))
    assert_close(np.bincount(hinted("cut", x=list(cars["wt"])).codes), r_answer("table(cut("))
    for name, formula in ("step", "y ~ ."), ("MASS::stepAIC", "y ~ wt + hp + disp"):
        found = hinted(name.removeprefix("MASS::"), fit=slr.lm(formula, cars))
        assert found == r_answer(f'sub("- ", "", {name}(')
    assert list(hinted("regsubsets", frame=cars)) == r_answer("names(coef(leaps::")


def test_a_lookalike_is_not_respelled():
    np.testing.assert_allclose(run(offered(slr, "BoxCox")[0]), 2 * (np.sqrt(y) - 1))
    assert len(offered(slr, "boxcox")) == 2
    assert "smaller σ²" in message(lambda: slr.Arima, AttributeError)


@pytest.mark.parametrize(("name", "each"), [("aic", 2), ("bic", math.log(n))])
def test_criteria_are_offered_with_and_without_sigma(name, each):
    found = [run(call) for call in offered(FITS["lm"], name)]
    np.testing.assert_allclose(found, np.array([3, 2]) * each - 2 * log_likelihood)


def test_sarimax_has_no_intercept():
    assert run(offered(slr, "SARIMAX")[0]).names == ("ar1", "x")


@pytest.mark.parametrize(
    "term", ["math.log(z, 2)", "np.max(x, z)", "np.mean(x, where = z)", "C(g, Sum)", "C(g, Poly)"]
)
def test_no_rewriting_loses_an_argument(term):
    said = message(lambda: slr.lm(f"y ~ {term}", DATA))
    assert "Write" not in said and "Did you mean" not in said


def test_a_series_is_not_sent_to_what_it_lacks():
    assert "Only a fit from slr.lm has R²" in message(
        lambda: FITS["arima"].rsquared, AttributeError
    )


def test_importing_a_name_shows_its_hint():
    assert "scipy.stats.t.ppf" in message(lambda: exec("from slr import qt"), ImportError)
    assert not hasattr(slr, "qt") and getattr(importlib.import_module("slr"), "qt", 1) == 1
    assert "Use slr.aic" in message(lambda: slr.AIC, AttributeError)


@pytest.mark.parametrize("name", ["glm", "rlm", "ccf", "dfbeta", "dt"])
def test_a_near_name_is_not_offered_for_another_function(name):
    with pytest.raises(AttributeError, match=r"It has ArimaFit, ") as caught:
        getattr(slr, name)
    assert caught.value.obj is None  # from which Python would pick a near name of its own


@pytest.mark.parametrize("name", ["pmean", "cummax", "asin", "sinh", "polym", "np.poly", "expm1"])
def test_nor_in_a_formula(name):
    assert "Add it to the data as a column" in message(lambda: slr.lm(f"y ~ {name}(x)", DATA))


@pytest.mark.parametrize("name", sorted(set(IN_FORMULAS) - {"C", "ln", "center"}))
def test_numpy_in_a_formula_is_rewritten_to_the_same_values(name):
    arguments = {1: "x / 3", 2: "x / 3, z", 3: "x > 4, x, z"}[IN_FORMULAS[name].count("{")]
    term = f"np.{name}({arguments})"
    cure = re.search(r"Write (.*) \(at", message(lambda: slr.lm(f"y ~ {term}", DATA)))[1]
    column = slr.model_matrix(slr.lm(f"y ~ I(z + {cure})", DATA))[:, 1]
    np.testing.assert_allclose(column, z + eval(term), rtol=1e-12)


@pytest.mark.parametrize(
    ("formula", "cure"),
    [
        ("y ~ C(g)", "Write factor(g)"),
        ("y ~ C(g, Treatment('b'))", "relevel(g, ref = 'b')"),
        ("y ~ C(g, Sum)", "only treatment coding"),
        ("y ~ C(g, contr = contr.helmert)", "only treatment coding"),
        ("y ~ pd.cut(z, 3)", "pandas.cut(x, breaks)"),
        ("y ~ z.shift(1)", "pandas.Series(x).shift(k)"),
        ("y ~ Q('z')", "backticks"),
        ("y ~ i(g)", "factor(g)"),
        ("y ~ LOG(z)", "log10(x)"),
        ("y ~ ln(z)", "Write log(z)"),
        ("y ~ center(z)", "Write scale(z, scale = FALSE)"),
        ("y ~ Log(z)", "Did you mean 'log'"),
        ("d$y ~ log(d$x)", "write 'y ~ log(x)'"),
        ("d['y'] ~ d[['body mass']]", "write 'y ~ `body mass`'"),
    ],
)
def test_other_formula_languages(formula, cure):
    assert cure in message(lambda: slr.lm(formula, DATA))


@pytest.mark.parametrize(
    "slip",
    [
        "slr.lm(data, 'y ~ x')",
        "slr.lm(x, y)",
        "slr.lm(list(x), tuple(y))",
        "slr.lm(pandas.DataFrame(data))",
        "slr.lm('y ~ x')",
        "slr.lm(X, y)",
        "slr.lm(y, X)",
        "slr.lm(pandas.DataFrame(X), y)",
        "slr.confint(fit, 'x')",
        "slr.predict(fit, 'confidence')",
        "slr.arima(data, 'y ~ x', (1, 0, 0))",
        "slr.arima(y, order=(1, 0, 0))",
        "slr.arima(y, (1, 0, 0))",
        "slr.predict(new_rows, fit)",
        "slr.interpret(new_rows, fit)",
        "slr.explain(new_rows, fit)",
        "slr.predict(fit, 5)",
    ],
)
def test_arguments_out_of_place_are_shown_in_place(slip):
    said = message(lambda: run(slip))
    cure = re.search(r"slr\.\w+\(.*", said)[0]
    assert cure.split("(")[0] == slip.split("(")[0] and "read_csv" not in said
    assert str(run(cure, p=1, d=0, q=0))


def test_results_that_are_not_fits():
    fit, line = FITS["lm"], slr.simple.regress(x, y)
    assert "slr.summary(fit).coefficients" in message(lambda: slr.coef(slr.summary(fit)))
    assert "line.predict(x)" in message(lambda: slr.predict(line, 5))
    assert "['leverage']" in message(lambda: slr.influence(fit).leverage, AttributeError)
    assert ".to_pandas()" in message(lambda: slr.influence(fit).head(), AttributeError)


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (-1, {"a": [3], "b": [6]}),
        (slice(0, 2), {"a": [1, 2], "b": [4, 5]}),
        (np.array([True, False, True]), {"a": [1, 3], "b": [4, 6]}),
        (["b"], {"b": [4, 5, 6]}),
    ],
)
def test_parts_of_a_file(key, expected, tmp_path):
    (tmp_path / "d.csv").write_text("a,b\n1,4\n2,5\n3,6\n")
    data = slr.read_csv(tmp_path / "d.csv")
    part = run(message(lambda: data[key], KeyError).partition(", use ")[2], data=data, rows=key)
    assert {name: column.tolist() for name, column in part.items()} == expected
    assert "data['a']" in message(lambda: data.a, AttributeError)


def test_only_a_file_is_told_to_be_read():
    assert "read_csv" in message(lambda: slr.lm("y ~ x", "cars.csv"))
    assert "read_csv" in message(lambda: slr.predict(FITS["lm"], "new.csv"))
    for values in [5, 6], x, pd.Series(x, name="x"), "elm", (5,):
        assert "{'x': [...]}" in message(lambda values=values: slr.predict(FITS["lm"], values))


@pytest.mark.parametrize("data", [DATA, pd.DataFrame(DATA), pl.DataFrame(DATA), x, list(x)])
def test_a_summary_of_data(data):
    cure = message(lambda: slr.summary(data)).partition(", use ")[2]
    assert "6.5" in str(run(cure, data=data))


@pytest.mark.parametrize("fit", FITS.values())
def test_coefficients_are_an_array_that_knows_its_names(fit):
    for each in fit, pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit):
        assert each.coefficients["x"] == fit.coefficients[-1]
        assert each.std_errors[["x"]].tolist() == [fit.std_errors[-1]]
    values, plain = fit.coefficients, np.array(fit.coefficients)
    assert isinstance(values, np.ndarray) and not values.flags.writeable
    assert repr(values) == repr(plain) and str(values) == str(plain)
    assert type(values.sum()) is type(values @ values) is np.float64
    assert type(values * 2) is type(values[1:]) is np.ndarray
    assert "Did you mean 'x'" in message(lambda: values["xx"])
    assert "slr.coef(fit)" in message(lambda: np.sort(values)["x"])


@pytest.mark.parametrize("fit", FITS.values())
def test_brackets_name_the_attribute_or_the_call(fit):
    for owner, key, words in [
        (fit, "coefficients", "Use .coefficients"),
        (slr.summary(fit), "coefficients", "Use .coefficients"),
        (fit, "fitted.values", "slr.fitted(fit)"),
    ]:
        with pytest.raises(TypeError, match=re.escape(words)):
            owner[key]
    with pytest.raises(TypeError, match="not iterable"):
        list(fit)
