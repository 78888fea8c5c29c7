"""A table of a user's own model's output: a column for each class, named after the class."""

import unicodedata
from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import softmax

from rcp_core.columns import Column, likely_marks, listing, whole
from rcp_core.errors import RcpError
from rcp_core.graphs.split import UNLABELLED
from rcp_core.reading.linking import looks_like_id
from rcp_core.reading.tables import Table
from rcp_core.scoring import SUM_TOLERANCE

POSITIVE, NEGATIVE = ("1", "true", "yes"), ("0", "false", "no")
SEPARATORS = str.maketrans(" -.", "___")
Affix = tuple[str, str]  # what stands before and after the class in each header


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().translate(SEPARATORS)


def _spellings(label: str) -> list[str]:
    """pandas writes 1 as 1.0 beside a blank, and a model's classes 0 and 1 may be truths."""
    number = whole(label).lower()
    alike = next((group for group in (POSITIVE, NEGATIVE) if number in group), ())
    return [_key(text) for text in (label, number, f"{number}.0", *alike)]


def namings(columns: Sequence[str], classes: Sequence[str]) -> dict[Affix, dict[str, str]]:
    """The affixes under which most classes have a column, with that column for each class."""
    named, spelled = {_key(name): name for name in columns}, {c: _spellings(c) for c in classes}
    affixes = {("", "")} | {
        (key[:at], key[at + len(text) :])
        for label in classes[:3]
        for text in spelled[label]
        for key in named
        if text in key
        for at in (key.find(text), key.rfind(text))
    }
    found = {}
    for before, after in sorted(affixes, key=lambda affix: (len("".join(affix)), affix)):
        own = {
            label: label
            if label in columns and not before + after
            else named[before + text + after]
            for label in classes
            for text in reversed(spelled[label])
            if before + text + after in named
        }
        inside_word = (before[-1:] + after[:1]).strip("_()[]:=").isalpha()
        if len(own) > 1 or not inside_word or all(label.isdecimal() for label in own):
            found[before, after] = own
    most = max(map(len, found.values()))
    return {affix: own for affix, own in found.items() if len(own) == most}


def names_columns(table: Table, column: Column) -> bool:
    """Whether each of its values has a column of its own."""
    own = next(iter(namings(list(table.columns), column.values.tolist()).values()))
    return len(own) == len(column.values)


def class_columns(
    table: Table, classes: Sequence[str], taken: Collection[str | None], logits: bool
) -> tuple[list[str], list[str]]:
    """The columns that hold the output, and others of which only the user can tell.

    A class may have no label, so its column is found by its header's form or by the rows' sums.
    """
    free = [name for name in table.columns if name not in taken]
    numeric = [
        n for n in free if _column(table, n).is_numeric and not looks_like_id(table.columns[n])
    ]
    measured = [name for name in numeric if _column(table, name).has_fractions]
    found = namings(free, classes)
    named = [[name for name in free if name in own.values()] for own in found.values()]
    if len(named[0]) < 2:
        sigmoid = named[0] or measured
        return sigmoid if len(classes) == 2 and len(sigmoid) == 1 else numeric, []
    counted = all(whole(label).isdecimal() for label in classes)
    families = [
        [n for n in free if n in own or (n in numeric and _is_alike(n, affix, counted))]
        for affix, own in zip(found, named, strict=True)
    ]
    if not logits:
        everything = [name for name in free if name in named[0] or name in numeric]
        return min(everything, *families, *named, key=lambda names: _misfits(table, names)), []
    family = max(families, key=lambda names: _misfits(table, names))  # not the probabilities
    has_form = counted or ("", "") not in found
    return family, [] if has_form else [name for name in measured if name not in family]


def _is_alike(name: str, affix: Affix, counted: bool) -> bool:
    fits = _key(name).startswith(affix[0]) and _key(name).endswith(affix[1])
    return fits and (_stem(name, affix).isdecimal() if counted else any(affix))


def _stem(name: str, affix: Affix) -> str:
    name = unicodedata.normalize("NFC", name)
    return name[len(affix[0]) : len(name) - len(affix[1])]


def _misfits(table: Table, columns: Sequence[str]) -> int:
    values = _shares(_numbers(table, columns))
    return int((~(np.abs(values.sum(axis=1) - 1) <= _tolerance(values))).sum())


