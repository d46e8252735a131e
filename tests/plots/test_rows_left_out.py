"""A panel that cannot show a row says so, and shows every row that it can."""

import numpy as np
import pytest
from helpers import assert_close, dataset

import slr
from slr import plots

Y = [2, 4, 5, 4, 5, 8, 7, 9]


def footnotes(figure):
    figure.draw_without_rendering()
    notes = [[text for text in ax.texts if "Leverage 1" in text.get_text()] for ax in figure.axes]
    for text in sum(notes, []):
        assert figure.bbox.count_contains(text.get_window_extent().corners()) == 4
    return [" ".join(word for text in each for word in text.get_text().split()) for each in notes]


def test_anscombes_lonely_row_is_named_wherever_it_is_missing():
    fit, note = slr.lm("y4 ~ x4", dataset("anscombe")), "Leverage 1, so not shown: row 8"
    assert footnotes(plots.diagnostics(fit)) == ["", *[note] * 5]
    assert footnotes(plots.qq(fit)) == [note]


@pytest.mark.parametrize(
    "groups, weights, ending",
    [
        ("aaabbbcd", None, "rows 7, 8"),
        ("aaabcdef", None, "rows 4, 5, 6 and 2 more"),
        ("aabbbccc", [0, *[1] * 7], "row 2"),
    ],
)
def test_groups_of_one(groups, weights, ending):
    fit = slr.lm("y ~ g", {"g": list(groups), "y": Y}, weights)
    assert footnotes(plots.diagnostics(fit, which=4))[0].endswith(f"not shown: {ending}")


@pytest.mark.parametrize("which", [5, 6])
def test_a_leverage_that_only_rounds_to_one_is_drawn(which):
    fit = slr.lm("y ~ x", {"x": [1, 2, 3, 4, 5, 6, 7, 1e10], "y": Y})
    figure = plots.diagnostics(fit, which=which)
    across = figure.axes[0].lines[0].get_xdata()
    assert footnotes(figure) == [""] and len(across) == 8
    assert across.max() <= figure.axes[0].get_xlim()[1] + 1e-12


def test_the_box_cox_plot_reaches_a_peak_beyond_its_powers():
    fit = slr.lm("dist ~ speed", dataset("cars"))
    found = slr.box_cox(fit, [1, 2])
    (ax,) = plots.box_cox(found).axes
    powers, heights = ax.lines[1].get_xydata().T
    assert_close(heights, slr.box_cox(fit, powers).log_likelihood)
    assert ax.get_xlim()[0] < np.min(powers) == found.interval[0]
