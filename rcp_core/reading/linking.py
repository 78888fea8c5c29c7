"""Which columns hold the ids and the edges' ends, judged by the values that really match."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rcp_core.columns import BLANK, Column, listing, plain
from rcp_core.errors import RcpError
from rcp_core.reading.header import ENDPOINT_NAMES, ID_NAMES
from rcp_core.reading.tables import Table

MEASURE_NAMES = ("weight", "time", "timestamp", "year", "count", "dist", "distance", "type")
CLOSE = 0.02  # shares of matching edges that are nearer than this do not tell columns apart


def looks_like_id(column: Column) -> bool:
    """By its name, or because it counts the rows."""
    name = plain(column.name)
    if name in ID_NAMES or name.endswith("_id") or column.name.endswith(("Id", "ID")):
        return True
    rows = len(column.codes)
    if len(column.values) < rows or not all(map(str.isdecimal, column.values)):
        return False
    return bool(rows > 2 and np.ptp(column.numbers) == rows - 1)


@dataclass(frozen=True)
class Match:
    ends: list[str]  # the edge table's columns that may hold the ids; clear if there are two
    share: float


def match(ids: Column, edges: Table, given: Sequence[str]) -> Match:
    shares, reach = {}, {}
    for name in given if len(given) == 2 else edges.columns:
        found = edges.columns[name].index.get_indexer(ids.index)
        shares[name] = edges.columns[name].counts[found[found >= 0]].sum() / len(edges.rows)
        reach[name] = (found >= 0).sum()
    ends = [name for name in shares if shares[name] or name in given]
    # Small whole numbers, such as weights, match ids by accident.
    best, widest = max(shares.values()), max(reach.values())
    for fits in (
        lambda name: plain(name) in ENDPOINT_NAMES,
        lambda name: plain(name) not in (*MEASURE_NAMES, *ID_NAMES),
        lambda name: reach[name] > widest / 10,
        lambda name: shares[name] >= best - CLOSE,
        lambda name: not looks_like_id(edges.columns[name]),
        lambda name: edges.headed is False and name in ("1", "2"),
    ):
        if len(ends) > 2:
            narrowed = [name for name in ends if name in given or fits(name)]
            ends = narrowed if len(narrowed) >= 2 else ends
    return Match(ends, sorted(map(shares.__getitem__, ends))[-2] if len(ends) > 1 else 0)


def best_matches(
    candidates: Sequence[Column], edges: Table, given: Sequence[str]
) -> dict[str, Match]:
    """The id columns that the edges fit best. More than one is a tie, and none a misfit."""
    matches = {column.name: match(column, edges, given) for column in candidates}
    best = max((one.share for one in matches.values()), default=0)
    floor = best if best == 1 else max(best - CLOSE, 1e-12)
    tied = [column for column in candidates if matches[column.name].share >= floor]
    if all(np.array_equal(column.texts(), tied[0].texts()) for column in tied[1:]):
        tied = tied[:1]
    return {column.name: matches[column.name] for column in tied}


def node_ids(nodes: Table, name: str) -> Column:
    ids = nodes.columns[name]
    if (ids.codes == BLANK).any():
        raise RcpError(
            f"{nodes.at(int(ids.codes.argmin()), name)} is blank. Each node needs an id."
        )
    if len(ids.values) < len(ids.codes):
        twice = int((ids.counts > 1).argmax())
        first, second = nodes.rows[ids.codes == twice][:2]
        raise RcpError(
            f"{nodes.name} has the duplicate id {ids.values[twice]!r} in column {name!r}, in rows "
            f"{first} and {second}. Each node needs an id of its own."
        )
    return ids


def edge_positions(ids: Column, edges: Table, ends: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """(edges, 2) rows of the node table, and what was left out."""
    if ends[0] == ends[1]:
        raise RcpError(f"The two ends of an edge need two columns; both are {ends[0]!r}.")
    columns = [edges.columns[name] for name in ends]
    row_of = np.append(np.argsort(ids.codes), -1).astype(np.int32)
    rows = [row_of[ids.index.get_indexer(column.index)] for column in columns]
    pairs = np.column_stack([one.spread(at, -1) for one, at in zip(columns, rows, strict=True)])
    known = (pairs[:, 0] >= 0) & (pairs[:, 1] >= 0)
    strangers = dict.fromkeys(
        value for one, at in zip(columns, rows, strict=True) for value in one.values[at < 0][:3]
    )
    if not known.any():
        raise RcpError(
            f"No edge of {edges.name} joins two ids of column {ids.name!r}. The edges name "
            f"{listing(strangers)}, and the ids are like {listing(ids.values[:3])}."
        )
    notes = []
    if dropped := len(known) - known.sum():
        such = f", such as {listing(strangers)}" * bool(strangers)
        notes.append(f"Edges to unknown or blank nodes dropped: {dropped:,}{such}")
    if others := [name for name in edges.columns if name not in ends]:
        notes.append(f"Weights and other edge columns ignored: {listing(others)}")
    return pairs[known], [*notes, "Direction ignored: every edge joins its nodes both ways"]
