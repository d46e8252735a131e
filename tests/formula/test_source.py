"""A fit's time is the one that its data had, however late it is first asked for."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import slr

X = np.arange(12.0)
COLUMNS = {"x": X, "y": np.sin(X**2)}
YEARS = [*range(2000, 2006), *range(2008, 2014)]
TABLES = [dict, pd.DataFrame, pl.DataFrame]


def assert_has_the_gap(fit):
    with pytest.raises(slr.InputError, match="2005 is followed by 2008"):
        slr.acf(fit)


@pytest.mark.parametrize("table", TABLES)
def test_writing_into_the_time_does_not_reach_the_fit(table):
    data = table(COLUMNS | {"year": list(YEARS)})
    fit = slr.lm("y ~ x", data)
    for row in range(12):
        if table is dict:
            data["year"][row] = row
        elif table is pd.DataFrame:
            data.loc[row, "year"] = row
        else:
            data[row, "year"] = row
    assert_has_the_gap(fit)


def test_nor_does_changing_the_index():
    data = pd.DataFrame(COLUMNS, pd.Index(YEARS, name="year"))
    fit = slr.lm("y ~ x", data)
    data.index.name = "plot"
    data.index = range(12)
    assert_has_the_gap(fit)


@pytest.mark.parametrize("table", TABLES)
def test_a_saved_fit_keeps_its_time_and_no_other_unused_column(table):
    fit = slr.lm("y ~ x", table(COLUMNS | {"year": YEARS, "name": ["confidential"] * 12}))
    saved = pickle.dumps(fit)
    assert b"confidential" not in saved
    assert_has_the_gap(pickle.loads(saved))
    assert_has_the_gap(copy.deepcopy(pickle.loads(saved)))


@pytest.mark.parametrize("table", TABLES)
def test_dates_that_cannot_be_read_are_refused_in_every_kind_of_table(table):
    days = [f"{day:02}/01/2020" for day in range(1, 13)]
    with pytest.raises(slr.InputError, match="cannot be read"):
        slr.acf(slr.lm("y ~ x", table(COLUMNS | {"when": days})))
