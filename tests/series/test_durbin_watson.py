"""The Durbin–Watson statistic where its distribution is known without a table."""

import math

import numpy as np
import pytest
from helpers import assert_close

import slr
from slr.series.durbin_watson import exact_tails


def test_one_degree_of_freedom_leaves_one_value_and_no_test():
    # Residuals from a line through three evenly spaced points are a multiple of (1, −2, 1).
    test = slr.durbin_watson(slr.lm("y ~ x", {"x": [1, 2, 3], "y": [1, 5, 2]}))
    assert_close(test.statistic, 18 / 6)
    assert math.isnan(test.p_value)


@pytest.mark.parametrize("d", [1.2, 2.7])
def test_three_values_about_their_mean(d):
    # Two waves are left, with eigenvalues 1 and 3. So D = 1 + 2·sin²α, for a uniform angle α.
    below = math.asin(math.sqrt((d - 1) / 2)) / (math.pi / 2)
    tails = exact_tails(d, np.full((1, 3), 1 / math.sqrt(3)), np.ones(2, bool))
    assert_close(tails, [below, 1 - below], rtol=1e-6)
