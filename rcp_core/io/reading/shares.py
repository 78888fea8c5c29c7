"""Columns of numbers as probabilities: from percentages, from logits, or rounded."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from rcp_core.base.errors import RcpError
from rcp_core.conformal.scores import SUM_TOLERANCE
from rcp_core.data.columns import Column, listing
from rcp_core.io.reading.tables import Table


def count_bad_sums(table: Table, columns: Sequence[str]) -> int:
    """Count the rows that do not sum to 1 over these columns."""
    values = _from_percent(_numbers(table, columns))
    return int((~(np.abs(values.sum(axis=1) - 1) <= _tolerance(values))).sum())


def as_shares(column: Column) -> Column:
    """Return the column with percentages as fractions, so that 12% becomes 0.12."""
    if not any(text.endswith("%") for text in column.values[:50]):
        return column
    return column.renamed(f"{t[:-1].strip()}e-2" if t[-1] == "%" else t for t in column.values)


def _numbers(table: Table, names: Sequence[str]) -> np.ndarray:
    """Return a (rows, columns) array, with NaN for a cell that is not a number."""
    columns = [as_shares(table.columns[name]) for name in names]
    return np.column_stack([column.spread(column.numbers, np.nan) for column in columns])


def checked_numbers(table: Table, columns: Sequence[str]) -> np.ndarray:
    """Return a (rows, columns) array, and refuse any cell that is not a finite number."""
    for name in columns:
        if doubt := as_shares(table.columns[name]).doubt():
            raise RcpError(f"{table.at(doubt[0], name)}: {doubt[1]}.")
    values = _numbers(table, columns)
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        raise RcpError(f"{table.at(row, columns[column])} is blank or not finite.")
    return values


def _from_percent(values: np.ndarray) -> np.ndarray:
    """Divide the values by 100 if their rows sum to about 100."""
    return values / 100 if 80 < np.median(np.nan_to_num(values).sum(axis=1)) < 120 else values


def _tolerance(values: np.ndarray) -> float:
    """Return how far rounding to the digits that were written can move a row's sum."""
    largest = np.nan_to_num(values.max(axis=1)).clip(-1, 2)
    for digits in (2, 3, 4):
        if np.median(np.abs(largest - largest.round(digits))) < 1e-7:
            return max(values.shape[1] * 0.5 * 10**-digits + 1e-6, SUM_TOLERANCE)
    return SUM_TOLERANCE


def probabilities_of(
    table: Table, columns: Sequence[str], written: np.ndarray, logits: bool
) -> tuple[np.ndarray, list[str]]:
    """Return `written` as probabilities, with notes on any conversion.

    Logits, percentages and rounded values are converted. A row that cannot sum to 1 is refused.
    """
    if logits:
        return np.asarray(softmax(written, axis=1)), []
    values = _from_percent(written)
    notes = [] if values is written else ["Percentages divided by 100"]
    advice = "If these are logits, say so (--logits)."
    for row, column in np.argwhere((values < 0) | (values > 1 + SUM_TOLERANCE))[:1]:
        raise RcpError(f"{table.at(row, columns[column])} is not from 0 to 1. {advice}")
    sums = values.sum(axis=1)
    for row in np.flatnonzero((np.abs(sums - 1) > _tolerance(values)) | (sums == 0))[:1]:
        raise RcpError(
            f"{table.at(row)} sums to {written[row].sum():.6g} over {listing(columns)}, which "
            "rounding cannot explain. Give a column for every class, and no other "
            "(--class-columns)."
        )
    if np.abs(sums - 1).max() <= SUM_TOLERANCE:
        return values, notes
    return values / sums[:, None], [*notes, "Rounded probabilities scaled to sum to 1"]
