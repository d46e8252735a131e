"""Every row of docs/from-r.md gives R's answer.

The pieces of code in a row's two cells pair off in order, and each runs after the page's opening
lines. scripts/make_from_r_fixture.R runs the R side, so run it whenever that side changes.
"""

import ast
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import ROOT, assert_close, fixture
from matplotlib.collections import PathCollection

import slr

PAGE = (ROOT / "docs" / "from-r.md").read_text(encoding="utf-8")
LINES = [line.strip() for line in PAGE.splitlines() if line.lstrip().startswith("|")]
ROWS = [
    tuple(cell.strip() for cell in line.strip("|").split("|"))
    for line in LINES
    if line not in ("| R | Python |", "|---|---|")
]
STALE = "R has not run this. Run scripts/make_from_r_fixture.R."


def opening_lines(language):
    return re.search(rf"^```{language}\n(.*?)\n```", PAGE, re.MULTILINE | re.DOTALL)[1]


def evaluate(code):
    """The value of the last statement, as a prompt would show it."""
    names = {}
    *steps, last = ast.parse(f"{opening_lines('python')}\n{code}").body
    exec(compile(ast.Module(steps, []), "from-r.md", "exec"), names)
    return eval(compile(ast.Expression(last.value), "from-r.md", "eval"), names)


def tolerance(r_code):
    if "arima(" in r_code:
        return 1e-3  # R's search stops short of the maximum
    if "shapiro.test(" in r_code:
        return 1e-7  # both approximate this test, and their p-values agree to eight digits
    return 1e-9


def same_summary(summary, text, rtol):
    below_call = str(summary).partition("\n\n")[2]
    assert below_call.strip() == text.strip()


def same_fit(fit, expected, rtol):
    coefficients, text = expected
    assert_close(slr.coef(fit), coefficients, rtol)
    same_summary(slr.summary(fit), text, rtol)


def same_test(test, expected, rtol):
    p_value = test.pvalue if hasattr(test, "pvalue") else test.p_value  # scipy's name, or slr's
    assert_close([test.statistic, p_value], expected, rtol)


def same_frame(frame, columns, rtol):
    assert list(getattr(frame, "columns", frame)) == list(columns)
    for name, column in columns.items():
        assert_close(frame[name], column, rtol, label=name)


def same_description(table, expected, rtol):
    assert_close(table.loc[["min", "25%", "50%", "mean", "75%", "max"]], expected, rtol)


def same_text(words, expected, rtol):
    assert (words if isinstance(words, str) else list(words)) == expected


def same_points(plot, expected, rtol):
    """The figure marks the points that R's does, in any order. Lines and bands are not compared."""
    marks = []
    for ax in np.ravel(plot)[0].figure.axes:
        marks += [line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"]
        marks += [each.get_offsets() for each in ax.collections if type(each) is PathCollection]
    drawn = np.concatenate(marks)
    matches = np.isclose(drawn[:, None], expected, rtol, atol=0).all(axis=2)
    assert len(drawn) == len(expected)
    assert matches.any(axis=0).all() and matches.any(axis=1).all()


COMPARISONS = {
    "numbers": assert_close,
    "summary": same_summary,
    "fit": same_fit,
    "test": same_test,
    "frame": same_frame,
    "description": same_description,
    "text": same_text,
    "points": same_points,
}


def check_row(r_cell, python_cell):
    answers = fixture("from-r.json")["answers"]
    assert r_cell in answers, STALE
    r_codes, python_codes = (re.findall("`([^`]*)`", cell) for cell in (r_cell, python_cell))
    for r_code, code, answer in zip(r_codes, python_codes, answers[r_cell], strict=True):
        ((kind, expected),) = answer.items()
        COMPARISONS[kind](evaluate(code), expected, tolerance(r_code))


@pytest.fixture(autouse=True)
def in_the_project_with_no_windows(monkeypatch):
    monkeypatch.chdir(ROOT)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_row(row):
    check_row(*row)


def test_r_ran_this_page():
    saved = fixture("from-r.json")
    assert saved["setup"] == opening_lines("r"), STALE
    assert list(saved["answers"]) == [row[0] for row in ROWS], STALE


@pytest.mark.parametrize(
    "row",
    [
        ("`median(x)`", "`np.median(x)`"),  # right, but R has not been asked
        ("`summary(fit)`", "`slr.summary(line)`"),
        ("`lm(mpg ~ wt, d[-17, ])`", '`slr.lm("mpg ~ wt", d, subset=np.arange(32) != 17)`'),
        ("`shapiro.test(e)`", "`stats.shapiro(y)`"),
        ("`plot(fit)`", "`slr.plots.diagnostics(line, which=(1, 2, 3, 5))`"),
    ],
)
def test_a_wrong_row_is_noticed(row):
    with pytest.raises(AssertionError) as failure:
        check_row(*row)
    assert (STALE in str(failure.value)) == ("median" in row[0])
