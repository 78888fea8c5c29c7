"""Which column holds the class, and its values as labels."""

from collections.abc import Collection

import numpy as np

from rcp_core.columns import NO_NUMBER, Column, folded, listing, plain
from rcp_core.errors import RcpError
from rcp_core.graphs.split import UNLABELLED
from rcp_core.reading.header import CLASS_NAMES
from rcp_core.reading.limits import Limits
from rcp_core.reading.tables import Table

RARE_BELOW = 5


def class_candidates(nodes: Table, taken: Collection[str | None], limits: Limits) -> list[str]:
    """The columns that could hold the class. It is clear if there is one."""
    others = [column for name, column in nodes.columns.items() if name not in taken]
    repeating = [one for one in others if len(one.values) <= max(one.filled / 2, 2)]
    last = others[-1:] if nodes.headed is False or len(others) == 1 else []
    named = [one for one in repeating if plain(one.name) in CLASS_NAMES and one.name[0] != "~"]
    likely = [
        one for one in repeating if 1 < len(one.values) <= limits.classes and not one.has_fractions
    ]
    return [one.name for one in named or [one for one in last if one in repeating] or likely]


def read_labels(nodes: Table, name: str, limits: Limits) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the class names, and the names."""
    column = nodes.columns[name]
    where = f"Column {name!r} of {nodes.name}"
    if not column.filled:
        raise RcpError(f"{where} has no labels. Give the class of at least some nodes.")
    if len(column.values) == 1:
        raise RcpError(
            f"{where} has one class only, {column.values[0]!r}. At least two are needed."
        )
    limits.check_classes(len(column.codes), len(column.values), where)
    if len(column.values) == column.filled > 10:
        raise RcpError(
            f"{where} is different for every node, so it holds names and not classes. The columns "
            f"are {listing(nodes.columns, 30)}."
        )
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
        ("Kept as classes; only a blank is unknown", [n.casefold() in NO_NUMBER for n in names]),
    ):
        if found := [name for name, flag in zip(names, flags, strict=True) if flag]:
            notes.append(f"{title}: {len(found):,} ({listing(found, 5)})")
    return notes
