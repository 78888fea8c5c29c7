"""The user's own split: a column that names each node's part, or one that dates it."""

import re

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.columns import BLANK, Column, listing, plain
from rcp_core.data.dates import unread_date, years_of
from rcp_core.data.split import Part
from rcp_core.io.reading.header import words_of
from rcp_core.io.reading.tables import Table

WORDS = {
    Part.TRAIN: ("train", "training"),
    Part.VALIDATION: ("validation", "val", "valid", "dev"),
    Part.CORRECTION: ("correction",),
    Part.CALIBRATION: ("calibration", "cal", "calib"),
    Part.TEST: ("test", "testing"),
    Part.UNUSED: ("unused", "unlabelled", "unlabeled", "new", "none"),
}
PART_OF = {word: part for part, words in WORDS.items() for word in words}
HELD_OUT = ("holdout", "heldout")  # test to some and validation to others, so the user is asked
TRAINED_NAMES = ("trained", "train", "is_train", "split")
SPLIT_NAMES = {"split", "set", "subset", "dataset", "part", "partition", "fold"}
FILLERS = {"is", "in", "for", "used", "was", "set", "split", "mask", "flag", "data", "row", "node"}
MASKS = "masks"  # the column that a table's masks are joined into
MASK = re.compile(r"(?:is_|in_|mask_)?([a-z]+?)(?:_?mask|_set)?")
YES, NO = {"true", "yes", "1", "1.0", "x"}, {"false", "no", "0", "0.0"}


def masks_of(table: Table) -> dict[str, Part]:
    """Return the columns of true and false that are named after a part, each with its part."""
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
    """Join the table's masks into one more column, which names each row's part.

    A row that is in two parts gets the earlier one.
    """
    if not (masks := masks_of(table)) or MASKS in table.columns:
        return table
    parts = np.full(len(table.rows), "" if Part.TRAIN in masks.values() else "train", object)
    for name in sorted(masks, key=masks.__getitem__, reverse=True):
        parts[_marked(table.columns[name])] = WORDS[masks[name]][0]
    return table.adding(Column.of(MASKS, parts))


def names_parts(column: Column) -> bool:
    """Whether the column's values are "train" and other parts of a split."""
    parts = {PART_OF.get(word) for word in _words(column)}
    return Part.TRAIN in parts and None not in parts and len(parts) + (BLANK in column.codes) > 1


def says_trained(column: Column) -> bool:
    """Whether the column's name leaves no doubt that it marks the rows that trained a model."""
    is_named = plain(column.name) in TRAINED_NAMES and not column.has_fractions
    return is_named and not any(_bare(word) in HELD_OUT for word in _words(column))


def _words(column: Column) -> set[str]:
    return {text.casefold() for text in column.values[: len(PART_OF) + 1]}


def _marked(column: Column) -> np.ndarray:
    return column.spread([text.casefold() in YES for text in column.values], False).astype(bool)


def hints_at_parts(column: Column, is_model: bool) -> bool:
    """Whether it may be a split in other words, such as `in_train`, or train and holdout."""
    name = words_of(column.name)
    if _flagged_part(column) is not None:
        return len(name) > 1 or is_model  # among the words of a text, `train` is a feature
    parts = {_part(word) for word in _words(column)} - {None, Part.UNUSED}
    is_named = not SPLIT_NAMES.isdisjoint(name)
    hints = bool(parts) if is_named else Part.TRAIN in parts and len(parts) > 1
    return hints and len(column.values) < len(PART_OF)


def _bare(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.casefold())


def _part(text: str) -> Part | None:
    return Part.TEST if _bare(text) in HELD_OUT else PART_OF.get(_bare(text))


def _flagged_part(column: Column) -> Part | None:
    """Return the part that a column of true and false is named after, if any."""
    name = "".join(word for word in words_of(column.name) if word not in FILLERS)
    part = Part.TRAIN if name == "trained" else _part(name)
    is_part = part not in (Part.UNUSED, Part.CORRECTION) and name not in ("dev", "cal")
    return part if is_part and _words(column) <= YES | NO else None


def read_trained(table: Table, name: str | None) -> np.ndarray:
    """Return whether each row's label went into the user's model, as validation rows' labels do."""
    if not name:
        return np.zeros(len(table.rows), dtype=bool)
    column = table.columns[name]
    if _flagged_part(column) is not None:
        return read_parts(table, name) <= Part.VALIDATION
    parts = [_part(text) for text in column.values]
    flags = [text.casefold() in YES | NO for text in column.values]
    if any(unknown := [one is None and not flag for one, flag in zip(parts, flags, strict=True)]):
        row = int(column.spread(unknown, False).argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row]!r} does not say whether the row trained "
            "the model. Write true or false, or train, validation or test."
        )
    early = [part in (Part.TRAIN, Part.VALIDATION) for part in parts]
    return _marked(column) | column.spread(early, False).astype(bool)


def read_parts(table: Table, name: str) -> np.ndarray:
    """Return each row's `Part`. A blank is unused, except in a column of true and false."""
    column = table.columns[name]
    if (marked := _flagged_part(column)) is not None:
        rest = Part.TEST if marked <= Part.VALIDATION else Part.TRAIN
        return np.where(_marked(column), marked, rest).astype(np.uint8)
    parts = [_part(text) for text in column.values]
    if None in parts:
        row = int(column.spread([part is None for part in parts], False).argmax())
        raise RcpError(
            f"{table.at(row, name)}: {column.texts()[row]!r} is no part of a split. Write train, "
            "validation, correction, calibration or test, or leave it blank."
        )
    return column.spread(parts, Part.UNUSED).astype(np.uint8)


def question_on(table: Table, name: str, is_model: bool) -> Question:
    """Ask about a column that hints at a split. Each answer says what it would do."""
    field = "trained_column" if is_model else "split_column"
    ignored = "no row trained the model" if is_model else "the split should be random"
    try:
        trained = read_trained(table, name) if is_model else read_parts(table, name) == Part.TRAIN
    except RcpError as error:
        return Question(str(error), {ignored: {field: ""}})
    rows = f"{trained.sum():,} of the {len(trained):,} rows"
    meaning = f"it says that {rows} " + ("trained the model" if is_model else "are for training")
    return Question(
        f"Column {name!r} of {table.name} seems to split the rows: it holds "
        f"{listing(table.columns[name].values)}.",
        {meaning: {field: name}, ignored: {field: ""}},
    )


def read_times(table: Table, name: str) -> np.ndarray:
    """Return each row's time: a number as it is, a date as a year with a fraction, or NaN."""
    column = table.columns[name]
    if unread := unread_date(column):
        raise RcpError(f"{table.at(unread[0], name)}: {unread[1]}")
    return years_of(column) if holds_dates(column) else column.spread(column.numbers, np.nan)


def holds_dates(times: Column) -> bool:
    """Whether a column of times is read as dates, and not as plain numbers."""
    return not times.is_numeric or bool(times.doubt())
