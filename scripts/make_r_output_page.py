"""Write docs/r-output.md: R's print-outs, with each number linked to the line that derives it.

Run it after a change to the chapters, as the links go by line. It needs no R.
"""

import html
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SETUP = """\
import numpy as np
from slr import arma, distributions, least_squares, read_csv

cars, huron = read_csv("fixtures/data/mtcars.csv"), read_csv("fixtures/data/LakeHuron.csv")
X, y = np.c_[np.ones(32), cars["wt"], cars["hp"]], cars["mpg"]
fit = least_squares.regress(X, y)
series = arma.regress(np.c_[np.ones(98), huron["time"] - 1920], huron["value"], p=2, q=0)
"""
TOP = f"""\
# Every number that R prints

This is R's own output. Each number is a link to the line of [a chapter](../README.md#learn) that
derives it, and pointing at it shows the Python that gives it, after this:

```python
{SETUP}```

In R, `fit` is `lm(mpg ~ wt + hp, mtcars)`, and `new` is a car with `wt = 3` and `hp = 150`.
"""
WORDS = {
    "summary": "## The summary",
    "anova": """\
## The analysis of variance

Each row is what its term adds to those *above* it, over the s² of the *whole* model.
`mpg ~ wt` alone has F = 91.38, because its s² still holds what `hp` explains. `Mean Sq` is
`Sum Sq` over `Df`.""",
    "confint": "## Intervals and predictions",
    "AIC": "## AIC",
    "round": """\
## The axes of the diagnostic plots

`plot(fit)` draws `residual` against `fitted`, `standardised` against the normal `quantile`, its
`root` against `fitted`, and `standardised` against `leverage`, with contours of `cook`. This table
gathers them for two of the cars. `root` is √|standardised|.""",
    "lake": """\
## ARMA errors

The level of Lake Huron, with a trend in `year`, which counts from 1920, and AR(2) errors.""",
}
NUMBER = r"(?:< )?-?\d+\.?\d*(?:e-\d+)?"
# Calls, headings and the labels of rows hold digits too.
LABELS = r"^(?:>|lm\(|arima\().*|\b[13]Q|[\d.]+ %|^1 |\[\d,?\]|[A-Za-z^]\d"
TOKEN = re.compile(f"{LABELS}|(?P<number>{NUMBER})", re.MULTILINE)
Link = tuple[str, str, str]  # the Python, the chapter, and how the line begins


def third(python: str, line: str) -> Link:
    return python, "least_squares", line


def both(python: str, line: str, chapter: str = "least_squares") -> list[Link]:
    return [(f"{python}[{i}]", chapter, line) for i in range(2)]


def links() -> list[Link]:
    """One for each number, in the order in which R prints them."""
    df, row = third("fit.df", "# THE FIT"), "[1, 3, 150]"
    mean = third(f"fit.mean_at({row})[0]", "def mean_at")
    sums = "least_squares.sequential_sums_of_squares(X, y)", "def sequential_sums_of_squares"
    columns = {"coefficients": "def normal_equations", "std_errors": "# THE STANDARD ERRORS"}
    columns |= {"t_values": "t_values = "}
    found = [third(f"fit.residual_quartiles[{i}]", "def residual_quartiles") for i in range(5)]
    for i in range(3):
        found += [third(f"fit.{name}[{i}]", line) for name, line in columns.items()]
        found += [(f"fit.p_values[{i}]", "distributions", "def two_sided_tail")]
    found += [third("fit.sigma", "s = math.sqrt"), df, third("fit.r_squared", "# THE SHARE")]
    found += [third("fit.adj_r_squared", "def adjusted_r_squared")]
    found += [third("fit.f_statistic", "def f_statistic")]
    found += [third("len(fit.coefficients) - 1", "f = f_statistic(ssr"), df]
    found += [("fit.f_p_value", "distributions", "def f_tail")]
    for i in range(2):
        found += [third(f"len(least_squares.axes_of(X)[[{i + 1}]])", "def axes_of")]
        found += [third(f"{sums[0]}[{i}]", sums[1])] * 2
        found += both(f"least_squares.sequential_f_tests(X, y)[{i}]", "def sequential_f_tests")
    found += [df, third("fit.sse", "sse = "), third("fit.sigma**2", "s = math.sqrt")]
    for i in range(3):
        found += both(f"fit.coefficient_intervals()[{i}]", "def coefficient_intervals")
    for kind in "confidence", "prediction":
        found += [mean, *both(f"fit.{kind}_interval({row})", f"def {kind}_interval")]
    found += [third(f"fit.mean_at({row})[1] ** 0.5", "def mean_at"), third("fit.aic", "def aic")]
    for i in 0, 16:
        rank = f"np.sum(fit.rstandard < fit.rstandard[{i}])"
        found += [third(f"fit.fitted[{i}]", "# THE HAT"), third(f"fit.residuals[{i}]", "e = y")]
        found += [(f"distributions.normal_scores(32)[{rank}]", "distributions", "def normal_s")]
        found += [third(f"fit.rstandard[{i}]", "def rstandard")]
        found += [third(f"abs(fit.rstandard[{i}]) ** 0.5", "def rstandard")]
        found += [third(f"fit.leverage[{i}]", "leverage = ")]
        found += [third(f"fit.cooks_distance[{i}]", "def cooks_distance")]
    found += both("series.ar", "# THE SEARCH", "arma")
    found += both("series.coefficients", "# THE REGRESSION", "arma")
    for name in "arma_std_errors", "std_errors":
        found += both(f"series.{name}", "# THE STANDARD ERRORS", "arma")
    found += [("series.sigma**2", "arma", "sigma = ")]
    found += [(f"series.{name}", "arma", f"def {name}") for name in ("log_likelihood", "aic")]
    forecast = "series.forecast([[1, 53], [1, 54]])"
    return found + [
        (f"{forecast}[{j}][{i}]", "arma", "def forecast") for i in (0, 1) for j in (0, 1)
    ]


def anchor(number: str, link: Link) -> str:
    python, chapter, start = link
    lines = (ROOT / "slr" / f"{chapter}.py").read_text(encoding="utf-8").splitlines()
    line = next(i for i, text in enumerate(lines, 1) if text.lstrip().startswith(start))
    attributes = f'href="../slr/{chapter}.py#L{line}" title="{html.escape(python)}"'
    return f"<a {attributes}>{html.escape(number)}</a>"


def page() -> str:
    output = (ROOT / "fixtures/r-output.txt").read_text(encoding="utf-8")
    rest, parts = iter(links()), [TOP]
    for block in re.split(r"(?m)^(?=> )", re.sub(r"(?m) +$", "", output))[1:]:
        linked, end = "", 0
        for token in (token for token in TOKEN.finditer(block) if token["number"]):
            linked += html.escape(block[end : token.start()], False) + anchor(token[0], next(rest))
            end = token.end()
        heading = WORDS.get(re.findall(r"\w+", block)[0])
        parts += [heading + "\n"] if heading else []
        parts += [f"<pre>\n{(linked + html.escape(block[end:], False)).rstrip()}\n</pre>\n"]
    assert next(rest, None) is None, "R prints fewer numbers than there are links"
    return "\n".join(parts)


if __name__ == "__main__":
    (ROOT / "docs/r-output.md").write_text(page(), encoding="utf-8")
