"""Which columns hold the ids and the edges' ends, judged by the values that really match."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, EXACT, NO_NUMBER, Column, folded, listing, plain
from rcp_core.data.encoding import numbers_of
from rcp_core.io.reading.header import ENDPOINT_NAMES, ID_NAMES
from rcp_core.io.reading.tables import Table

MEASURE_NAMES = ("weight", "time", "timestamp", "year", "count", "dist", "distance", "type")
WEIGHT_NAMES = ("weight", "strength", "tie", "edge", "link", "linked", "connected", "exists")
KIND_NAMES = ("key", "type", "kind", "relation", "layer")  # in these, 0 is one kind of edge
FEWEST_PAIRS = 10
FEW = 0.5  # if a smaller share of the edges find their nodes, the files may not belong together
CLOSE = 0.02  # shares of matching edges that are nearer than this do not tell columns apart


def looks_like_id(column: Column) -> bool:
    """Whether the column is named like an id, or numbers the rows."""
    name = plain(column.name)
    if name in ID_NAMES or name.endswith("_id") or column.name.endswith(("Id", "ID")):
        return True
    return counts_rows(column)


def counts_rows(column: Column) -> bool:
    """Whether the column holds consecutive whole numbers, each once, in any order."""
    rows = len(column.codes)
    if len(column.values) < rows or not all(map(str.isdecimal, column.values)):
        return False
    return bool(rows > 2 and np.ptp(column.numbers) == rows - 1)


def id_candidates(nodes: Table) -> list[Column]:
    """Return the columns that could be ids. Some repeats are allowed, so that they are reported."""
    return [one for one in nodes.columns.values() if len(one.values) >= len(nodes.rows) / 2]


@dataclass(frozen=True)
class Match:
    """How well an edge table fits one column of ids: `share` of its rows match at the worse end."""

    ends: list[str]  # the edge table's columns that may hold the ids; clear if there are two
    share: float


def match(ids: Column, edges: Table, given: Sequence[str]) -> Match:
    """Find the columns of the edges that use these ids. `given` are those that the user named."""
    shares, reach = {}, {}
    for name in given if len(given) == 2 else edges.columns:
        found = ids.find(edges.columns[name]) >= 0
        shares[name] = edges.columns[name].counts[found].sum() / len(edges.rows)
        reach[name] = found.sum()
    ends = [name for name in shares if shares[name] or name in given]
    # Small whole numbers, such as weights, match ids by accident.
    best, widest = max(shares.values()), max(reach.values())
    for fits in (
        lambda name: plain(name) in ENDPOINT_NAMES,
        lambda name: plain(name) not in (*MEASURE_NAMES, *ID_NAMES),
        lambda name: reach[name] > widest / 10,
        lambda name: shares[name] >= best - CLOSE,
        lambda name: not looks_like_id(edges.columns[name]),
        lambda name: edges.headed is False and name in list(edges.columns)[:2],
    ):
        if len(ends) > 2:
            narrowed = [name for name in ends if name in given or fits(name)]
            ends = narrowed if len(narrowed) >= 2 else ends
    return Match(ends, sorted(shares[name] for name in ends)[-2] if len(ends) > 1 else 0)


def best_matches(
    candidates: Sequence[Column], edges: Table, given: Sequence[str]
) -> dict[str, Match]:
    """Return the id columns that the edges fit best: several in a tie, and none if none fits."""
    matches = {column.name: match(column, edges, given) for column in candidates}
    best = max((one.share for one in matches.values()), default=0)
    floor = best if best == 1 else max(best - CLOSE, 1e-12)
    tied = [column for column in candidates if matches[column.name].share >= floor]
    if all(np.array_equal(column.texts(), tied[0].texts()) for column in tied[1:]):
        tied = tied[:1]
    return {column.name: matches[column.name] for column in tied}


def fit(nodes: Table, edges: Table) -> float:
    """Return how well the edges fit the best of the nodes' columns, from 0 to 1."""
    return max((match(ids, edges, ()).share for ids in id_candidates(nodes)), default=0)


def explain_mismatch(ids: Sequence[Column], ends: Sequence[Column]) -> str:
    """Return a sentence on why the edges' ids are not found if their spelling tells, or else ""."""
    known = {value for column in ids for value in column.values}
    lost = [value for column in ends for value in column.values[:1000] if value not in known]
    differences: dict[str, Callable[[str], str]] = {
        "only in leading zeros, which a spreadsheet may have cut": lambda text: text.lstrip("0"),
        "only in case or in the coding of accents": lambda text: folded([text])[0],
    }
    for why, spell in differences.items():
        alike = {spell(value): value for value in known} if lost else {}
        if twins := [(value, alike[spell(value)]) for value in lost if spell(value) in alike]:
            return f" {twins[0][0]!r} and the id {twins[0][1]!r} differ {why}."
    for column in (*ends, *ids):
        for value, number in zip(column.values[:50], column.numbers, strict=False):
            if number >= EXACT / 10**4 and not value.isdecimal():
                return f" Long ids such as {value!r} were saved as floats, which loses digits."
    return ""


