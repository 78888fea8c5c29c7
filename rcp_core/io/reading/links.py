"""The direction and the weights of the edges, which are read only if the user asks for them."""

import numpy as np
from scipy import sparse

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, plain
from rcp_core.data.encoding import numbers_of
from rcp_core.io.reading.linking import KIND_NAMES, WEIGHT_NAMES, looks_like_id
from rcp_core.io.reading.tables import Table

NO_WEIGHTS = (*KIND_NAMES, "time", "timestamp", "year", "date", "dist", "distance")
MOST_INSPECTED = 5_000_000  # edges, in a file whose direction is looked at unasked


def read_weights(edges: Table, name: str) -> np.ndarray:
    """Return (rows,) the weights, with 0 for a blank. Refuse any that cannot be a strength."""
    column = edges.columns[name]
    is_bad = column.spread(column.words, False)
    if (numbers := numbers_of(column)) is not None:  # the words true and false are numbers too
        is_bad = (is_bad & np.isnan(numbers)) | (numbers < 0) | (numbers > np.finfo(np.float32).max)
    if numbers is None or is_bad.any():
        row = int(is_bad.argmax())
        raise RcpError(
            f"{edges.at(row, name)} holds {column.texts()[row]!r}. A weight says how strong a link "
            "is, so it must be a finite number that is not negative. Correct it, or go on without "
            "weights by setting --weight-column to ''."
        )
    return np.nan_to_num(numbers)


def link_matrix(
    pairs: np.ndarray, weights: np.ndarray | None, nodes: int, directed: bool
) -> sparse.csr_array:
    """Return (nodes, nodes) weights from sources to targets. A repeated edge's weights add up."""
    pairs = pairs.reshape(-1, 2).astype(np.int32)
    kept = pairs[:, 0] != pairs[:, 1]
    values = np.ones(len(pairs)) if weights is None else weights
    matrix = sparse.csr_array((values[kept], tuple(pairs[kept].T)), shape=(nodes, nodes))
    if weights is None:
        matrix.data[:] = 1
    matrix.data = matrix.data.clip(max=np.finfo(np.float32).max)
    return (matrix if directed else matrix.maximum(matrix.T)).astype(np.float32)


def suggest_direction(pairs: np.ndarray, nodes: int) -> list[str]:
    """Suggest the flag if some edges are listed both ways and others are not."""
    if not 0 < len(pairs) <= MOST_INSPECTED:
        return []
    matrix = link_matrix(pairs, None, nodes, directed=True)
    if not 0.01 < (mutual := matrix.multiply(matrix.T).nnz / max(matrix.nnz, 1)) < 0.99:
        return []
    return [
        f"The edges seem to have a direction, as {mutual:.0%} are listed both ways and the rest "
        "one way. To use it, give --directed."
    ]


def suggest_weights(edges: Table, ends: tuple[str, str]) -> list[str]:
    """Suggest the flag for a further column of varied numbers that are not negative."""
    found = [
        name
        for name, one in edges.columns.items()
        if name not in ends
        and plain(name) not in NO_WEIGHTS
        and one.is_numeric
        and len(one.values) > 1
        and (one.codes != BLANK).all()
        and (one.numbers >= 0).all()
        and not looks_like_id(one)
    ]
    found.sort(key=lambda name: plain(name) not in WEIGHT_NAMES)
    return [
        f"The edges' column {name!r} may hold weights. To use them, name it with --weight-column."
        for name in found[:1]
    ]
