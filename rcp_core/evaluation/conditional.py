"""Figures that look behind mean coverage. The guarantee promises none of them."""

import numpy as np
from scipy import sparse

from rcp_core.base.randomness import stream
from rcp_core.evaluation.resplit_scores import ResplitScores

CONDITIONAL = ("stratified_coverage", "worst_slab_coverage", "correct_singletons")
FEWEST_NODES = 20  # the coverage of a smaller group is mostly noise
SLAB_SHARE, SLAB_EDGES = 0.1, 20
DIRECTIONS, DIRECTIONS_AT_ONCE = 200, 25


def conditional_figures(
    scored: ResplitScores, features: sparse.csr_array, alpha: float, seed: int
) -> dict[str, float]:
    """Measure each figure in `CONDITIONAL` on the test nodes of all the re-splits."""
    is_test = ~scored.resplits.calibrates
    sizes, covered = scored.sizes(alpha), scored.covered(alpha)
    tested = np.flatnonzero(is_test.any(axis=0))
    rates = (covered & is_test).sum(axis=0)[tested] / is_test.sum(axis=0)[tested]
    figures = (
        stratified_coverage(scored.strata(sizes)[is_test], covered[is_test], scored.resplits.count),
        worst_slab_coverage(features[scored.resplits.pool[tested]], rates, seed),
        float((covered & (sizes == 1))[is_test].mean()),
    )
    return dict(zip(CONDITIONAL, figures, strict=True))


def stratified_coverage(strata: np.ndarray, covered: np.ndarray, resplits: int) -> float:
    """The lowest coverage among sets of like size. NaN if no stratum has enough nodes."""
    counts, hits = np.bincount(strata), np.bincount(strata, covered)
    enough = counts >= FEWEST_NODES * resplits
    return float((hits[enough] / counts[enough]).min()) if enough.any() else np.nan


def worst_slab_coverage(features: sparse.csr_array, covered: np.ndarray, seed: int) -> float:
    """Coverage in the slab a ≤ v·x ≤ b that seems worst (Cauchois, Gupta and Duchi 2021).

    Half the nodes choose the slab and the other half measure it: the worst of many slabs looks bad
    on the nodes that chose it even where all are covered alike. NaN with too few nodes.
    """
    if len(covered) < 2 * FEWEST_NODES:
        return np.nan
    random = stream(seed, "slabs")
    choosing, measuring = np.array_split(random.permutation(len(covered)), 2)
    lowest, inside = np.inf, np.empty(0, int)
    for _ in range(DIRECTIONS // DIRECTIONS_AT_ONCE):
        shape = (features.shape[1], DIRECTIONS_AT_ONCE)
        places = features @ random.standard_normal(shape, dtype=np.float32)
        for place in places.T:
            coverage, low, high = _worst_range(place[choosing], covered[choosing])
            if coverage < lowest:
                lowest = coverage
                inside = measuring[(low <= place[measuring]) & (place[measuring] <= high)]
    return float(covered[inside].mean()) if len(inside) else np.nan


def _worst_range(places: np.ndarray, covered: np.ndarray) -> tuple[float, float, float]:
    """The lowest coverage between two quantiles of the places, and those two."""
    order = np.argsort(places)
    ranked, hits = places[order], np.concatenate([[0], covered[order].cumsum()])
    edges = ranked[np.linspace(0, len(ranked) - 1, SLAB_EDGES + 1).astype(int)]
    starts, stops = np.searchsorted(ranked, edges)[:, None], np.searchsorted(ranked, edges, "right")
    counts = stops - starts
    enough = counts >= max(SLAB_SHARE * len(ranked), FEWEST_NODES)
    coverage = np.where(enough, (hits[stops] - hits[starts]) / counts.clip(1), np.inf)
    low, high = np.unravel_index(coverage.argmin(), coverage.shape)
    return coverage[low, high], edges[low], edges[high]
