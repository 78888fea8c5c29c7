"""A table of a user's own model's output: a column for each class, named by the class."""

import os
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from rcp_core.columns import Column, listing, plain
from rcp_core.errors import RcpError
from rcp_core.graphs.split import UNLABELLED
from rcp_core.reading.linking import looks_like_id
from rcp_core.reading.tables import Table
from rcp_core.scoring import SUM_TOLERANCE

TRAINED_NAMES = ("trained", "train", "is_train", "train_mask", "split")
TRAINED = {"true", "yes", "1", "1.0", "x", "train", "training", "val", "valid", "validation"}
HELD_OUT = {"false", "no", "0", "0.0", "test", "cal", "calib", "calibration", "unlabelled"}


def class_columns(
    table: Table, labels: Column, taken: Sequence[str | None], logits: bool
) -> list[str]:
    """Every column that a label names, and other columns of numbers where the sums need them."""
    free = [name for name in table.columns if name not in taken]
    named = set(_positions(labels, free).tolist())
    sure = [name for at, name in enumerate(free) if at in named]
    numeric = [
        name
        for name in free
        if name in sure
        or (table.columns[name].is_numeric and not looks_like_id(table.columns[name]))
    ]
    if logits or len(sure) < 2:
        return numeric
    return min(numeric, sure, key=lambda names: _off_one(_numbers(table, names)).sum())


def read_classes(
    table: Table, labels: Column, columns: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the columns, and the classes' names."""
    if len(columns) < 2:
        raise RcpError(
            f"{table.name} needs a column of numbers for each class, named by the class, and at "
            f"least two classes. It has {listing(table.columns)}."
        )
    positions = _positions(labels, columns)
    if (positions < 0).any():
        row = int(labels.spread(positions < 0, False).argmax())
        raise RcpError(
            f"{table.at(row, labels.name)}: no column is named after the class "
            f"{labels.texts()[row]!r}. The class columns are {listing(columns)}."
        )
    names = (
        _without_prefix(columns) if len(set(columns) & set(labels.values)) == 0 else list(columns)
    )
    for value, at in zip(labels.values, positions, strict=True):
        if value.casefold() == names[at].casefold():
            names[at] = value  # a header's case is style; the label's is the class's spelling
    return labels.spread(positions, UNLABELLED).astype(int), names


def _without_prefix(names: Sequence[str]) -> list[str]:
    """`prob_cat` and `prob_dog` stand for `cat` and `dog`."""
    shared = os.path.commonprefix(list(names))  # noqa: RUF071 (not paths)
    cut = max(map(shared.rfind, "_.: ")) + 1
    return [name[cut:] for name in names]


def _positions(labels: Column, columns: Sequence[str]) -> np.ndarray:
    """(label values,) the column of each, or −1. pandas writes 1 as 1.0 beside a blank."""
    known: dict[str, int] = {}
    for word in ("prob", "proba", "probability", "p", "logit", "score", "class"):
        known |= {plain(name).removeprefix(f"{word}_"): at for at, name in enumerate(columns)}
    known |= {name: at for at, name in enumerate(columns)}
    spellings = [(text, plain(text), text.removesuffix(".0")) for text in labels.values]
    return np.array([next((known[s] for s in each if s in known), -1) for each in spellings], int)


def _numbers(table: Table, columns: Sequence[str]) -> np.ndarray:
    return np.column_stack(
        [table.columns[n].spread(table.columns[n].numbers, np.nan) for n in columns]
    )


def _off_one(rows: np.ndarray) -> np.ndarray:
    return ~(np.abs(rows.sum(axis=1) - 1) <= SUM_TOLERANCE)


def read_probabilities(table: Table, columns: Sequence[str], logits: bool) -> np.ndarray:
    """(rows, classes) as they were written, or the softmax of logits."""
    for name in columns:
        if doubt := table.columns[name].doubt():
            raise RcpError(f"{table.at(doubt[0], name)}: {doubt[1]}.")
    values = _numbers(table, columns)
    advice = "If these are logits, say so (--logits); nothing is normalised silently."
    for wrong, why in (
        (~np.isfinite(values), "is blank or not finite."),
        (
            ((values < 0) | (values > 1 + SUM_TOLERANCE)) & (not logits),
            f"is not from 0 to 1. {advice}",
        ),
    ):
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise RcpError(f"{table.at(row, columns[column])} {why}")
    if logits:
        return np.asarray(softmax(values, axis=1))
    if (off := _off_one(values)).any():
        row = int(off.argmax())
        raise RcpError(
            f"{table.at(row)} sums to {values[row].sum():.6g} over {listing(columns)}, and "
            f"probabilities sum to 1 within {SUM_TOLERANCE}. {advice}"
        )
    return values


def read_trained(table: Table, name: str | None) -> np.ndarray:
    """(rows,) whether a row's label went into the user's model. Validation rows did."""
    if not name:
        return np.zeros(len(table.rows), dtype=bool)
    column = table.columns[name]
    words = [text.casefold() for text in column.values]
    if any(unknown := [word not in TRAINED | HELD_OUT for word in words]):
        row = int(column.spread(unknown, False).argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row]!r} does not say whether the row trained "
            "the model. Write true or false, or train, validation or test."
        )
    return column.spread([word in TRAINED for word in words], False).astype(bool)
