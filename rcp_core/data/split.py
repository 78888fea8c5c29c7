"""Who may see which labels."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rcp_core.base.randomness import stream

UNLABELLED = -1


class Part(IntEnum):
    """The part of a split that a node is in, which decides what its label may be used for."""

    TRAIN = 0
    VALIDATION = 1
    CORRECTION = 2
    CALIBRATION = 3
    TEST = 4
    UNLABELLED = 5
    UNUSED = 6  # labelled, but in no part of the split
    NEW = 7  # it came after the fit


PARTS = tuple(part.name.lower() for part in Part)
TRAINING_PARTS = PARTS[: Part.CALIBRATION]


@dataclass(frozen=True, eq=False)
class Split:
    """Four disjoint arrays of node positions. The default split puts every labelled node in one."""

    train: np.ndarray  # fits the base model
    validation: np.ndarray  # stops training, and chooses settings
    correction: np.ndarray  # conformal training
    pool: np.ndarray  # calibration and test; its labels never reach a model

    @property
    def known(self) -> np.ndarray:
        """The nodes whose labels some method trains on: train and correction."""
        return np.union1d(self.train, self.correction)

    def without_validation(self) -> "Split":
        """Return the split in which the validation nodes are train nodes too."""
        train = np.union1d(self.train, self.validation)
        return Split(train, self.validation[:0], self.correction, self.pool)

    def shuffled_known(self, seed: int) -> np.ndarray:
        """Return the known nodes in the random order in which cross-fitting assigns folds."""
        return stream(seed, "folds").permutation(self.known)

    def parts(self, labels: np.ndarray, calibrates: np.ndarray) -> np.ndarray:
        """(nodes,) of Part, given (pool,) whether each pool node calibrates."""
        parts = no_parts(labels)
        halves = (self.pool[calibrates], self.pool[~calibrates])
        for part, members in enumerate((self.train, self.validation, self.correction, *halves)):
            parts[members] = part
        return parts

    def without_pool(self, labels: np.ndarray) -> np.ndarray:
        """Return the labels or values that training may read. All other nodes' are blank."""
        allowed = blank_targets(labels, len(labels))
        for nodes in (self.train, self.validation, self.correction):
            allowed[nodes] = labels[nodes]
        return allowed


def are_values(targets: np.ndarray) -> bool:
    """Whether these targets are numbers to predict, and not the positions of classes."""
    return targets.dtype.kind == "f"


def blank_targets(like: np.ndarray, count: int) -> np.ndarray:
    """Return unknown targets of the same kind: NaN for values, and UNLABELLED for classes."""
    return np.full(count, np.nan if are_values(like) else UNLABELLED, like.dtype)


def is_known(targets: np.ndarray) -> np.ndarray:
    """Mark the targets that are not blank."""
    return ~np.isnan(targets) if are_values(targets) else targets != UNLABELLED


def no_parts(labels: np.ndarray) -> np.ndarray:
    """(nodes,) of Part before any split: every node is UNUSED or UNLABELLED."""
    return np.where(labels == UNLABELLED, Part.UNLABELLED, Part.UNUSED).astype(np.uint8)


def split_of_parts(parts: np.ndarray) -> Split:
    """Turn each node's Part into a `Split`. Calibration and test nodes form the pool."""
    train, validation, correction, *pool = (np.flatnonzero(parts == part) for part in range(5))
    return Split(train, validation, correction, np.union1d(*pool))
