"""A number to predict: its column's cells as values, and a user's own predictions of it."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.conformal.estimates import Estimates
from rcp_core.data.building import LARGEST_VALUE
from rcp_core.data.columns import Column, listing, whole
from rcp_core.data.labels import MARKS, NUMBER_MARKS, ONLY_THESE, as_mark
from rcp_core.io.reading.classes import is_prediction
from rcp_core.io.reading.header import words_of
from rcp_core.io.reading.linking import looks_like_id
from rcp_core.io.reading.tables import Table

UNIT = re.compile(r"\s*[$€£¥%]\s*")  # which a spreadsheet's format writes beside each number
COPIES = "it copies the number to predict"
PREDICTS = "it is an earlier prediction"
ALIKE = 0.999  # the rank correlation from which a column is the target in other units
FEWEST_COMPARED = 10
MIDDLE = {"mean", "median", "mid", "estimate", "forecast", "fit", "fitted", "point"}
LOW, HIGH = {"low", "lower", "lo", "lwr", "min"}, {"high", "upper", "hi", "upr", "max"}
QUANTILE = re.compile(r"(?:^|[^a-z])(?:q|p|quantile)[ _]?(\d+(?:\.\d+)?)$|^(0\.\d+)$")


def numbers_in(table: Table, name: str, unknown: Sequence[str] = ()) -> Column:
    """Return a column with a blank for each mark of no value. Refuse what is no finite number."""
    column = table.columns[name]
    column, marks = column.with_negatives or column, {*MARKS - NUMBER_MARKS, *map(as_mark, unknown)}
    if column.width:
        raise RcpError(
            f"Column {name!r} of {table.name} holds lists. Give one number for each node."
        )
    column = column.renamed("" if as_mark(text) in marks else text for text in column.values)
    if len({unit.strip() for unit in UNIT.findall(" ".join(column.values))}) == 1:
        column = column.renamed(UNIT.sub("", text) for text in column.values)
    if doubt := column.doubt():
        advice = "Write a plain number. If it means that a value is unknown, give it to --unknown."
        raise RcpError(f"{table.at(doubt[0], name)}: {doubt[1]}. {advice}")
    if (huge := column.spread(abs(column.numbers) >= LARGEST_VALUE, False)).any():
        row = int(huge.argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row][:60]!r} is infinite or too large. Write "
            f"a number below {LARGEST_VALUE:g}."
        )
    return column


def value_column(table: Table, name: str | None, unknown: Sequence[str]) -> Column:
    """Return the column of values, or a blank one. Ask about a code such as -999 among them."""
    if not name:
        return table.blank()
    column = numbers_in(table, name, unknown)
    _refuse_total(table, column)
    if ONLY_THESE in unknown or len(column.values) < 3:
        return column
    at, second = np.argsort(column.numbers)[:2]
    lowest, others, code = column.numbers[at], column.numbers[second], whole(column.values[at])
    is_far = others - lowest > np.ptp(np.delete(column.numbers, at))
    if code in NUMBER_MARKS and (others >= 0 or is_far):
        raise Question(
            f"Column {name!r} of {table.name} holds {code} for {column.counts[at]:,} of its nodes, "
            "well apart from its other values. That could be a value, or mean that it is not "
            "known.",
            {
                "it means no value": {"unknown": [*unknown, code]},
                "it is a value": {"unknown": [ONLY_THESE, *unknown]},
            },
        )
    return column


def _refuse_total(table: Table, column: Column) -> None:
    """As a node, a spreadsheet's row of totals would be the largest outlier of all."""
    values = column.spread(column.numbers, np.nan)
    above, last = values[:-1][~np.isnan(values[:-1])], values[-1]
    is_sum = len(above) >= FEWEST_COMPARED and np.isclose(last, above.sum(), 1e-4, 0)
    if is_sum and abs(last) > abs(above).max():
        raise RcpError(
            f"{table.at(len(values) - 1, column.name)} is the sum of the rows above it, so it "
            "seems to be a total and not a node. Delete that row."
        )


