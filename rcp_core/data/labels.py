"""Which values are classes and which mean "no label", on every route into a graph."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.columns import NO_NUMBER, NUMBER, Column, listing, whole
from rcp_core.data.spelling import loosely
from rcp_core.data.split import UNLABELLED

MOST_CLASSES = 300
RARE_BELOW = 5
MANY = 20  # a number with more values is a measure, unless they count up as codes do
NUMBER_MARKS = {"-1", "-99", "-100", "-999", "-9999"}
WORD_MARKS = {"missing", "unknown", "none", "-", "."}  # each is also some people's class
MARKS = NO_NUMBER | NUMBER_MARKS | WORD_MARKS | {"tbd", "unlabelled", "unlabeled"}
ONLY_THESE = ""  # among the user's marks, it says that every other value is a class
TO_KEEP = "If that is a class, add --unknown ''"


def as_mark(text: str) -> str:
    """The spelling under which marks are compared."""
    return whole(text.strip().replace("−", "-")).casefold()


def as_texts(values: Any) -> list[str]:
    """Return as a list of texts the marks or classes that a user gave: none, one or several."""
    return [] if values is None else [*map(str, np.array(values, object, ndmin=1))]


def sort_marks(
    column: Column, unknown: Sequence[str], classes: Collection[str] = ()
) -> tuple[list[str], list[str]]:
    """The values that mean no label, and those of which only the user can tell.

    `classes` are all that there can be, where a fit or a model's columns have settled that.
    """
    named, settled = set(map(as_mark, unknown)), set(map(loosely, classes))
    spelled = {value: as_mark(value) for value in column.values}
    others = [value for value, mark in spelled.items() if mark not in MARKS and mark not in named]
    marks, doubtful = [], []
    for value, mark in spelled.items():
        if mark in named:
            marks.append(value)
        elif mark in MARKS and ONLY_THESE not in named and loosely(value) not in settled:
            means_none = bool(settled) or _means_no_label(value, others, column)
            if means_none:
                marks.append(value)
            elif means_none is None:
                doubtful.append(value)
    return marks, doubtful


def _means_no_label(value: str, others: list[str], column: Column) -> bool | None:
    """Judge by the other classes whether a value means no label. None means that it is unclear."""
    mark, spelled = as_mark(value), set(map(as_mark, others))
    numbers = all(map(NUMBER.fullmatch, spelled))
    if mark in NUMBER_MARKS and numbers:
        if (mark, spelled) == ("-1", {"1"}) or any(one[0] == "-" for one in spelled):
            return False  # signs, or a scale that goes below zero
        return None if mark == "-1" and spelled <= {"0", "1"} else True
    if others and numbers:
        return True
    if len(others) < 2 or value in ("Na", "Nan") or mark in WORD_MARKS:
        return None
    if mark == "na":  # also Namibia, and North America
        codes = [one for one in others if re.fullmatch(r"[A-Z]{2,5}|(?!no)[a-z]{2}", one)]
        if len(codes) > MANY and column.filled < len(column.codes):
            return False  # the file has blanks for no label
        return None if codes else True
    return True


def without_marks(
    column: Column, unknown: Sequence[str], where: str, classes: Collection[str] = ()
) -> tuple[Column, list[str]]:
    """Blank out the values that mean no label, and return notes. If unsure, raise a `Question`."""
    marks, doubtful = sort_marks(column, unknown, classes)
    if doubtful:
        count = column.counts[np.isin(column.values, doubtful)].sum()
        raise Question(
            f"{where} holds {listing(doubtful)} for {count:,} of its nodes. That could be a class, "
            "or mean that the class is not known.",
            {
                "it means no label": {"unknown": [*unknown, *doubtful]},
                "it is a class": {"unknown": [ONLY_THESE, *marks]},
            },
        )
    named, present, notes = set(map(as_mark, unknown)), set(map(as_mark, marks)), []
    if absent := [mark for mark in unknown if mark and as_mark(mark) not in present]:
        notes.append(f"No label is {listing(absent)}")
    if found := [mark for mark in marks if as_mark(mark) not in named]:
        notes.append(f"Taken to mean no label: {listing(found)}. {TO_KEEP}")
    if not classes and ONLY_THESE not in unknown and "NA" in {*column.values} - {*marks}:
        notes.append(
            "Warning: 'NA' is taken as a class. If it means no label, name it with --unknown"
        )
    return column.renamed("" if value in marks else value for value in column.values), notes


def unknown_numbers(labels: np.ndarray) -> np.ndarray:
    """Mark the numbers that mean no label: NaN, and negative codes unless the classes are ±1."""
    known = ~np.isnan(labels)
    values = np.unique(labels[known])
    are_codes = not (values % 1).any() and not np.array_equal(values, (-1, 1))
    return ~(labels >= 0) if are_codes else ~known


def is_measure(column: Column) -> bool:
    """Whether its numbers seem to measure something, and not to name classes."""
    count = len(column.values)
    if not column.is_numeric or column.has_fractions:
        return column.is_numeric and count > 2
    return count > MANY and not (
        np.nanmin(column.numbers) <= 1 and np.nanmax(column.numbers) < 2 * count
    )


def is_no_class(column: Column) -> bool:
    """Whether it is a measure with so many values that they cannot be classes."""
    count = len(column.values)
    rarely_repeats = column.has_fractions or count > min(column.filled / 2, MOST_CLASSES)
    return count > MANY and is_measure(column) and rarely_repeats


def check_classes(column: Column, where: str, advice: str = "") -> None:
    """Refuse values that cannot be one class for each node. `advice` ends the message."""
    count = len(column.values)
    if is_no_class(column):
        raise RcpError(
            f"{where} is a number with {count:,} values, not a class. To predict it with an "
            "interval, give it to Graph.from_edges as values=. Or bin it into a few classes, as "
            f"with pandas.qcut(values, 4).{advice}"
        )
    if count == column.filled > 10:
        raise RcpError(f"{where} is different for every node, so it holds no classes.{advice}")
    if several := _lists_of_classes(column):
        raise RcpError(
            f"{where} lists several classes for a node, as in {listing(several)}. Each node can "
            "have only one. Keep one of them, or give each combination a name of its own."
        )


def _lists_of_classes(column: Column) -> list[str]:
    """Find values that list several classes: made of other classes, or of reordered parts."""
    parts_of = {
        value: tuple(part.strip(" '\"") for part in re.split("[;|,]", value.strip("[]{}()")))
        for value in column.values
        if not NUMBER.fullmatch(value)
    }
    single = {*column.values, *(parts[0] for parts in parts_of.values() if len(parts) == 1)}
    seen: dict[tuple[str, ...], str] = {}
    for value, parts in parts_of.items():
        if len(set(parts)) > 1 and all(parts):
            if single.issuperset(parts):
                return [value]
            if parts_of[twin := seen.setdefault(tuple(sorted(parts)), value)] != parts:
                return [twin, value]
    return []


def encode_labels(
    labels: Any, names: Sequence[str] | None, unknown: list[str]
) -> tuple[np.ndarray, Sequence[str], list[str]]:
    """Return each node's position among the class names, those names, and notes for the user."""
    if np.ndim(labels) != 1:
        raise RcpError(f"Give one class for each node, not an array of shape {np.shape(labels)}.")
    if names is None:
        codes, names, notes = _find_classes(labels, unknown)
    else:
        codes, notes = np.asarray(labels), []
        if not np.isin(codes, np.arange(UNLABELLED, len(names))).all():
            raise RcpError(f"With {len(names)} class names, labels run from 0 to {len(names) - 1}.")
    if not 2 <= len(names) <= MOST_CLASSES:
        raise RcpError(
            f"Classification needs at least two classes, and no more than {MOST_CLASSES} classes. "
            f"This graph has {len(names):,}."
        )
    return codes, names, notes