def read_output(
    table: Table, labels: Column, columns: Sequence[str], known: Sequence[str], logits: bool
) -> tuple[np.ndarray, list[str], np.ndarray, list[str]]:
    """Each row's label, the classes' names, (rows, classes) probabilities, and notes."""
    classes = list(dict.fromkeys([*known, *labels.values]))
    marks = " If it means no label, name it with --unknown."
    affix, own = next(iter(namings(columns, classes).items()))
    if len(columns) == 1 and len(names := sorted(known or classes)) == 2:
        return _sigmoid(table, labels, columns[0], names, own, logits)
    if len(columns) < 2:
        raise RcpError(
            f"{table.name} needs a column of numbers for each class, named by the class. It has "
            f"{listing(table.columns)}, and the classes {listing(classes)}."
            + "".join(f" {mark!r} is among them.{marks}" for mark in likely_marks(classes)[:1])
        )
    if any(lost := [value not in own for value in labels.values]):
        row = int(labels.spread(lost, False).argmax())
        raise RcpError(
            f"{table.at(row, labels.name)}: no column is named after the class "
            f"{labels.texts()[row]!r}.{marks} The class columns are {listing(columns)}."
        )
    # A header's case is style; the label's is the class's spelling.
    spelled = {
        name: label
        for label, name in reversed(own.items())
        if whole(label) == label or label == name
    }
    names = [
        spelled.get(n) or (_stem(n, affix) if _key(n).startswith(affix[0]) else "") or n
        for n in columns
    ]
    positions = labels.spread([columns.index(own[value]) for value in labels.values], UNLABELLED)
    rows, notes = _probabilities(table, columns, _checked(table, columns), logits)
    return positions.astype(int), names, rows, notes


def _sigmoid(
    table: Table, labels: Column, name: str, names: list[str], own: dict[str, str], logits: bool
) -> tuple[np.ndarray, list[str], np.ndarray, list[str]]:
    meant = list(own) if name != "0" else []  # an array's only column is called 0
    meant = meant or [label for label in names if whole(label).lower() in POSITIVE]
    if len(meant) != 1 or not set(labels.values) <= set(names):
        raise RcpError(
            f"Of which class is {name!r} in {table.name} the probability? Put one of "
            f"{listing(sorted({*names, *labels.values}))} in its name, and have two classes."
        )
    values = _checked(table, [name])
    both = np.hstack([np.zeros_like(values) if logits else 1 - values, values])
    rows, _ = _probabilities(table, [name, name], both, logits)
    positions = labels.spread([names.index(value) for value in labels.values], UNLABELLED)
    note = f"{name!r} is taken to speak for the class {meant[0]!r}"
    return positions.astype(int), names, rows[:, :: 1 if meant[0] == names[1] else -1], [note]


def _column(table: Table, name: str) -> Column:
    """With 12% as 0.12."""
    column = table.columns[name]
    if not any(text.endswith("%") for text in column.values[:50]):
        return column
    return column.renamed(f"{t[:-1].strip()}e-2" if t[-1] == "%" else t for t in column.values)


def _numbers(table: Table, names: Sequence[str]) -> np.ndarray:
    columns = [_column(table, name) for name in names]
    return np.column_stack([column.spread(column.numbers, np.nan) for column in columns])


def _checked(table: Table, columns: Sequence[str]) -> np.ndarray:
    for name in columns:
        if doubt := _column(table, name).doubt():
            raise RcpError(f"{table.at(doubt[0], name)}: {doubt[1]}.")
    values = _numbers(table, columns)
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        raise RcpError(f"{table.at(row, columns[column])} is blank or not finite.")
    return values


def _shares(values: np.ndarray) -> np.ndarray:
    """Percentages as shares."""
    return values / 100 if 80 < np.median(np.nan_to_num(values).sum(axis=1)) < 120 else values


def _tolerance(values: np.ndarray) -> float:
    """How far rounding to the digits that were written can move a row's sum."""
    largest = np.nan_to_num(values.max(axis=1)).clip(-1, 2)
    for digits in (2, 3, 4):
        if np.median(np.abs(largest - largest.round(digits))) < 1e-7:
            return max(values.shape[1] * 0.5 * 10**-digits + 1e-6, SUM_TOLERANCE)
    return SUM_TOLERANCE


def _probabilities(
    table: Table, columns: Sequence[str], written: np.ndarray, logits: bool
) -> tuple[np.ndarray, list[str]]:
    """As they were written, unless they are logits, percentages or rounded."""
    if logits:
        return np.asarray(softmax(written, axis=1)), []
    values = _shares(written)
    notes = ["Percentages divided by 100"] * (values is not written)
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
