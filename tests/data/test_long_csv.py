"""Files long enough to be read in several blocks, with the trouble far from the top."""

from datetime import datetime, timedelta
from decimal import Decimal, localcontext

import numpy as np
import pytest

import slr
from slr.data.cells import BLOCK_ROWS

ROWS = 12 * BLOCK_ROWS
PLACES = [BLOCK_ROWS - 1, BLOCK_ROWS, 5 * BLOCK_ROWS + 7]


@pytest.fixture
def read(tmp_path):
    def read(lines):
        (tmp_path / "long.csv").write_text("\n".join(["x,g", *lines, ""]))
        return slr.read_csv(tmp_path / "long.csv")

    return read


def tidy():
    return [f'{i},"g{i % 7}"' for i in range(ROWS)]


@pytest.mark.parametrize("row", PLACES)
@pytest.mark.parametrize(
    ("line", "x", "g"),
    [
        ('1,"two\nlines"', 1, "two\nlines"),
        ('1,"a,""b"""', 1, 'a,"b"'),
        ("1", 1, None),
        ("1,a,,", 1, "a"),
        ("\n1,a", 1, "a"),
        ("# a comment\n1,a", 1, "a"),
        (",", np.nan, None),
        ("n/a,NA", np.nan, None),
    ],
)
def test_an_untidy_row_changes_no_other(read, row, line, x, g):
    lines, xs, gs = tidy(), list(range(ROWS)), [f"g{i % 7}" for i in range(ROWS)]
    lines[row], xs[row], gs[row] = line, x, g
    data = read(lines)
    np.testing.assert_array_equal(data["x"], xs)
    assert data["g"].tolist() == gs


@pytest.mark.parametrize("row", PLACES)
def test_a_long_row_is_not_made_up_for_by_a_short_one(read, row):
    lines = tidy()
    lines[row : row + 2] = ["1,a,b", "2"]
    with pytest.raises(slr.InputError, match=f"Line {row + 2} has 3 cells"):
        read(lines)


@pytest.mark.parametrize("row", PLACES)
def test_an_open_quote_is_placed(read, row):
    lines = [line.replace('"', "") for line in tidy()]
    lines[row] = '1,"a'
    with pytest.raises(slr.InputError, match=f"opens after line {row + 1} is never closed"):
        read(lines)


@pytest.mark.parametrize("row", PLACES)
def test_a_typo_is_placed(read, row):
    lines = tidy()
    lines[row] = lines[-5] = "1o,g1"
    with pytest.raises(slr.InputError, match=rf"'1o' in row {row + 1} \(line {row + 2} "):
        slr.lm("x ~ g", read(lines))


def test_numbers_are_rounded_once_even_beside_a_tie(read):
    rng = np.random.default_rng(1)
    x = rng.normal(size=3000) * 10.0 ** rng.integers(-320, 300, 3000)
    with localcontext(prec=40):
        ties = [(Decimal(a) + Decimal(b)) / 2 for a, b in zip(x, np.nextafter(x, np.inf))]
    cells = [*map(repr, x.tolist()), *map(str, ties), "1e999", "-1e-999", "1e99999"]
    assert read([f"{cell},a" for cell in cells])["x"].tolist() == list(map(float, cells))


@pytest.mark.parametrize("cell", ["0x1F", "1 2", "1e", "2-3", "1|2", "nana"])
def test_what_only_begins_as_a_number_is_refused(read, cell):
    with pytest.raises(slr.InputError, match="row 100 "):
        slr.lm("x ~ 1", read([*tidy()[:99], f"{cell},a"]))


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%b %d, %Y %H:%M:%S"]
)
def test_moments_that_share_days_and_times_of_day(read, form):
    moments = [datetime(2020, 1, 1) + i * timedelta(seconds=675) for i in range(ROWS)]
    data = read([f'1,"{moment:{form}}"' for moment in moments])
    assert data["g"].tolist() == moments