def _find_classes(labels: Any, unknown: list[str]) -> tuple[np.ndarray, list[str], list[str]]:
    """Find the classes among labels of any type, with the checks that a file's column gets."""
    cells = np.array(labels, dtype=object)
    codes, values = pd.factorize(cells, sort=True)
    column = Column("", codes, values).renamed(map(str, values))
    is_number = pd.api.types.infer_dtype(values) in ("integer", "floating", "mixed-integer-float")
    negatives = []
    if is_number and ONLY_THESE not in unknown:
        negatives = [str(one) for one in values[unknown_numbers(values.astype(float))]]
    where = "The list of labels"
    try:
        column, notes = without_marks(column, [*unknown, *negatives], where)
    except Question as question:
        raise RcpError(question.in_python()) from None
    check_classes(column, where)
    if negatives:
        notes.append(f"Taken to mean no label: {listing(negatives)}. {TO_KEEP}")
    notes = [note.replace("--unknown ''", "unknown=''") for note in notes]
    names = column.values.tolist()
    return column.codes, names, notes + label_notes(column.codes, names)


def label_notes(labels: np.ndarray, names: Sequence[str]) -> list[str]:
    """What a user should know of the labels, which are positions in `names`."""
    counts, notes = np.bincount(labels + 1, minlength=len(names) + 1), []
    if counts[0]:
        notes.append(
            f"Unlabelled nodes: {counts[0]:,}. They get sets too, but the guarantee holds for them "
            "only if the labelled nodes are a random sample of all nodes"
        )
    spellings = Column.of("", np.array(list(map(loosely, names)), object))
    for title, flags in (
        (f"Rare classes, with under {RARE_BELOW} labelled nodes", counts[1:] < RARE_BELOW),
        ("Classes kept apart although spelled alike", spellings.counts[spellings.codes] > 1),
    ):
        if found := [name for name, flag in zip(names, flags, strict=True) if flag]:
            notes.append(f"{title}: {len(found):,} ({listing(found, 5)})")
    return notes
