"""Which columns can be features, and their values as a matrix."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from rcp_core.errors import RcpError
from rcp_core.reading.columns import BLANK, Column, folded
from rcp_core.reading.linking import looks_like_id
from rcp_core.reading.tables import Table

MOST_CATEGORIES = 1000
TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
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


def feature_matrix(table: Table, names: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    blocks, blanks = [], 0
    for name in names:
        column = table.columns[name]
        if (numbers := _numbers(column)) is None:
            rows = np.flatnonzero(column.codes != BLANK)
            # Sorted, so that row order changes nothing.
            kinds, order = np.unique(folded(column.values), return_inverse=True)
            entries = np.ones(len(rows), np.float32), (rows, order[column.codes[rows]])
            blocks.append(sparse.csc_array(entries, shape=(len(column.codes), len(kinds))))
            blanks += len(column.codes) - len(rows)
            continue
        if np.isinf(numbers).any():
            cell = table.at(int(np.isinf(numbers).argmax()), name)
            raise RcpError(f"{cell} is infinite. Features must be finite numbers, or blank.")
        blanks += int(np.isnan(numbers).sum())
        blocks.append(sparse.csc_array(scaled(numbers)[:, None]))
    notes = [f"Blank feature cells, taken as typical or as no category: {blanks:,}"] * bool(blanks)
    return with_anchor(sparse.hstack(blocks, format="csc").tocsr()), notes


def _numbers(column: Column) -> np.ndarray | None:
    if column.is_numeric:
        return column.spread(column.numbers, np.nan)
    truths = [TRUTHS.get(text.casefold()) for text in column.values]
    return None if None in truths else column.spread(truths, np.nan)


def scaled(numbers: np.ndarray) -> np.ndarray:
    """Flags and mostly-zero columns stay sparse. Others are centred, and long tails drawn in."""
    known = numbers[~np.isnan(numbers)].astype(np.float64)
    if not known.any():
        return np.zeros(len(numbers), np.float32)
    low, middle, high = np.quantile(known, (0.16, 0.5, 0.84))
    if np.isin(known, (0, 1)).all() or np.count_nonzero(known) < len(known) / 2:
        values = numbers / np.abs(known).max()
    else:
        values = np.arcsinh((numbers - middle) / ((high - low) / 2 or known.std() or 1))
    return np.nan_to_num(values).astype(np.float32)


def with_anchor(features: sparse.csr_array) -> sparse.csr_array:
    """Training scales each row to unit length. Beside a constant, a number keeps its size."""
    if (features.data == 1).all():
        return features
    ones = sparse.csr_array(np.ones((features.shape[0], 1), np.float32))
    return sparse.hstack([features, ones], format="csr")