def read_values(table: Table, column: Column, *, to_fit: bool) -> tuple[np.ndarray, list[str]]:
    """Return each row's value or NaN, and notes. A graph `to_fit` needs values that differ."""
    values, where = column.spread(column.numbers, np.nan), f"Column {column.name!r} of {table.name}"
    if not to_fit:
        return values, []
    if not column.filled:
        raise RcpError(f"{where} has no values. Give the number for at least some nodes.")
    if not np.ptp(column.numbers):
        raise RcpError(
            f"{where} is {column.values[0]} wherever it is given, so there is nothing to predict. "
            "If it is the wrong column, name another with --value-column."
        )
    if not (blank := len(values) - column.filled):
        return values, []
    return values, [
        f"Nodes without a value: {blank:,}. They get intervals too, but the guarantee holds for "
        "them only if the nodes with a value are a random sample of all nodes"
    ]


def why_left_out(column: Column, values: Column) -> str | None:
    """Return why the column is left out of the features unless the user names it, or None."""
    if column.width or not column.is_numeric:
        return None
    if is_prediction(column.name):
        return PREDICTS
    both = pd.DataFrame([one.spread(one.numbers, np.nan) for one in (column, values)]).T.dropna()
    is_copy = len(both) >= FEWEST_COMPARED and abs(both.corr("spearman").iloc[0, 1]) > ALIKE
    return COPIES if is_copy else None


def _role(name: str) -> str | None:
    """Whether a column's name says that it is the "low" end, the "middle" or the "high" end."""
    words = set(words_of(name))
    if found := QUANTILE.search(name.casefold()):
        level = float(found[1] or found[2])
        level = level if level < 1 else level / (1000 if level > 100 else 100)
        return "low" if level < 0.5 else "high" if level > 0.5 else "middle"
    if words & (LOW | HIGH):
        return "low" if words & LOW else "high"
    return "middle" if is_prediction(name) or words & MIDDLE else None


def prediction_columns(table: Table, taken: Collection[str | None]) -> tuple[list[str], str | None]:
    """Return the columns of a model's prediction and quantiles, or a question about them."""
    free = [
        name
        for name, one in table.columns.items()
        if name not in taken
        and not looks_like_id(one)
        and one.renamed(UNIT.sub("", text) for text in one.values).is_numeric
    ]
    middle, low, high = (
        [n for n in free if _role(n) == role] for role in ("middle", "low", "high")
    )
    if len(free) == 1:
        return free, None
    if len(middle) <= 1 and len(low) == len(high) <= 1 and (middle or low):
        return middle + low + high, None
    return [], (
        f"Which columns of {table.name} hold your model's prediction, and any low and high "
        f"quantile? Its columns are {listing(table.columns, 30)}."
    )


def read_estimates(table: Table, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """Read a prediction, two quantiles, or all three, as the columns of `Estimates`, with notes."""
    if not 1 <= len(names) <= 3:
        raise RcpError(
            "--prediction-columns takes your model's prediction, its low and high quantile, or all "
            f"three in that order, and not {len(names)} columns."
        )
    columns = [numbers_in(table, name) for name in names]
    numbers = np.array([one.spread(one.numbers, np.nan) for one in columns])
    for column, row in np.argwhere(np.isnan(numbers))[:1]:
        raise RcpError(f"{table.at(row, names[column])} is blank. Every row needs a prediction.")
    if len(names) == 1:
        notes = [
            f"Predictions from {names[0]!r}. With no quantiles, every interval is equally wide"
        ]
        return Estimates.of_quantiles(numbers[0], numbers[0], numbers[0]).outputs, notes
    low, high = numbers[-2:]
    middle = repr(names[0]) if len(names) == 3 else "the middle of the quantiles"
    notes = [f"Predictions from {middle}, and quantiles from {listing(names[-2:])}"]
    if crossing := np.count_nonzero(low > high):
        notes.append(f"Rows whose low quantile is above the high one, now swapped: {crossing:,}")
    prediction = numbers[0] if len(names) == 3 else (low + high) / 2
    return Estimates.of_quantiles(prediction, low, high).outputs, notes
