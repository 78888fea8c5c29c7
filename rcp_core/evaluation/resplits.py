"""Many random halvings of the pool into calibration and test nodes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rcp_core.base.randomness import stream

RESPLITS = 100


@dataclass(frozen=True, eq=False)
class Resplits:
    """Several ways to divide one pool of held-out nodes into calibration and test nodes."""

    pool: np.ndarray  # (pool,) node positions
    calibrates: np.ndarray  # (re-splits, pool) bool; a halving has as many True in every row

    @property
    def count(self) -> int:
        """The number of re-splits."""
        return len(self.calibrates)

    @property
    def calibration_size(self) -> int:
        """The number of calibration nodes in a re-split."""
        return int(self.calibrates[0].sum())

    @property
    def test_size(self) -> int:
        """The number of test nodes in a re-split."""
        return len(self.pool) - self.calibration_size


def draw_resplits(
    pool: np.ndarray, seed: int, *, count: int = RESPLITS, calibration_size: int | None = None
) -> Resplits:
    """Divide the pool at random `count` times, by default into halves.

    The same seed gives the same re-splits for every method and score, so they are paired.
    """
    size = len(pool) // 2 if calibration_size is None else calibration_size
    return Resplits(pool, _masks(len(pool), size, seed, count))


@lru_cache(maxsize=16)
def _masks(nodes: int, size: int, seed: int, count: int) -> np.ndarray:
    """Draw the masks once: that costs more than using them, and a run's methods share them."""
    random = stream(seed, "re-splits")
    masks = np.stack([random.permutation(nodes) < size for _ in range(count)])
    masks.flags.writeable = False
    return masks
