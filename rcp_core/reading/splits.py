"""The user's own split: a column that names each node's part, or one that dates it."""

import re

import numpy as np
import pandas as pd

from rcp_core.columns import BLANK, Column, plain
from rcp_core.errors import RcpError
from rcp_core.graphs.split import Part
from rcp_core.reading.tables import Table

WORDS = {
    Part.TRAIN: ("train", "training"),
    Part.VALIDATION: ("validation", "val", "valid", "dev"),
    Part.CORRECTION: ("correction",),
    Part.CALIBRATION: ("calibration", "cal", "calib"),
    Part.TEST: ("test", "testing"),
    Part.UNUSED: ("unused", "unlabelled", "unlabeled", "new", "none"),
}
PART_OF = {word: part for part, words in WORDS.items() for word in words}
MASKS = "masks"  # the column that a table's masks are joined into
MASK = re.compile(r"(?:is_|in_|mask_)?([a-z]+?)(?:_?mask|_set)?")
YES, NO = {"true", "yes", "1", "1.0", "x"}, {"false", "no", "0", "0.0"}


def masks_of(table: Table) -> dict[str, Part]:
    """Columns of true and false that are named after a part."""
    found = {}
    for name, column in table.columns.items():
        part = PART_OF.get(named[1]) if (named := MASK.fullmatch(plain(name))) else None
        if part is not None and part <= Part.TEST and _words(column) <= YES | NO:
            found[name] = part
    if any("mask" in plain(name) for name in found):
        return found
    # Among the words of a text, `train` and `test` are features.
    marks = sum((_marked(table.columns[name]) for name in found), np.zeros(len(table.rows)))
    return found if len(found) > 1 and marks.max() == 1 and marks.mean() > 0.5 else {}


def with_masks(table: Table) -> Table:
    """With one more column, which names each row's part. Of two parts the earlier counts."""
    if not (masks := masks_of(table)) or MASKS in table.columns:
        return table
    parts = np.full(len(table.rows), "" if Part.TRAIN in masks.values() else "train", object)
    for name in sorted(masks, key=masks.__getitem__, reverse=True):
        parts[_marked(table.columns[name])] = WORDS[masks[name]][0]
    return table.adding(Column.of(MASKS, parts))


def names_parts(column: Column) -> bool:
    """Whether its values are train and other parts of a split."""
    parts = {PART_OF.get(word) for word in _words(column)}
    return Part.TRAIN in parts and None not in parts and len(parts) + (BLANK in column.codes) > 1


def _words(column: Column) -> set[str]:
    return {text.casefold() for text in column.values[: len(PART_OF) + 1]}


def _marked(column: Column) -> np.ndarray:
    return column.spread([text.casefold() in YES for text in column.values], False).astype(bool)


def read_trained(table: Table, name: str | None) -> np.ndarray:
    """(rows,) whether a row's label went into the user's model. Validation rows did."""
    if not name:
        return np.zeros(len(table.rows), dtype=bool)
    column = table.columns[name]
    words = [text.casefold() for text in column.values]
    if any(unknown := [word not in {*YES, *NO, *PART_OF} for word in words]):
        row = int(column.spread(unknown, False).argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row]!r} does not say whether the row trained "
            "the model. Write true or false, or train, validation or test."
        )
    early = [PART_OF.get(word, Part.UNUSED) <= Part.VALIDATION for word in words]
    return _marked(column) | column.spread(early, False).astype(bool)


def read_parts(table: Table, name: str) -> np.ndarray:
    """(rows,) of Part. A blank is in no part."""
    column = table.columns[name]
    parts = [PART_OF.get(text.casefold()) for text in column.values]
    if None in parts:
        row = int(column.spread([part is None for part in parts], False).argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row]!r} is no part of a split. Write train, "
            "validation, correction, calibration or test, or leave it blank."
        )
    return column.spread(parts, Part.UNUSED).astype(np.uint8)


def read_times(table: Table, name: str) -> np.ndarray:
    """(rows,) numbers as they are, dates as years with a fraction, and NaN for a blank."""
    column = table.columns[name]
    if column.is_numeric and not column.doubt():
        return column.spread(column.numbers, np.nan)
    dates = pd.to_datetime(column.values, format="ISO8601", utc=True, errors="coerce")
    if (unread := dates.isna() & column.words).any():
        row = int(column.spread(unread, False).argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row]!r} is no number, and no date that starts "
            "with its year. Write dates as 2024-03-31, so that day and month cannot be confused."
        )
    days = dates.day_of_year - 1 + (dates - dates.normalize()) / pd.Timedelta(days=1)
    return column.spread((dates.year + days / (365 + dates.is_leap_year)).to_numpy(float), np.nan)
