"""Dates in a column: those that start with their year, and those that cannot safely be read."""

import calendar
import datetime
import re

import numpy as np
import pandas as pd

from rcp_core.data.columns import Column, whole

DATE = re.compile(r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2}(\d\d)?)([ T]\d\d?:.*)?")
YEAR, MONTH, DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
YEAR_FIRST = re.compile(f"{YEAR}{MONTH}{DAY}?")
# A spreadsheet cuts the zero from the start of such a number.
YEAR_LAST = re.compile(f"({DAY}{MONTH}|{MONTH}{DAY})({YEAR}|\\d\\d)|{MONTH}{YEAR}")
YEAR_DOT_MONTH = re.compile(rf"{YEAR}[.,]([1-9]|1[0-2])")


def looks_like_dates(column: Column) -> bool:
    """Whether the column seems to hold dates, in any order of day, month and year."""
    if column.is_numeric:
        return False
    words = column.values[column.words][:50]
    return bool(len(words)) and all(map(DATE.fullmatch, words))


def years_of(column: Column) -> np.ndarray:
    """(rows,) dates that start with their year as years with a fraction, and NaN for the rest."""
    dates = pd.to_datetime(column.values, format="ISO8601", utc=True, errors="coerce")
    return column.spread(as_years(dates), np.nan)


def as_years(dates: pd.DatetimeIndex) -> np.ndarray:
    """Return each date as a year with a fraction."""
    days = dates.day_of_year - 1 + (dates - dates.normalize()) / pd.Timedelta(days=1)
    return np.asarray(dates.year + days / (365 + dates.is_leap_year), float)


def date_of(year: float) -> str:
    """Return the day in which a year with a fraction lies, as 2024-03-31."""
    days = (year % 1) * (365 + calendar.isleap(int(year))) + 1e-7  # midnight may be rounded down
    return (datetime.date(int(year), 1, 1) + datetime.timedelta(int(days))).isoformat()


def unread_date(column: Column) -> tuple[int, str] | None:
    """The first row whose time cannot safely be read, and a message that says why."""
    if column.is_numeric and not column.doubt():
        text = _misleading_number(column)
        unread = column.spread(column.values == text, False)
        why = "seems to be a date, and such dates are not in order when they are read as numbers"
    else:
        unread = np.isnan(years_of(column)) & column.spread(column.words, False)
        why = "is no number, and no date that starts with its year"
    if not unread.any():
        return None
    row = int(unread.argmax())
    return row, (
        f"{column.texts()[row]!r} {why}. Write dates as 2024-03-31 or 2024-03, so that year, month "
        "and day cannot be confused."
    )


def _misleading_number(column: Column) -> str | None:
    """Return one of the numbers, if they are dates that would sort wrongly as numbers."""
    texts = column.values[~np.isnan(column.numbers)]
    if all(map(YEAR_DOT_MONTH.fullmatch, texts)):
        late = [text for text in texts if len(text) == len("2023.10")]
        return late[0] if 0 < len(late) < len(texts) else None
    digits = [text.zfill(len(text) + len(text) % 2) for text in map(whole, texts)]
    if len(texts) < 3 or all(map(YEAR_FIRST.fullmatch, digits)):
        return None
    return texts[0] if all(map(YEAR_LAST.fullmatch, digits)) else None
