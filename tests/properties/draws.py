"""The data on which the properties are tried.

Hypothesis draws every cell, so it can shrink a failure to the few rows that show it. The draws
lean towards what random normals never give: ties, constant columns, perfect fits, groups of one or
none, weights of zero and missing values.
"""

import numpy as np
from hypothesis import strategies as st

# A column holds whole numbers of one of these ranges: constant, mostly tied, or mostly distinct.
RANGES = st.sampled_from([(-40, 40), (-3, 3), (0, 99), (0, 9), (0, 1), (-9, 9), (2, 2)])
TERMS = ["x", "x + z", "1", "g", "x + g", "x + g + x:g", "0 + x", "0 + g + z", "x + I(x^2) + g"]
FORMULAS = st.sampled_from([f"y ~ {terms}" for terms in [*TERMS, "x + z + I(x - z)"]])
LEVELS = st.sampled_from([0.95, 0.5, 0.8, 0.99, 0.9999])
UNITS = st.integers(-140, 140).map(lambda k: 10.0**k)
ORIGINS = st.integers(-(10**11), 10**11)


@st.composite
def tables(draw, least=1, most=14, gaps=False, weights=(1, 2, 3, 0, 7), divisors=(1, 10, 8)):
    """Numbers y, x and z, a group g, a weight w and a cluster c. With `gaps`, some cells are None.

    Tenths are there because a float cannot hold them, so that what should cancel leaves roundoff.
    """

    def numbers():
        divisor = draw(st.sampled_from(divisors))
        return st.integers(*draw(RANGES)).map(lambda k: k / divisor)

    cells = {name: numbers() for name in "yxz"}
    cells |= {"g": st.sampled_from("abc"), "w": st.sampled_from(weights)}
    cells["c"] = st.sampled_from("pqrs")
    # Left alone, Hypothesis favours lists too short to leave any residuals.
    least = draw(st.sampled_from([least, max(least, most // 2), max(least, most - 3)]))
    rows = draw(st.lists(st.tuples(*cells.values()), min_size=least, max_size=most))
    data = {name: list(column) for name, column in zip(cells, zip(*rows))}
    if gaps:
        places = st.tuples(st.sampled_from("yxzgw"), st.integers(0, len(rows) - 1))
        for name, row in draw(st.lists(places, max_size=3)):
            data[name][row] = None
    return data


def take(data, rows):
    """These rows of the table, in this order."""
    return {name: [column[row] for row in rows] for name, column in data.items()}


def arrays(data, names):
    """Columns as floats, with NaN in the gaps."""
    return [np.array(data[name], float) for name in names]


def with_ones(data, names):
    """The chapters' X."""
    return np.column_stack([np.ones(len(data["y"])), *arrays(data, names)])
