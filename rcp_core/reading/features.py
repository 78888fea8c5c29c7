"""Which columns can be features, and their values as a matrix."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from rcp_core.columns import BLANK, Column, folded
from rcp_core.errors import RcpError
from rcp_core.graphs.encoding import ColumnEncoder, Scale, anchored, numbers_of
from rcp_core.reading.linking import looks_like_id
from rcp_core.reading.tables import Table

MOST_CATEGORIES = 1000
COPIES = "it copies the class"


def unusable(table: Table, name: str) -> str | None:
    """Why a column can never be a feature."""
    column = table.columns[name]
    if len(column.values) < 2 and column.filled in (0, len(column.codes)):
        return "it is the same in every row"
    if looks_like_id(column):
        return "it is an id"
    if column.is_numeric:
        doubt = column.doubt()
        return f"in row {table.rows[doubt[0]]}, {doubt[1]}" if doubt else None
    return (
        "it is free text" if len(column.values) > min(column.filled / 3, MOST_CATEGORIES) else None
    )


def copies_class(column: Column, classes: Column) -> bool:
    """Whether it all but gives the class away, or marks one class exactly."""
    labelled = classes.codes != BLANK
    if len(column.values) > min(classes.filled / 3, MOST_CATEGORIES):
        return False
    shape = (len(column.values) + 1, len(classes.values))
    pairs = np.ravel_multi_index((column.codes[labelled] + 1, classes.codes[labelled]), shape)
    joint = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
    return any(_tells(counts) for counts in (joint, joint.T))


def _tells(joint: np.ndarray) -> bool:
    """Whether knowing the row leaves next to none of the errors of a blind guess at the column."""
    blind, informed = joint.sum() - joint.sum(axis=0).max(), joint.sum() - joint.max(axis=1).sum()
    return bool(blind >= 5 and informed <= 0.02 * blind)


def feature_matrix(
    table: Table, names: Sequence[str]
) -> tuple[sparse.csr_array, ColumnEncoder, list[str]]:
    fitted: dict[str, Scale | tuple[str, ...]] = {}
    blanks = 0
    for name in names:
        column = table.columns[name]
        if (numbers := numbers_of(column)) is None:
            fitted[name] = tuple(np.unique(folded(column.values)))  # sorted, whatever the row order
            blanks += len(column.codes) - column.filled
            continue
        if np.isinf(numbers).any():
            cell = table.at(int(np.isinf(numbers).argmax()), name)
            raise RcpError(f"{cell} is infinite. Features must be finite numbers, or blank.")
        blanks += int(np.isnan(numbers).sum())
        fitted[name] = Scale.fit(numbers)
    notes = [f"Blank feature cells, taken as typical or as no category: {blanks:,}"] * bool(blanks)
    features, _ = ColumnEncoder(fitted, anchor=False).encode_columns(table.columns)
    anchor = needs_anchor(features)
    return anchored(features) if anchor else features, ColumnEncoder(fitted, anchor), notes


def needs_anchor(features: sparse.csr_array) -> bool:
    return not (features.data == 1).all()
