"""How coverage varies from one calibration set to the next (Vovk 2012).

With n tie-free calibration scores and the j-th as threshold, coverage follows Beta(j, n + 1 − j),
and the number covered among m test nodes is beta-binomial.
"""

from functools import lru_cache

import numpy as np
from scipy.special import betainc

from rcp_core.conformal.threshold import fewest_calibration_nodes, threshold_rank

CONFIDENCE = 0.9


def expected_coverage(calibration_size: int, alpha: float) -> float:
    """Return the mean coverage over calibration sets of this size, if no scores tie."""
    return threshold_rank(calibration_size, alpha) / (calibration_size + 1)


def covered_count_law(calibration_size: int, test_size: int, alpha: float) -> np.ndarray:
    """(test_size + 1,) the probability that exactly 0, 1, 2, … test nodes are covered."""
    from scipy.stats import betabinom  # a slow import

    counts, rank = np.arange(test_size + 1), threshold_rank(calibration_size, alpha)
    if rank > calibration_size:
        return (counts == test_size).astype(float)
    return np.asarray(betabinom.pmf(counts, test_size, rank, calibration_size + 1 - rank))


@lru_cache(maxsize=256)
def calibration_nodes_needed(alpha: float, margin: float) -> int:
    """The size from which on 90% of calibration sets give a coverage within 1 − α ± margin."""
    enough = 3 * fewest_calibration_nodes(alpha) + int(8 * alpha * (1 - alpha) / margin**2 + 50)
    sizes = np.arange(fewest_calibration_nodes(alpha), enough)
    ranks = np.array([threshold_rank(size, alpha) for size in sizes.tolist()])
    ends = np.clip([[1 - alpha - margin], [1 - alpha + margin]], 0, 1)
    low, high = betainc(ranks, sizes + 1 - ranks, ends)
    # The chance is a saw-tooth in n, so take the last size that fails and not the first that holds.
    return int(sizes[high - low < CONFIDENCE].max(initial=sizes[0] - 1)) + 1
