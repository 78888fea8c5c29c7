"""Which column holds the class, and its values as labels."""

import re
from collections.abc import Callable, Collection, Mapping

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.columns import Column, listing, plain
from rcp_core.data.dates import looks_like_dates
from rcp_core.data.labels import check_classes, is_measure, is_no_class
from rcp_core.data.spelling import positions
from rcp_core.data.split import UNLABELLED
from rcp_core.io.reading.header import CLASS_NAMES, words_of
from rcp_core.io.reading.limits import Limits
from rcp_core.io.reading.tables import Table

PREDICTION = re.compile(r"(^|_)y?(pred|preds|predicted|predictions?|hat|argmax)(_|$)")
TIME_NAMES = ("start", "end", "year", "date", "time", "timestamp")
COORDINATES = ("x", "y", "z", "lat", "lon", "lng", "latitude", "longitude")


def class_candidates(nodes: Table, taken: Collection[str | None], limits: Limits) -> list[str]:
    """Return the columns that could hold the class, by the first rule that finds any."""
    others = [column for name, column in nodes.columns.items() if name not in taken]
    repeating = {one for one in others if len(one.values) <= max(one.filled / 2, 2)}
    alone = nodes.headed is False or len(others) == 1
    rules: list[Callable[[Column], bool]] = [
        lambda one: is_named_class(nodes, one) and (one in repeating or _is_target(one)),
        lambda one: alone and one is others[-1] and one in repeating and not one.width,
        lambda one: (
            one in repeating
            and 1 < len(one.values) <= limits.classes
            and not (one.has_fractions or one.width)
        ),
    ]
    return next(filter(None, ([one.name for one in others if rule(one)] for rule in rules)), [])


def is_named_class(nodes: Table, column: Column) -> bool:
    """Whether the column's name says that it holds the class.

    A graph database's label does not count if it names the same kind of node in every row.
    """
    of_database = column.name[0] in ":_" or all(text[0] in ":[" for text in column.values[:1])
    if column.name[0] == "~" or (of_database and len(column.values) == 1 and not column.width):
        return False
    name = plain(re.sub(r" \((\d+|first|last)\)$", "", column.name))  # two columns of one name
    return name in CLASS_NAMES and not _is_coordinate(nodes, column)


def doubt_as_class(nodes: Table, name: str) -> str | None:
    """Return a reason to ask the user before this column is taken as the class, or None."""
    column = nodes.columns[name]
    if is_prediction(name):
        return "is named like a prediction"
    if _is_coordinate(nodes, column):
        return "seems to be a coordinate"
    if plain(name) in TIME_NAMES or looks_like_dates(column):
        return "seems to be a time"
    return None


def question_if_number(nodes: Table, name: str, *, is_named: bool) -> Question | None:
    """Ask whether a class column that looks like a measurement is a number to predict.

    If the user has named it as the class, they are asked only if it cannot hold classes.
    """
    column = nodes.columns[name]
    column, answers = (
        column.with_negatives or column,
        {"it is to be predicted as a number": "value"},
    )
    if not (is_no_class(column) if is_named else is_measure(column)):
        return None
    doubt = f"Column {name!r} of {nodes.name} is a number with {len(column.values):,} values"
    if is_no_class(column):
        doubt += (
            ", not a class. Do you want an interval for it? For classes, bin it first, as with "
            "pandas.qcut(values, 4), or name another column with --label-column"
        )
    else:
        answers["each value is a class"] = "label"
    return Question(f"{doubt}.", {one: {f"{role}_column": name} for one, role in answers.items()})


def is_prediction(name: str) -> bool:
    """Whether a column is named like a prediction, such as `y_pred` or `argmax`."""
    return bool(PREDICTION.search("_".join(words_of(name))))


def _is_target(column: Column) -> bool:
    return column.is_numeric and not plain(column.name).startswith("label")  # Gephi's is a title


def _is_coordinate(nodes: Table, column: Column) -> bool:
    """Whether it is a coordinate. `y` is PyG's class, unless `x` holds numbers of the same kind."""
    if plain(column.name) != "y":
        return plain(column.name) in COORDINATES and column.is_numeric
    return column.is_numeric and any(
        plain(name) == "x" and one.is_numeric and (column.has_fractions or not one.has_fractions)
        for name, one in nodes.columns.items()
    )


def label_column(nodes: Table, name: str | None) -> Column:
    """Return the class column, or a blank one. A one-hot row becomes the position that it marks."""
    column = nodes.columns.get(str(name)) or nodes.blank()
    if column.matrix is None:
        return column
    marked = np.nan_to_num(column.matrix) != 0
    if (several := marked.sum(axis=1) > 1).any():
        raise RcpError(
            f"{nodes.at(int(several.argmax()), name)} marks several classes. Each node can "
            "have only one."
        )
    cells = np.where(marked.any(axis=1), marked.argmax(axis=1).astype(str), "")
    return Column.of(column.name, cells)


def read_labels(nodes: Table, column: Column, limits: Limits) -> tuple[np.ndarray, list[str]]:
    """Return each row's position among the sorted class names, and those names."""
    where, count = f"Column {column.name!r} of {nodes.name}", len(column.values)
    another = f"name another with --label-column. The columns are {listing(nodes.columns, 30)}."
    if not column.filled:
        raise RcpError(
            f"{where} has no labels. Give the class of at least some nodes, or {another}"
        )
    if count == 1:
        raise RcpError(f"{where} has one class only, {column.values[0]!r}. Give two, or {another}")
    check_classes(column, where, f" If it is the wrong column, {another}")
    limits.check_classes(len(column.codes), count, where)
    keys = column.values if np.isnan(column.numbers).any() else column.numbers
    order = np.argsort(keys, kind="stable")
    return column.spread(np.argsort(order), UNLABELLED), column.values[order].tolist()


def labels_for_predictor(column: Column, known: tuple[str, ...]) -> tuple[np.ndarray, list[str]]:
    """Return labels and class names for a predictor's graph, which need not have any label.

    The predictor's `known` classes come first, and any new ones follow.
    """
    found = positions(column.values, known)
    others = column.values[found < 0].tolist()
    found[found < 0] = len(known) + np.arange(len(others))
    return column.spread(found, UNLABELLED).astype(int), [*known, *others]


def titles_of(values: Collection[str], titles: Mapping[str, str]) -> dict[str, str]:
    """Map each label to its title in the file. A label stays if it has no title.

    Where two labels share a title, each is added to it in brackets.
    """
    given = [titles.get(value, "") for value in values]
    return {
        value: f"{title} ({value})" if title and given.count(title) > 1 else title or value
        for value, title in zip(values, given, strict=True)
    }
