"""What protects each class from an average: a floor on its coverage, and a cap on its loss."""

import numpy as np
from scipy.special import bdtrc

from rcp_core.conformal.calibration import Calibration

FLOOR_FROM = 20  # calibration nodes of a class; with fewer it would be in nearly every set
MOST_LOST = 1 / 4  # of a class may be decided as another, or the maximum error if that is larger
RARE_CLASS_LEVEL = 0.05  # the chance that luck alone makes some rarer class stop the decisions


def floor_p_values(by_class: Calibration, scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Half of each class's own p-value, or 0 where it has too few calibration nodes.

    Sets that keep every class with such a value above α cover each at least 1 − 2α. `by_class` has
    a group for each class, and `groups` broadcasts to `scores`.
    """
    assert by_class.groups is not None
    counts = np.bincount(by_class.groups, minlength=groups.max() + 1)
    return np.where(counts[groups] >= FLOOR_FROM, by_class.coded_p_values(scores, groups) / 2, 0)


def losses_allowed(counts: np.ndarray, max_error: float) -> np.ndarray:
    """Return how many nodes of each class may be decided wrongly, given its calibration count.

    A share means little among a few nodes. A rare class therefore stops the decisions only once its
    loss is too far above the allowed share to be luck.
    """
    share, is_rare = max(max_error, MOST_LOST), counts < FLOOR_FROM
    allowed = np.floor(share * counts + 1e-9).astype(int)
    level = RARE_CLASS_LEVEL / max(int(np.count_nonzero(counts[is_rare])), 1)
    few = counts[is_rare, None]
    more_than = bdtrc(np.minimum(np.arange(FLOOR_FROM), few), few, share)
    allowed[is_rare] = np.count_nonzero(more_than > level, axis=1)
    return allowed
