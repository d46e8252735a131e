"""When each row is. The right answer is that for the rows in order, with NaN in absent periods."""

import datetime
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_close, assert_refused
from scipy import integrate, linalg, signal, stats

import slr
from slr import plots

N = 60
RANDOM = np.random.default_rng(5)
Y, X = signal.lfilter([1], [1, -0.8], RANDOM.normal(size=N)), RANDOM.normal(size=N)
KEPT = np.delete(np.arange(N), [7, 8, 9, 20, 33, 34, 50])
ROWS = {"absent": KEPT, "shuffled": RANDOM.permutation(N), "newest first": np.arange(N)[::-1]}
ROWS["absent and shuffled"] = RANDOM.permutation(KEPT)
MONTHS, DAYS = pd.date_range("2015-03", periods=N, freq="MS"), pd.date_range("2021-03", periods=N)
TIMES = {
    "years": {"Year": np.arange(1961, 1961 + N)},
    "every fifth year": {"census_year": 1700 + 5 * np.arange(N)},
    "rounded decimal years": {"YrMn": (2000 + (np.arange(N) + 0.5) / 12).round(2)},
    "years as categories": {"year": pd.Categorical(np.arange(1961, 1961 + N))},
    "days": {"when": DAYS},
    "Python's dates": {"when": DAYS.date},
    "days as the clocks change": {"when": DAYS.tz_localize("Europe/Oslo")},
    "dates as text": {"ds": DAYS.strftime("%Y-%m-%d")},
    "American dates as text": {"Date": DAYS.strftime("%m/%d/%Y")},
    "days as digits": {"date": DAYS.strftime("%Y%m%d").astype(int)},
    "months": {"when": MONTHS},
    "months' ends": {"when": pd.date_range("2015-03", periods=N, freq="ME")},
    "months as digits": {"month": MONTHS.strftime("%Y%m").astype(int)},
    "periods": {"when": pd.period_range("2001Q2", periods=N, freq="Q")},
    "quarters as text": {"when": pd.period_range("2001Q2", periods=N, freq="Q").astype(str)},
    "durations": {"time": pd.to_timedelta(np.arange(N), "min")},
    "two columns": {"Year": MONTHS.year, "Month": MONTHS.month},
    "three columns": {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day},
    "years and quarters": {"year": 2000 + np.arange(N) // 4, "quarter": np.arange(N) % 4 + 1},
}


def frame(kind="years"):
    return pd.DataFrame({**TIMES[kind], "x": X, "y": Y})


def with_gaps(rows):
    return {"x": X, "y": np.where(np.isin(np.arange(N), rows), Y, np.nan)}


def ar1(data, formula="y ~ x", **options):
    return slr.arima(formula, data, (1, 0, 0), **options)


@pytest.mark.parametrize("kind", TIMES)
@pytest.mark.parametrize("indexed", [False, True])
def test_rows_are_refused_or_placed(kind, indexed):
    name = "+".join(TIMES[kind])
    data = frame(kind).set_index([*TIMES[kind]]) if indexed else frame(kind)
    assert_close(ar1(data).coefficients, ar1({"x": X, "y": Y}).coefficients)
    for rows in ROWS.values():
        some, right = data.iloc[rows], ar1(with_gaps(rows))
        with pytest.raises(slr.InputError) as refusal:
            ar1(some)
        assert f"time={name!r}" in str(refusal.value) and "time=False" in str(refusal.value)
        fit = ar1(some, time=name)
        assert_close(fit.coefficients, right.coefficients)
        assert_close(fit.residuals, right.residuals)
        new = {"x": [1, 2]}
        assert_close(*(slr.predict(each, new, "prediction") for each in (fit, right)))
    bare = {"x": X[KEPT], "y": Y[KEPT]}
    assert_close(ar1(data.iloc[KEPT], time=False).coefficients, ar1(bare).coefficients)


def test_every_kind_of_table_shows_its_time(tmp_path):
    columns = {"when": DAYS.to_numpy()[KEPT], "x": X[KEPT], "y": Y[KEPT]}
    pd.DataFrame(columns).set_index("when").rename_axis(None).to_csv(tmp_path / "series.csv")
    lists = {"when": [datetime.date(2020, 1, 1) + datetime.timedelta(int(k)) for k in KEPT]}
    tables = (
        pl.DataFrame(columns),
        columns | lists,
        np.rec.fromarrays(columns.values(), names="when,x,y"),
    )
    for data in *tables, slr.read_csv(tmp_path / "series.csv"):
        assert_refused(lambda data=data: ar1(data), "does not rise evenly.*trading days")


def test_the_time_may_be_values_which_are_paired_by_their_index():
    data, right = frame().iloc[ROWS["absent and shuffled"]], ar1(with_gaps(KEPT))
    for time in data["Year"].to_numpy(), data["Year"].sort_values(), data.index:
        assert_close(ar1(data[["x", "y"]], time=time).coefficients, right.coefficients)


def test_whole_numbers_need_no_two_neighbours():
    periods = np.cumsum([2, 3] * 12) - 2
    fit = ar1({"k": periods, "x": X[periods], "y": Y[periods]}, time="k")
    assert_close(fit.coefficients, ar1(with_gaps(periods)).coefficients)


def test_residuals_keep_their_labels_and_absent_periods_have_none():
    data = frame().iloc[ROWS["absent and shuffled"]].copy()
    fit = ar1(data, time="Year")
    data["e"] = slr.residuals(fit).to_pandas()
    assert_close(data["e"], ar1(with_gaps(KEPT)).residuals[data.index])
    assert slr.residuals(fit).labels[7] == "absent"
    assert "time = Year" in str(fit) and slr.report(fit)["n"] == len(KEPT)
    assert "ar1" in slr.interpret(fit, {"x": 1}) + slr.explain(fit, {"x": 1})


def test_a_subset_chooses_the_series():
    panel = pd.concat([frame().assign(site="a"), frame().assign(site="b", y=X**2)])
    assert_close(ar1(panel, subset="site == 'a'").coefficients, ar1(frame()).coefficients)
    assert_refused(lambda: ar1(panel, time="Year"), "1961 in two rows.*subset")
    assert_refused(lambda: ar1(frame(), subset="Year != 1970"), "1969 is followed by 1971")


def test_a_row_with_no_time():
    data = frame().astype(float)
    data.loc[5] = np.nan
    assert_close(ar1(data).coefficients, ar1(data[::-1], time="Year").coefficients)
    data.loc[6, "Year"] = np.nan
    assert_refused(lambda: ar1(data, time="Year"), "Year is missing in row 6")


@pytest.mark.parametrize(
    "more",
    [
        {"reaction_time": X**2},
        {"month": np.arange(N) % 12 + 1},
        {"month": np.resize(["Jan", "Feb", "Mar"], N), "year": np.arange(N) // 3},
        {"year": np.arange(N) + 1900, "month": RANDOM.integers(1, 13, N)},
        {"year": np.arange(N) + 1900, "month": np.full(N, 13)},
        {"date": DAYS[np.arange(N) // 6], "hour": DAYS[0] + pd.to_timedelta(np.arange(N) * 4, "h")},
        {"date": np.full(N, np.nan)},
    ],
    ids=str,
)
def test_what_does_not_contradict_the_rows(more):
    assert_close(ar1({"x": X, "y": Y, **more}).coefficients, ar1({"x": X, "y": Y}).coefficients)


def test_the_response_is_no_time():
    assert ar1({"time": Y, "x": X}, "time ~ x").n == N


@pytest.mark.parametrize(
    "more, time, words",
    [
        ({"t": np.arange(N), "date": pd.bdate_range("2021-03", periods=N)}, None, "trading days"),
        ({"year": np.r_[1, 1:N]}, None, "1 is followed by 1"),
        ({"date": DAYS[np.arange(N) // 2]}, None, "does not rise evenly"),
        ({"date": MONTHS.strftime("%d/%m/%Y")}, None, "cannot be read"),
        ({}, "x", "not whole steps apart"),
        ({}, "yaer", "no column 'yaer'"),
        ({}, True, "name, its values, or False"),
        ({}, [1, 2, 3], "3 values"),
        ({"g": ["a", "b"] * 30}, "g", "categories"),
        ({"k": np.r_[1:N, 1e12]}, "k", "limit"),
    ],
)
def test_refusals(more, time, words):
    assert_refused(lambda: ar1({"x": X, "y": Y, **more}, time=time), words)


TESTS = {
    "acf": slr.acf,
    "pacf": slr.pacf,
    "ljung_box": lambda *given, **time: slr.ljung_box(*given, **time).p_value,
    "durbin_watson": lambda *given, **time: slr.durbin_watson(*given, **time).p_value,
}


@pytest.mark.parametrize("name", TESTS)
@pytest.mark.parametrize("rows", ROWS)
def test_the_tests_of_autocorrelation_follow_the_same_rule(name, rows):
    test, rows = TESTS[name], ROWS[rows]
    fit = slr.lm("y ~ x", frame("days").iloc[rows])
    assert_refused(lambda: test(fit), "time='when'.*time=False")
    assert_close(test(fit, time="when"), test(slr.lm("y ~ x", {"when": DAYS, **with_gaps(rows)})))
    assert_close(test(fit, time=False), test(slr.lm("y ~ x", {"x": X[rows], "y": Y[rows]})))


def test_a_bare_series_with_an_index():
    series = pd.Series(Y, DAYS).iloc[ROWS["absent and shuffled"]]
    assert_refused(lambda: slr.acf(series), "time='index'")
    for time in "index", series.index:
        assert_close(slr.acf(series, time=time), slr.acf(with_gaps(KEPT)["y"]))
    assert_close(slr.acf(series, time=False), slr.acf(series.to_numpy()))
    assert_refused(lambda: slr.acf([1.0], time=[2020]), "at least 2")
    assert_refused(lambda: slr.acf(ar1(frame()), time="Year"), "Give time= to slr.arima")


def test_a_fit_keeps_its_own_copy_of_the_time():
    data = {"year": np.arange(N), "x": X, "y": Y}
    fit = slr.lm("y ~ x", data)
    before = slr.acf(fit)
    data["year"][:] = ROWS["shuffled"]
    assert_close(slr.acf(fit), before)


@pytest.mark.parametrize("n", [40, 150])
def test_durbin_watson_with_gaps_against_its_matrices(n):
    random = np.random.default_rng(n)
    t = np.sort(random.choice(n + 12, n, replace=False))
    x, y = random.normal(size=(2, n))
    found = slr.durbin_watson(fit := slr.lm("y ~ x", {"t": t, "x": x, "y": y}), time="t")
    differences = np.diff(np.eye(n), axis=0)[np.diff(t) == 1]
    d = np.sum((differences @ fit.residuals) ** 2) / np.sum(fit.residuals**2)
    free = differences @ linalg.null_space([np.ones(n), x])
    roots = np.linalg.eigvalsh(free.T @ free)

    def imhof(u):
        w = (roots - d) * u
        return math.sin(np.arctan(w).sum() / 2) / (u * np.prod((1 + w * w) ** 0.25))

    if n < 100:
        p = 0.5 - integrate.quad(imhof, 0, 50, epsabs=1e-12, limit=200)[0] / math.pi
    else:
        p = stats.norm.cdf(d, roots.mean(), math.sqrt(2 * roots.var() / n))
    assert_close([found.statistic, found.p_value], [d, p], rtol=1e-7)


def test_durbin_watson_needs_neighbours():
    fit = slr.lm("y ~ x", frame().assign(y=np.where(np.arange(N) % 2, Y, np.nan)))
    assert_refused(lambda: slr.durbin_watson(fit), "neighbours")


def test_plots_put_each_row_at_its_time(tmp_path):
    data = frame("months' ends").iloc[ROWS["absent and shuffled"]]
    fit = ar1(data, "y ~ 1", time="when")
    past, ahead = plots.forecast(fit, 2).axes[0].lines[-2:]
    days = pd.date_range("2015-03", periods=N + 2, freq="ME").to_numpy("M8[D]").astype(float)
    assert_close([*past.get_xdata(), *ahead.get_xdata()], [*days[KEPT], *days[N:]])
    assert_close(past.get_ydata(), Y[KEPT])
    assert_close(plots.save(fit, tmp_path / "a.png").axes[0].lines[0].get_xdata(), days[KEPT])
    linear = slr.lm("y ~ x", data)
    assert_refused(lambda: plots.check_residuals(linear), "time='when'")
    bars = plots.check_residuals(linear, time="when").axes[1].collections[0].get_segments()
    assert_close([bar[1, 1] for bar in bars], slr.acf(linear, time="when"))


def test_a_time_that_cannot_be_read_spoils_no_plot_of_a_linear_fit():
    fit = slr.lm("y ~ x", {"date": MONTHS.strftime("%d/%m/%Y"), "x": X, "y": Y})
    assert plots.residuals(fit).axes[0].get_xlabel() == "Row"


def test_a_random_walk_says_that_it_has_no_drift():
    assert "no drift" in str(slr.arima("y ~ 1", frame(), (0, 1, 0)))
    drift = slr.arima("y ~ Year", frame(), (0, 1, 0))
    assert "no drift" not in str(drift)
    assert_close(drift.coefficients, [np.diff(Y).mean()])


def test_differencing_independent_errors_is_pointed_out():
    assert "one too many" in str(slr.arima("y ~ 1", {"y": np.diff(X)}, (0, 1, 1)))
    assert "one too many" not in str(slr.arima("y ~ 1", {"y": X.cumsum()}, (0, 1, 1)))


def test_a_calendar_of_years_goes_on_past_the_data():
    data = {"year": [1990, 1995, 2000, 2005, 2010], "y": [3, 1, 4, 1, 5]}
    calendar = slr.arima("y ~ 1", data, (0, 0, 0)).timeline.calendars["year"]
    assert calendar.times(np.array([0, 6])).tolist() == [1990, 2020]
