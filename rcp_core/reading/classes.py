"""Which column holds the class, and its values as labels."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from rcp_core.columns import Column, as_mark, folded, likely_marks, listing, plain
from rcp_core.errors import RcpError
from rcp_core.graphs.split import UNLABELLED
from rcp_core.reading.header import CLASS_NAMES
from rcp_core.reading.limits import Limits
from rcp_core.reading.tables import Table

RARE_BELOW = 5
MANY = 20  # a number with more values is a measure, unless they count up as codes do
PREDICTION = re.compile(r"(^|[_.])y?_?(pred|preds|predicted|predictions?|hat|argmax)([_.]|$)")
COORDINATES = ("x", "y", "z", "lat", "lon", "lng", "latitude", "longitude")


def class_candidates(nodes: Table, taken: Collection[str | None], limits: Limits) -> list[str]:
    """The columns that could hold the class, by the first of these rules that finds any."""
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
    """By its name. A graph database's label names the kind of node, which is often the one kind."""
    of_database = column.name[0] in ":_" or all(text[0] in ":[" for text in column.values[:1])
    if column.name[0] == "~" or (of_database and len(column.values) == 1 and not column.width):
        return False
    name = plain(re.sub(r" \(\d+\)$", "", column.name))  # the second column of one name, too
    return name in CLASS_NAMES and not _is_coordinate(nodes, column)


def doubt_as_class(nodes: Table, name: str) -> str | None:
    """Why a column is not taken as the truth unless the user says so."""
    column = nodes.columns[name]
    if is_prediction(name):
        return "is named like a prediction"
    if _is_coordinate(nodes, column):
        return "seems to be a coordinate"
    if _is_measure(column):
        return f"is a number with {len(column.values):,} values"
    return None


def is_prediction(name: str) -> bool:
    return bool(PREDICTION.search(plain(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))))


def _is_target(column: Column) -> bool:
    return column.is_numeric and not plain(column.name).startswith("label")  # Gephi's is a title


def _is_coordinate(nodes: Table, column: Column) -> bool:
    """`y` is the class of PyG's `x`, unless the two are numbers of one kind."""
    if plain(column.name) != "y":
        return plain(column.name) in COORDINATES and column.is_numeric
    return column.is_numeric and any(
        plain(name) == "x" and one.is_numeric and (column.has_fractions or not one.has_fractions)
        for name, one in nodes.columns.items()
    )


def _is_measure(column: Column) -> bool:
    count = len(column.values)
    if not column.is_numeric or column.has_fractions:
        return column.is_numeric and count > 2
    return count > MANY and not (
        np.nanmin(column.numbers) <= 1 and np.nanmax(column.numbers) < 2 * count
    )


def label_column(
    nodes: Table, name: str | None, unknown: Sequence[str]
) -> tuple[Column, list[str]]:
    """With the user's marks as blanks, and one-hot rows as their positions."""
    column = nodes.columns.get(str(name)) or nodes.blank()
    if column.matrix is not None:
        marked = np.nan_to_num(column.matrix) != 0
        if (several := marked.sum(axis=1) > 1).any():
            raise RcpError(
                f"{nodes.at(int(several.argmax()), name)} marks several classes. Each node can "
                "have only one."
            )
        column = Column.of(
            column.name, np.where(marked.any(axis=1), marked.argmax(axis=1).astype(str), "")
        )
    if not unknown:
        return column, []
    marks, spelled = set(map(as_mark, unknown)), list(map(as_mark, column.values))
    absent = [mark for mark in unknown if as_mark(mark) not in spelled]
    values = np.where([one in marks for one in spelled], "", column.values)
    return column.renamed(values), [f"No label is {listing(absent)}"] * bool(absent)


def read_labels(nodes: Table, column: Column, limits: Limits) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the class names, and the names."""
    where, count = f"Column {column.name!r} of {nodes.name}", len(column.values)
    another = f"name another with --label-column. The columns are {listing(nodes.columns, 30)}."
    if not column.filled:
        raise RcpError(
            f"{where} has no labels. Give the class of at least some nodes, or {another}"
        )
    if count == 1:
        raise RcpError(f"{where} has one class only, {column.values[0]!r}. Give two, or {another}")
    rarely_repeats = column.has_fractions or count > min(column.filled / 2, limits.classes)
    if count > MANY and _is_measure(column) and rarely_repeats:
        raise RcpError(
            f"{where} is a number with {count:,} values, not a class. Bin it into a few classes, "
            f"as with pandas.qcut(values, 4), or {another}"
        )
    limits.check_classes(len(column.codes), count, where)
    if count == column.filled > 10:
        raise RcpError(f"{where} is different for every node, so it holds no classes: {another}")
    order = np.argsort(
        column.values if np.isnan(column.numbers).any() else column.numbers, kind="stable"
    )
    return column.spread(np.argsort(order), UNLABELLED), column.values[order].tolist()


def later_labels(column: Column, known: tuple[str, ...]) -> tuple[np.ndarray, list[str]]:
    """For a graph that a predictor reads: its classes, then any others. There may be no label."""
    names = list(dict.fromkeys([*known, *column.values]))
    position = {name: at for at, name in enumerate(names)}
    return column.spread([position[name] for name in column.values], UNLABELLED).astype(int), names


def label_notes(labels: np.ndarray, names: list[str]) -> list[str]:
    counts, notes = np.bincount(labels + 1, minlength=len(names) + 1), []
    if counts[0]:
        notes.append(
            f"Unlabelled nodes: {counts[0]:,}. They get sets too, but the guarantee holds for them "
            "only if the labelled nodes are a random sample of all nodes"
        )
    spellings = Column.of("", folded(names))
    for title, flags in (
        (f"Rare classes, with under {RARE_BELOW} labelled nodes", counts[1:] < RARE_BELOW),
        ("Classes kept apart although spelled alike", spellings.counts[spellings.codes] > 1),
    ):
        if found := [name for name, flag in zip(names, flags, strict=True) if flag]:
            notes.append(f"{title}: {len(found):,} ({listing(found, 5)})")
    return notes


def mark_warnings(names: Sequence[str]) -> list[str]:
    return [
        f"Warning: {mark!r} is taken as a class. If it means no label, name it with --unknown"
        for mark in likely_marks(names)
    ]
