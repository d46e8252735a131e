"""Which columns are drawn as groups, and what is left out when there are many."""

import numpy as np
import pytest
from helpers import assert_close, dataset

import slr

CARS = dataset("mtcars")


def key(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("terms", ["AM", "AM + wt", "wt * AM", "AM * wt + hp", "factor(cyl) * AM"])
def test_zeros_and_ones_are_drawn_as_their_factor_is(terms):
    def drawn(am):
        (ax,) = slr.plots.fitted_line(slr.lm("mpg ~ " + terms.replace("AM", am), CARS)).axes
        return ax.get_xlabel(), key(ax), np.concatenate([line.get_xydata() for line in ax.lines])

    *words, points = drawn("am")
    *expected_words, expected = drawn("factor(am)")
    assert words == expected_words
    assert_close(points, expected)


@pytest.mark.parametrize("values", [[0, 1, 2, 1], [0, 1, 0.5, 1], [1, 2, 1, 2]])
def test_other_numbers_get_a_line(values):
    (ax,) = slr.plots.fitted_line(slr.lm("y ~ x", {"x": values, "y": [1, 3, 2, 5]})).axes
    assert len(ax.lines[0].get_xdata()) >= 100


def test_five_lines_have_no_bands_unless_they_are_asked_for():
    fit = slr.lm("Ozone ~ Temp * factor(Month)", dataset("airquality"))
    (ax,) = slr.plots.fitted_line(fit).axes
    assert key(ax) == list("56789") and not ax.collections
    assert sum(line.get_linestyle() != "None" for line in ax.lines) == 5
    (ax,) = slr.plots.fitted_line(fit, bands="confidence").axes
    assert key(ax)[-1] == "95% confidence" and len(ax.collections) == 5
