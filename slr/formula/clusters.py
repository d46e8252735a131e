"""Which cluster each of a model's rows is in."""

from typing import Any

import numpy as np

from ..base.arguments import require
from ..base.arithmetic import Array
from ..base.errors import InputError
from ..base.labels import RowLabels, as_array, pairing
from ..data.columns import Column, read_column
from ..data.factors import Factor, missing, point_out_twins
from .design import Design


def read_clusters(cluster: Any, design: Design) -> Array:
    """A number from 0 for each row that counts, from a column's name or its values."""
    name, values = "cluster", cluster
    if isinstance(cluster, str):
        name, values = cluster, design.source.column(cluster, design.data)
    column = identifiers(values, name)[pairing(values, design.labels, name)]
    require(
        len(column) == design.n_data,
        f"{name} has {len(column)} rows, but the data have {design.n_data}. Give one column's "
        "name, or a value for every row, even one that the fit left out.",
    )
    rows = as_array(design.rows)
    if design.weights is not None:
        rows = rows[design.weights > 0]
    column = column[rows]
    if (gaps := missing(column)).any():
        raise InputError(
            f"{name} is missing in row {RowLabels(rows[gaps], design.labels)[0]}, which the fit "
            "uses. Fill it in, or fit again without such rows."
        )
    if isinstance(column, Factor):
        point_out_twins(name, column.present(), declared=not column.from_text)
        column = column.codes
    distinct, groups = np.unique(column, return_inverse=True)
    require(
        len(distinct) > 1,
        f"All the rows used are in one cluster of {name}. Clustered errors come from the "
        "differences between clusters, so they need at least two.",
    )
    return groups


def identifiers(values: Any, name: str) -> Column:
    """Values as labels. As floats, whole numbers of 17 digits would run together."""
    column = read_column(values, name, categories=True)
    is_long = not isinstance(column, Factor) and (np.abs(np.asarray(column)) >= 2**53).any()
    return read_column(values, name, exact=True) if is_long else column
