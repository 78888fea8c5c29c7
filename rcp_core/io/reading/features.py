"""Which columns can be features, and their values as a matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.data import encoding
from rcp_core.data.columns import BLANK, Column, folded, plain
from rcp_core.data.dates import looks_like_dates
from rcp_core.data.encoding import ColumnEncoder, ColumnEncoding, Encoder, MatrixEncoder, Scale
from rcp_core.data.spelling import positions
from rcp_core.data.text import WordEncoder, shares_words
from rcp_core.io.reading import values
from rcp_core.io.reading.classes import is_prediction
from rcp_core.io.reading.header import CLASS_NAMES, words_of
from rcp_core.io.reading.limits import Limits
from rcp_core.io.reading.linking import looks_like_id
from rcp_core.io.reading.splits import hints_at_parts
from rcp_core.io.reading.tables import Table

MOST_CATEGORIES = 1000
# Columns that are left out for these reasons are still used if the user names them.
COPIES = "it copies the class"
PREDICTS = "it is an earlier prediction of the class"
MAY_SPLIT = "it seems to split the rows"
UNLESS_NAMED = (COPIES, PREDICTS, MAY_SPLIT, values.COPIES, values.PREDICTS)
FREE_TEXT = "it is free text"
FEWEST_BLANKS = 5


def why_unusable(table: Table, name: str) -> str | None:
    """Return why the column can never be a feature, or None if it can."""
    column = table.columns[name]
    if column.width:
        return None
    if len(column.values) < 2 and column.filled in (0, len(column.codes)):
        return "it is the same in every row"
    if looks_like_id(column):
        return "it is an id"
    if column.is_numeric:
        doubt = column.doubt()
        return f"in row {table.rows[doubt[0]]}, {doubt[1]}" if doubt else None
    if any(text[0] == "[" and "..." in text for text in column.values[:50]):
        return "its vectors were cut short with '...' when they were saved"
    if len(column.values) <= min(column.filled / 3, MOST_CATEGORIES):
        return None
    if looks_like_dates(column):
        return "it is a date, which can split the nodes by time (--time-column)"
    if lengths := sorted(set(map(len, column.lists))):
        return f"its lists have from {lengths[0]} to {lengths[-1]} numbers"
    return FREE_TEXT


def text_columns(table: Table, names: Sequence[str], classes: Column) -> list[str]:
    """Return those of these columns that hold free text which a model can learn from."""
    free = [name for name in names if why_unusable(table, name) == FREE_TEXT]
    telling = blank_with_class(table, free, classes)
    return [name for name in free if name not in telling and shares_words(table.columns[name])]


def text_encoder(columns: Sequence[Column]) -> ColumnEncoder:
    """Return the encoder of these columns: by their words, unless they hold a model's vectors."""
    fitted: dict[str, ColumnEncoding] = {
        one.name: WordEncoder.fit(one) if one.matrix is None else MatrixEncoder(one.width)
        for one in columns
    }
    return ColumnEncoder(fitted, anchor=False)


def why_left_out(column: Column, classes: Column, is_number: bool) -> str | None:
    """Return why the column is left out of the features unless the user names it, or None."""
    if hints_at_parts(column, is_model=False):
        return MAY_SPLIT
    if is_number:
        return values.why_left_out(column, classes)
    if classes.filled and (_copies_class(column, classes) or _numbers_by_class(column, classes)):
        return COPIES
    return PREDICTS if _predicts_class(column, classes) else None


def blank_with_class(table: Table, names: Sequence[str], classes: Column) -> list[str]:
    """Return the features that only the labelled nodes have, or only the unlabelled ones."""
    unlabelled, found = classes.codes == BLANK, []
    if min(unlabelled.sum(), classes.filled) < FEWEST_BLANKS:
        return []
    for name in names:
        column = table.columns[name]
        blank = column.spread(np.isnan(column.numbers) & ~column.words, True)
        if abs(blank[unlabelled].mean() - blank[~unlabelled].mean()) >= 0.9:
            found.append(name)
    return found


