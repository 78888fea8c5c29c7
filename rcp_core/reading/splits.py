"""The user's own split: a column that names each node's part, or one that dates it."""

import numpy as np
import pandas as pd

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
    days = dates.dayofyear - 1 + (dates - dates.normalize()) / pd.Timedelta(days=1)
    return column.spread((dates.year + days / (365 + dates.is_leap_year)).to_numpy(float), np.nan)
