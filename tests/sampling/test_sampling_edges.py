"""Simulation and resampling at the edges of what they accept."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import FIVE, assert_close, assert_refused

import slr
from slr.base import limits

X, Y = FIVE["x"], FIVE["y"]
FIT = slr.lm("y ~ x", FIVE)
DOUBLED = slr.lm("y ~ x + z", {**FIVE, "z": np.multiply(X, 2)})
GROUPS = slr.lm("y ~ g", {"y": Y, "g": list("aabbc")})


def r():
    return slr.RRandom(3)


def test_from_over_ten_million_r_skips_repeats():
    """set.seed(3); tail(sample(1e7 + 1, 20000), 3); runif(1)"""
    stream = r()
    assert stream.sample(10**7 + 1, 20_000)[-3:].tolist() == [4081786, 2045152, 6740863]
    assert_close(stream.runif(1), [0.485948339337483], rtol=1e-14)


def test_from_ten_million_r_does_not():
    """set.seed(3); tail(sample(1e7, 20000), 3)"""
    assert r().sample(10**7, 20_000)[-3:].tolist() == [5935255, 6346044, 6191583]


@pytest.mark.parametrize("size, method", [(6_000_000, "skipping"), (6_000_001, "swapping")])
def test_r_skips_repeats_for_up_to_half_of_the_values(size, method, monkeypatch):
    """As ?sample says of useHash. Either way would take seconds to finish."""

    def stop(name):
        return lambda *_: pytest.fail(name)

    monkeypatch.setattr(slr.RRandom, "_skipping_repeats", stop("skipping"))
    monkeypatch.setattr("slr.sampling.r_random.stages", stop("swapping"))
    with pytest.raises(pytest.fail.Exception, match=method):
        r().sample(12_000_000, size)


def test_one_more_than_a_power_of_two_takes_another_bit():
    """set.seed(3); sample(5, 8, TRUE)"""
    assert r().sample(5, 8, replace=True).tolist() == [5, 2, 4, 4, 2, 3, 4, 2]


def test_a_uniform_is_never_zero():
    """set.seed(1); .Random.seed[c(2, 4)] <- 1:0; runif(1)"""
    stream = slr.RRandom(1)
    state = stream._twister.state
    state["state"]["pos"], state["state"]["key"][1] = 1, 0
    stream._twister.state = state
    assert_close(stream.runif(1), [1.1641532185403984e-10], rtol=1e-15)


def test_zero_is_a_seed():
    noise = np.random.default_rng(0).standard_normal(5)
    assert_close(slr.simulate_line(X, 0, 0, 1, rng=0), noise)


def test_rows_of_faint_weight_do_not_make_a_resample_of_timestamps_rank_deficient():
    data = {"t": [*(1.7e9 + np.arange(19)), 1], "y": np.sin(np.arange(20))}
    fit = slr.lm("y ~ t", data, weights=[1] * 19 + [1e-40])
    assert slr.bootstrap(fit, 20, 1).rank_deficient == 0


def test_no_error_sizes_give_an_empty_table():
    assert slr.simulate_attenuation(X, Y, []).values.shape == (0, 4)


def test_no_draws_leave_the_stream_where_it_was():
    stream = r()
    assert len(stream.rnorm(0)) == len(stream.runif(0)) == 0
    assert stream.runif(2).tolist() == r().runif(2).tolist()


@pytest.mark.parametrize("noise", [{"r_squared": 1}, {"sigma": 0}])
def test_without_noise_the_points_are_on_the_line(noise):
    assert_close(slr.simulate_line(X, 1, 2, **noise), [3, 5, 7, 9, 11])


def test_one_side_is_the_tested_coefficients_whatever_the_others_do():
    x, z = np.random.default_rng(0).normal(size=(2, 30))
    fit = slr.lm("y ~ z + x", {"x": x, "z": z, "y": x - z + 0.01 * np.sin(np.arange(30))})
    tests = [slr.permutation_test(fit, "x", 99, 1, side) for side in ("greater", "less")]
    assert [test.p_value for test in tests] == [1 / 100, 1]


def test_attenuation_leaves_out_a_missing_response():
    table = slr.simulate_attenuation([*X, 9], [*Y, math.nan], [0])
    assert_close(table.values, [[0, 0.6, 1, 0.6]])


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: slr.RRandom("1"), "^The seed must be"),
        (lambda: r().rnorm(-1), "^n must be a whole number from 0"),
        (lambda: r().rnorm(limits.CELLS + 1), "^n must be"),
        (lambda: r().rnorm(2, []), "^mean is empty"),
        (lambda: r().rnorm(2, 0, []), "^sd is empty"),
        (lambda: r().rnorm(2, ["a", "b"]), "^mean "),
        (lambda: r().runif(2, []), "^min is empty"),
        (lambda: r().runif(2, 0, []), "^max is empty"),
        (lambda: r().sample("abc"), r"^sample needs a sequence.*n\.$"),
        (lambda: r().sample(0), "^There is nothing to sample"),
        (lambda: r().sample(2**52, 1), "nothing to sample"),
        (lambda: r().sample(5, limits.CELLS + 1, replace=True), "^size must be"),
        (lambda: slr.simulate_line(X, "a", 1, 1), "^intercept must be"),
        (lambda: slr.simulate_line(X, 0, "a", 1), "^slope must be"),
        (lambda: slr.simulate_line(list("abc"), 0, 1, 1), "^x "),
        (lambda: slr.simulate_line(X, 0, 1), "^Give either"),
        (lambda: slr.simulate_line(X, 0, 1, -1), "^sigma must be"),
        (lambda: slr.simulate_line(X, 0, 1, r_squared="a"), "^r_squared must be a finite"),
        (lambda: slr.simulate_line(X, 0, 1, r_squared=0), "above 0 and at most 1"),
        (lambda: slr.simulate_line(X, 0, 1, r_squared=1.5), "above 0 and at most 1"),
        (lambda: slr.simulate_line(X, 0, 0, r_squared=0.5), "^A flat line"),
        (lambda: slr.sampling_distribution(X, 0, 1), "^Give either"),
        (lambda: slr.sampling_distribution(X, 0, 1, -1), "^sigma must be"),
        (lambda: slr.sampling_distribution(X, 0, 1, population=["a", "b"]), "^population "),
        (lambda: slr.sampling_distribution([1, 2], 0, 1, 1), "^x needs at least 3"),
        (lambda: slr.permutation_test(FIT, 1), "^Name a term"),
        (lambda: slr.permutation_test(FIT, "(Intercept)"), "^Shuffling keeps the mean"),
        (lambda: slr.permutation_test(FIT, "x", alternative="up"), "^alternative must be"),
        (lambda: slr.permutation_test(GROUPS, "g", alternative="greater"), "no one side"),
        (lambda: slr.bootstrap(FIT, method="rows"), "^method must be"),
        (lambda: slr.bootstrap(FIT, reps=0), "^reps must be"),
        (lambda: slr.bootstrap(FIT, 10**9), r"^Too many values in the replicates: .*Ask for fewer"),
        (lambda: slr.correct_attenuation(FIT, 3), "below the predictor's, 2.5"),
        (lambda: slr.correct_attenuation(DOUBLED, 0.1, "z"), "^z is aliased"),
        (lambda: slr.simulate_attenuation(X, list("abcde"), [1]), "^y "),
        (
            lambda: slr.simulate_attenuation(pd.Series(X), pd.Series(Y)[::-1], [1]),
            "^y and x have different",
        ),
    ],
)
def test_a_refusal_names_its_argument(call, words):
    assert_refused(call, words)