def drop_missing_ids(nodes: Table, name: str) -> tuple[Table, list[str]]:
    """Drop the rows whose id is blank or a repeated mark such as NA, and refuse duplicate ids.

    Returns the table and notes.
    """
    ids = nodes.columns[name]
    marks = np.zeros(len(ids.values), bool)
    marks[ids.counts > 1] = [text.casefold() in NO_NUMBER for text in ids.values[ids.counts > 1]]
    missing = ids.spread(marks, True)
    if missing.mean() > FEW:
        raise RcpError(f"{nodes.at(int(missing.argmax()), name)} has no id. Each node needs one.")
    notes = []
    if missing.any():
        row = nodes.rows[missing][0]
        notes.append(f"Rows without an id dropped: {missing.sum():,}, from row {row}")
        nodes = nodes.take(np.flatnonzero(~missing))
        ids = nodes.columns[name]
    if len(ids.values) < len(ids.codes):
        twice = int((ids.counts > 1).argmax())
        first, second = nodes.rows[ids.codes == twice][:2]
        raise RcpError(
            f"{nodes.name} has the duplicate id {ids.values[twice]!r} in column {name!r}, in rows "
            f"{first} and {second}. Each node needs an id of its own."
        )
    return nodes, notes


def unlisted_ids(ids: Column, ends: Sequence[Column]) -> list[str]:
    """Return the ids that only the edges name."""
    lost = (value for one in ends for value in one.by_value[ids.find(one) < 0])
    return [value for value in dict.fromkeys(lost) if value.casefold() not in NO_NUMBER]


def _is_edge(column: Column) -> np.ndarray | None:
    """Return whether each row's weight is neither 0, false nor blank. None without weights."""
    numbers = numbers_of(column)
    return None if numbers is None else np.nan_to_num(numbers) != 0


def doubtful_weights(edges: Table, ends: Sequence[str]) -> list[str]:
    """Return the columns whose zeros may say that a row is not an edge.

    They are called a weight, or are a lone flag, or stand in a table that lists every pair.
    """
    others = [
        one for name, one in edges.columns.items() if name not in ends and not looks_like_id(one)
    ]
    sources, targets = (len(edges.columns[end].values) for end in ends)
    every_pair = len(edges.rows) >= max(0.45 * sources * targets, FEWEST_PAIRS)
    found = []
    for column in others:
        name, is_flag = plain(column.name), len(others) == 1 and len(column.values) == 2
        if name in WEIGHT_NAMES or ((every_pair or is_flag) and name not in KIND_NAMES):
            is_edge = _is_edge(column)
            counted = every_pair | (column.codes != BLANK)  # blanks count if every pair is listed
            if is_edge is not None and is_edge.any() and (~is_edge & counted).any():
                found.append(column.name)
    return found


def drop_non_edges(edges: Table, name: str) -> tuple[Table, list[str]]:
    """Drop the rows whose weight says that they are not an edge, with a note of how many."""
    if (kept := _is_edge(edges.columns[name])) is None or not kept.any():
        raise RcpError(
            f"Column {name!r} of {edges.name} marks no edge. It must hold numbers, or true and "
            "false, and not only zeros."
        )
    note = f"Rows that are no edge, as {name!r} is 0 or blank there: {np.count_nonzero(~kept):,}"
    return edges.take(np.flatnonzero(kept)), [note]


def edge_positions(
    ids: Column, edges: Table, names: Sequence[str], unlisted: str | None, can_keep: bool
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the edges as (edges, 2) rows of the node table, a mask of the rows kept, and notes.

    `unlisted` is the user's choice for nodes that only the edges name, and `can_keep` says whether
    a message may suggest keeping them.
    """
    if names[0] == names[1]:
        raise RcpError(f"The two ends of an edge need two columns; both are {names[0]!r}.")
    ends = [edges.columns[name] for name in names]
    row_of = np.append(np.argsort(ids.codes), BLANK).astype(np.int32)
    pairs = np.column_stack([one.spread(row_of[ids.find(one)], np.int32(BLANK)) for one in ends])
    known, notes = (pairs[:, 0] >= 0) & (pairs[:, 1] >= 0), []
    if dropped := len(known) - known.sum():
        unknown_ids = unlisted_ids(ids, ends)
        such = f", such as {listing(unknown_ids[:3])}" if unknown_ids else ""
        why = explain_mismatch([ids], ends) if unknown_ids else ""
        keep = ""
        if can_keep and unknown_ids:
            keep = (
                f" To predict the {len(unknown_ids):,} nodes that only the edges name, set "
                "--unlisted-nodes to keep."
            )
        if not known.any() or (known.mean() < FEW and unknown_ids and not unlisted):
            drop = " To go on without those edges, set --unlisted-nodes to drop."
            raise RcpError(
                f"{known.sum():,} of the {len(known):,} edges of {edges.name} join two ids of "
                f"column {ids.name!r}, which are like {listing(ids.values[:3])}. The rest name "
                f"other nodes{such}.{why}{keep}{drop if known.any() else ''}"
            )
        advice = f".{why}{'' if unlisted else keep}".removesuffix(".")
        notes.append(f"Edges to unknown or blank nodes dropped: {dropped:,}{such}{advice}")
        pairs = pairs[known]
    return pairs, known, notes
