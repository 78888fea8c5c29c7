"""Coverage, size and empty share on the test nodes of every re-split, for many α at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rcp_core.conformal.threshold import ALPHA
from rcp_core.evaluation.measured_sets import SetMaker
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import Resplits


@dataclass(frozen=True, eq=False)
class Curves:
    """Mean coverage, mean size and the share of empty sets, each as (re-splits, alphas)."""

    coverage: np.ndarray
    size: np.ndarray
    empty_share: np.ndarray


def curves(scored: ResplitScores, alphas: Sequence[float]) -> Curves:
    """Measure the sets of every re-split, at each of these α."""
    resplits = scored.resplits
    if scored.maker:
        return _by_definition(scored.maker, resplits, alphas)
    scores, labels = scored.set_scores[resplits.pool], scored.labels[resplits.pool]
    count = _count_per_class if scored.class_conditional else _count_marginal
    distinct, column_of = np.unique(alphas, return_inverse=True)
    rising = scored.thresholds(distinct[::-1].tolist())  # thresholds rise as α falls
    covered, members, filled = count(scores, labels, ~resplits.calibrates, rising)
    sums = covered, scored.summed_sizes(rising, members), resplits.test_size - filled
    return Curves(*(one[:, ::-1][:, column_of] / resplits.test_size for one in sums))


def _by_definition(maker: SetMaker, resplits: Resplits, alphas: Sequence[float]) -> Curves:
    """Measure the sets that a predictor's own code makes for each re-split.

    With several α, clusters of classes are chosen once, at the default α.
    """
    each = maker.predictions(resplits, ALPHA.default if len(alphas) > 1 else alphas[0])
    figures = np.empty((3, resplits.count, len(alphas)))
    for row, (one, tested) in enumerate(zip(each, ~resplits.calibrates, strict=True)):
        nodes = resplits.pool[tested]
        for column, alpha in enumerate(alphas):
            covered = one.covers(alpha, nodes, one.graph.targets[nodes])
            sizes = one.sizes(alpha, nodes)
            figures[:, row, column] = covered.mean(), sizes.mean(), (sizes == 0).mean()
    return Curves(*figures)


def _count_marginal(
    scores: np.ndarray, labels: np.ndarray, is_test: np.ndarray, thresholds: np.ndarray
) -> list[np.ndarray]:
    """Count the true classes, all classes and each node's best class under the threshold.

    The re-splits have few distinct thresholds between them. Tally each node's scores between
    neighbouring thresholds; one sparse product then adds up every re-split's test nodes.
    """
    levels, level_of = np.unique(thresholds[:, :, 0], return_inverse=True)
    tests = np.ascontiguousarray(is_test.T, dtype=np.int32)
    counts = []
    true_scores = np.take_along_axis(scores, labels[:, None], axis=1)
    for values in (true_scores, scores, scores.min(axis=1, keepdims=True)):
        nodes, columns = np.nonzero(values <= levels[-1])
        first_level = np.searchsorted(levels, values[nodes, columns])
        entries = (np.ones(len(nodes), np.int32), (first_level, nodes))
        tally = sparse.coo_array(entries, shape=(len(levels), len(scores)))
        totals = (tally @ tests).cumsum(axis=0)
        counts.append(np.take_along_axis(totals.T, level_of, axis=1))
    return counts


def _count_per_class(
    scores: np.ndarray, labels: np.ndarray, is_test: np.ndarray, thresholds: np.ndarray
) -> list[np.ndarray]:
    """Count as `_count_marginal` does, from the lowest threshold that admits each score."""
    steps = thresholds.shape[1]
    counts = np.empty((3, len(is_test), steps))
    for resplit, (tested, cuts) in enumerate(zip(is_test, thresholds, strict=True)):
        columns = zip(cuts.T, scores[tested].T, strict=True)
        first = np.stack([np.searchsorted(cut, column) for cut, column in columns])
        true_first = np.take_along_axis(first, labels[None, tested], axis=0)
        for kind, entries in enumerate((true_first, first, first.min(axis=0))):
            counts[kind, resplit] = np.bincount(entries.ravel(), minlength=steps)[:steps].cumsum()
    return list(counts)
