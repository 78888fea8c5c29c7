"""A table of a user's own model's output, as each class's probability and each row's label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.columns import Column, listing, whole
from rcp_core.data.spelling import positions
from rcp_core.data.split import UNLABELLED
from rcp_core.io.reading import class_columns
from rcp_core.io.reading.classes import is_prediction
from rcp_core.io.reading.shares import checked_numbers, probabilities_of
from rcp_core.io.reading.tables import Table

Output = tuple[np.ndarray, list[str], np.ndarray, list[str]]
FALSE_ALARM = 1e-3  # the chance of asking about the order of columns that say nothing at all
MOST_ROWS = 20_000  # enough to see that columns are swapped
FEWEST_ROWS = 20


def read_output(
    table: Table,
    labels: Column,
    columns: Sequence[str],
    known: Sequence[str],
    stated: Sequence[str],
    logits: bool,
) -> Output:
    """Return each row's label, the classes' names, (rows, classes) probabilities, and notes.

    `known` are a predictor's classes, and `stated` are the columns' classes as the user gave them.
    """
    classes = [*known, *labels.values[positions(labels.values, known) < 0]]
    if stated and not len(columns) == len(set(stated)) == len(stated):
        raise RcpError(
            f"--class-names needs a different class for each class column of {table.name}, which "
            f"are {listing(columns)}. If those are wrong, name others with --class-columns."
        )
    if len(columns) == 1 and len(names := sorted(known or classes)) == 2:
        return _two_classes(table, labels, columns[0], names, stated, logits)
    if len(columns) < 2:
        raise RcpError(
            f"{table.name} needs a column of numbers for each class, named by the class. It has "
            f"{listing(table.columns)}, and the classes {listing(classes)}."
        )
    if stated:
        names, found = list(stated), positions(labels.values, stated)
    else:
        names, found = _by_headers(columns, list(dict.fromkeys([*known, *labels.values])), labels)
    if (found < 0).any():
        row = int(labels.spread(found < 0, False).argmax())
        raise RcpError(
            f"{table.at(row, labels.name)}: no column is named after the class "
            f"{labels.texts()[row]!r}. The class columns seem to be {listing(columns)}. Name "
            "others with --class-columns, or give each one's class with --class-names. If this "
            "value means no label, name it with --unknown."
        )
    codes = labels.spread(found, UNLABELLED).astype(int)
    rows, notes = probabilities_of(table, columns, checked_numbers(table, columns), logits)
    if not stated and (order := _better_order(rows, codes, names)):
        raise Question(
            f"The columns of {table.name} seem to be in another order than the classes. Judged by "
            f"the labels, they stand for {listing(order)}, and not for {listing(names)}.",
            {
                "they are in that other order": {"class_names": order},
                "they are right as they are": {"class_names": names},
            },
        )
    return codes, names, rows, notes


def _by_headers(
    columns: Sequence[str], classes: list[str], labels: Column
) -> tuple[list[str], np.ndarray]:
    """Return each column's class, and the column of each distinct label, or −1 if it has none."""
    affix, own = next(iter(class_columns.columns_by_affix(columns, classes).items()))
    # A header's case is style; the label's is the class's spelling.
    spelled = {
        name: label
        for label, name in reversed(own.items())
        if whole(label) == label or label == name
    }
    names = [spelled.get(name) or class_columns.class_of_header(name, affix) for name in columns]
    return names, np.array([columns.index(own[one]) if one in own else -1 for one in labels.values])


def _two_classes(
    table: Table, labels: Column, name: str, names: list[str], stated: Sequence[str], logits: bool
) -> Output:
    """Read a single column, which is the probability of one class or of the predicted class."""
    for value in (*labels.values, *stated):
        if positions([value], names)[0] < 0:
            raise RcpError(
                f"One column, {name!r} of {table.name}, is enough only for two classes. These are "
                f"{listing(names)}, and {value!r} is neither."
            )
    codes = labels.spread(positions(labels.values, names), UNLABELLED).astype(int)
    values = checked_numbers(table, [name])
    both = np.hstack([np.zeros_like(values) if logits else 1 - values, values])
    rows, _ = probabilities_of(table, [name, name], both, logits)
    answers = {f"it speaks for {one!r}": {"class_names": [one]} for one in names}
    meant = stated[0] if stated else class_columns.class_named_by(name, names)
    if not meant and len(rows) >= FEWEST_ROWS and rows[:, 1].min() >= 0.5:
        if not (top := _top_classes(table, labels, names, rows[:, 1])):
            raise Question(
                f"{name!r} of {table.name} is never below one half, so it seems to be the "
                "confidence in the predicted class. Then the table also needs that class, in a "
                "column called 'prediction'.",
                answers,
            )
        note = f"{name!r} is taken as the probability of the class in {top[0]!r}"
        return codes, names, np.where(top[1][:, None] == 1, rows, rows[:, ::-1]), [note]
    meant = meant or next(
        (one for one in names if whole(one).lower() in class_columns.POSITIVE), None
    )
    if not meant:
        raise Question(f"Of which class is {name!r} in {table.name} the probability?", answers)
    rows = rows if positions([meant], names)[0] == 1 else rows[:, ::-1]
    if not stated and _better_order(rows, codes, names):
        raise Question(
            f"{name!r} of {table.name} would be taken to speak for the class {meant!r}, but it is "
            "lower in that class's rows. It seems to speak for the other class.",
            answers,
        )
    return codes, names, rows, [f"{name!r} is taken to speak for the class {meant!r}"]


def _top_classes(
    table: Table, labels: Column, names: list[str], confidence: np.ndarray
) -> tuple[str, np.ndarray] | None:
    """Find a column of predicted classes that is not just `confidence` cut at some threshold."""
    for name, column in table.columns.items():
        if name != labels.name and is_prediction(name) and len(column.values) <= 2:
            top = column.spread(positions(column.values, names), -1)
            changes = np.count_nonzero(np.diff(top[np.argsort(confidence)]))
            if top.min() >= 0 and changes != 1:
                return name, top
    return None


def _better_order(rows: np.ndarray, codes: np.ndarray, names: list[str]) -> list[str] | None:
    """Return each column's class, if the labels clearly pair some columns with other classes.

    It compares ranks, and not accuracy, so that a weak or badly calibrated model raises no doubt.
    """
    labelled = np.flatnonzero(codes != UNLABELLED)
    labelled = labelled[:: len(labelled) // MOST_ROWS + 1]
    if len(labelled) < FEWEST_ROWS:
        return None
    ranks = pd.DataFrame(rows[labelled]).rank()
    by_class = ((ranks - ranks.mean()) / ranks.std().clip(lower=1)).groupby(codes[labelled])
    sizes = by_class.size()
    spread = np.sqrt((sizes * (1 - sizes / len(labelled))).clip(lower=1))
    # (columns, classes): by how many standard errors a column is higher in a class's rows.
    z = by_class.sum().div(spread, axis=0).reindex(range(len(names)), fill_value=0).to_numpy().T
    clear = (z > -ndtri(FALSE_ALARM / z.size)) & (z.diagonal() < 1)[:, None]
    if clear.any(axis=1).sum() < 2:
        return None
    from scipy.optimize import linear_sum_assignment  # a slow import that few files need

    columns, best = linear_sum_assignment(z, maximize=True)
    if (sure := clear[columns, best]).sum() < 2:
        return None
    as_text = np.argsort(names)  # 0, 1, 10, 11, 2, …, which also places classes with few labels
    return [names[at] for at in (as_text if (as_text == best)[sure].all() else best)]
