"""NAPS (Clarkson 2023): a node meets only the calibration nodes within two steps of it."""

import itertools

import numpy as np
from scipy import sparse

PAIRS_AT_ONCE = 2**22  # of a node and a calibration node near it
HUB = 200  # calibration nodes beside one node, from which on its neighbours share the work


def local_p_values(
    scores: np.ndarray, own: np.ndarray, step: sparse.csr_array, calibration_nodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every node's p-values, and how many calibration nodes it met.

    `step` is A + I, and `own` holds the calibration scores. All the neighbours of a hub reach the
    same calibration nodes through it, so those are listed once for each combination of hubs.
    """
    order = np.argsort(own)
    second = step[:, calibration_nodes[order]]
    ranks, reach = np.searchsorted(own[order], scores), np.diff(second.indptr).astype(float)
    is_hub = reach > HUB
    to_hubs, to_others = step[:, is_hub], step[:, ~is_hub]
    from_hubs, from_others = second[is_hub], second[~is_hub]
    firsts, combination = _equal_rows(to_hubs)
    pairs = to_others @ reach[~is_hub]
    pairs[firsts] += to_hubs[firsts] @ reach[is_hub]
    nodes = np.argsort(combination, kind="stable")
    blocks = np.flatnonzero(np.diff(pairs[nodes].cumsum() // PAIRS_AT_ONCE, prepend=-1))
    at_least, met = np.empty(scores.shape), np.empty(len(scores), int)
    for start, stop in itertools.pairwise([*blocks, len(nodes)]):
        rows = nodes[start:stop]
        present, shared_row = np.unique(combination[rows], return_inverse=True)
        shared, further = to_hubs[firsts[present]] @ from_hubs, to_others[rows] @ from_others
        wanted = np.column_stack([np.zeros(len(rows), int), ranks[rows]])
        counts = _count_in_union(shared, shared_row, further, wanted)
        met[rows], at_least[rows] = counts[:, 0], counts[:, 1:]
    return (1 + at_least) / (1 + met[:, None]), met


def _equal_rows(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Group equal rows by a 64-bit hash. Return each group's first row, and each row's group."""
    marks = np.random.default_rng(0).integers(2**63, size=matrix.shape[1], dtype=np.uint64)
    _, firsts, kinds = np.unique(
        matrix.astype(np.uint64) @ marks, return_index=True, return_inverse=True
    )
    return firsts, kinds


def _count_in_union(
    shared: sparse.csr_array, shared_row: np.ndarray, further: sparse.csr_array, lows: np.ndarray
) -> np.ndarray:
    """How many columns from each of `lows` on are in a row of `further`, or in its shared row."""
    stride = shared.shape[1] + 1

    def keys_of(matrix: sparse.csr_array) -> np.ndarray:
        rows, columns = matrix.sorted_indices().tocoo().coords
        return np.append(rows.astype(np.int64) * stride + columns, np.iinfo(np.int64).max)

    def count(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        starts = rows[:, None] * stride
        return np.searchsorted(keys, starts + stride) - np.searchsorted(keys, starts + lows)

    shared_keys, keys = keys_of(shared), keys_of(further)[:-1]
    as_shared = shared_row[keys // stride] * stride + keys % stride
    is_repeat = shared_keys[np.searchsorted(shared_keys, as_shared)] == as_shared
    return count(shared_keys, shared_row) + count(keys[~is_repeat], np.arange(len(lows)))
