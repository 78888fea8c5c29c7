"""Who may see which labels."""

from dataclasses import dataclass

import numpy as np

from rcp_core.errors import RcpError
from rcp_core.graphs.graph import UNLABELLED
from rcp_core.randomness import stream

# Where train, validation and correction end, in thousandths of the labelled nodes.
BOUNDARIES = (200, 300, 475)
FEWEST_LABELS = 20


@dataclass(frozen=True, eq=False)
class Split:
    """Four disjoint arrays of node positions that together hold every labelled node."""

    train: np.ndarray  # fits the base model
    validation: np.ndarray  # stops training, and chooses settings
    correction: np.ndarray  # conformal training
    pool: np.ndarray  # calibration and test; its labels never reach a model

    @property
    def known(self) -> np.ndarray:
        """The nodes whose labels some method trains on: train and correction."""
        return np.union1d(self.train, self.correction)

    def without_pool(self, labels: np.ndarray) -> np.ndarray:
        """The labels that training may read."""
        allowed = labels.copy()
        allowed[self.pool] = UNLABELLED
        return allowed


def split_nodes(labels: np.ndarray, seed: int) -> Split:
    """Split the labelled nodes at random, without looking at their classes."""
    labelled = np.flatnonzero(labels != UNLABELLED)
    if len(labelled) < FEWEST_LABELS:
        raise RcpError(
            f"Training needs at least {FEWEST_LABELS} labelled nodes; there are {len(labelled)}."
        )
    cuts = [len(labelled) * boundary // 1000 for boundary in BOUNDARIES]
    return Split(*map(np.sort, np.split(stream(seed, "split").permutation(labelled), cuts)))