def _predicts_class(column: Column, classes: Column) -> bool:
    """Whether it is named like a prediction, and its name or its values refer to the class."""
    if not is_prediction(column.name):
        return False
    spoken_of = {*CLASS_NAMES, plain(classes.name), *map(plain, classes.values)}
    holds_classes = (positions(column.values, classes.values) >= 0).all()
    return bool(holds_classes) or not spoken_of.isdisjoint(words_of(column.name))


def _numbers_by_class(column: Column, classes: Column) -> bool:
    """Whether it is a serial number in which each class has a range of its own."""
    if len(column.values) < column.filled or not all(map(str.isdecimal, column.values)):
        return False
    rows = np.flatnonzero((classes.codes != BLANK) & (column.codes != BLANK))
    in_order = classes.codes[rows[np.argsort(column.numbers[column.codes[rows]])]]
    needed = len(np.unique(in_order)) - 1
    by_chance = len(rows) - (np.bincount(in_order) ** 2).sum() / max(len(rows), 1)
    changes = np.count_nonzero(np.diff(in_order))
    return bool(0 < 5 * needed <= by_chance and changes <= needed + 0.02 * by_chance)


def _copies_class(column: Column, classes: Column) -> bool:
    """Whether it all but gives the class away, or marks one class exactly."""
    labelled = classes.codes != BLANK
    most_values = min(classes.filled / 3, MOST_CATEGORIES)
    if column.width > len(classes.values) or len(column.values) > most_values:
        return False
    shape = (len(column.values) + 1, len(classes.values))
    pairs = np.ravel_multi_index((column.codes[labelled] + 1, classes.codes[labelled]), shape)
    joint = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
    return any(_nearly_determines(counts) for counts in (joint, joint.T))


def _nearly_determines(joint: np.ndarray) -> bool:
    """Whether knowing the row leaves next to none of the errors of a blind guess at the column."""
    blind, informed = joint.sum() - joint.sum(axis=0).max(), joint.sum() - joint.max(axis=1).sum()
    return bool(blind >= 5 and informed <= 0.02 * blind)


def feature_matrix(
    table: Table, names: Sequence[str], limits: Limits
) -> tuple[Any, Encoder, list[str]]:
    """Return the dense or sparse features, the encoder that made them, and notes."""
    widths = {name: table.columns[name].width for name in names}
    spelled = [name for name in names if table.columns[name].matrix is None]
    limits.check("numbers", len(table.rows) * sum(widths[name] for name in spelled), table.name)
    notes = [f"Vectors in {name!r}: {width:,} features" for name, width in widths.items() if width]
    fitted: dict[str, ColumnEncoding] = {}
    blanks = 0
    for name in names:
        column = table.columns[name]
        numbers = column.vectors() if column.width else encoding.numbers_of(column)
        if numbers is None:
            fitted[name] = tuple(np.unique(folded(column.values)))  # sorted, whatever the row order
            blanks += len(column.codes) - column.filled
            continue
        if isinstance(numbers, np.ndarray):
            if len(infinite := np.argwhere(np.isinf(numbers))):
                cell = table.at(infinite[0, 0], name)
                raise RcpError(f"{cell} is infinite. Features must be finite numbers, or blank.")
            blanks += int(np.isnan(numbers).sum())
        if column.width:
            fitted[name] = MatrixEncoder.fit(column, alone=len(names) == 1)
        else:
            fitted[name] = Scale.fit(numbers)
    if blanks:
        notes.append(f"Blank feature cells, taken as typical or as no category: {blanks:,}")
    if len(names) == 1 and isinstance(encoder := fitted[names[0]], MatrixEncoder):
        return encoder.encode_column(column), encoder, notes
    features, _ = ColumnEncoder(fitted, anchor=False).encode_columns(table.columns)
    anchor = encoding.needs_anchor(features.data)
    return encoding.anchored(features) if anchor else features, ColumnEncoder(fitted, anchor), notes
