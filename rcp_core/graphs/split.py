"""Who may see which labels."""

import bisect
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from rcp_core.errors import RcpError
from rcp_core.graphs.graph import UNLABELLED, Graph, Model
from rcp_core.randomness import stream

# Where train, validation and correction end, in thousandths of the labelled nodes.
BOUNDARIES = (200, 300, 475)
FEWEST_LABELS = 20


class Part(IntEnum):
    TRAIN = 0
    VALIDATION = 1
    CORRECTION = 2
    CALIBRATION = 3
    TEST = 4
    UNLABELLED = 5


PARTS = tuple(part.name.lower() for part in Part)
TRAINING_PARTS = PARTS[: Part.CALIBRATION]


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

    def shuffled_known(self, seed: int) -> np.ndarray:
        """The order in which cross-fitting deals them into folds."""
        return stream(seed, "folds").permutation(self.known)

    def parts(self, nodes: int, calibrates: np.ndarray) -> np.ndarray:
        """(nodes,) of Part, given (pool,) whether each pool node calibrates."""
        parts = np.full(nodes, Part.UNLABELLED, dtype=np.uint8)
        halves = (self.pool[calibrates], self.pool[~calibrates])
        for part, members in enumerate((self.train, self.validation, self.correction, *halves)):
            parts[members] = part
        return parts

    def without_pool(self, labels: np.ndarray) -> np.ndarray:
        """The labels that training may read."""
        allowed = labels.copy()
        allowed[self.pool] = UNLABELLED
        return allowed


def split_nodes(labels: np.ndarray, seed: int, model: Model | None = None) -> Split:
    """Split the labelled nodes at random, without looking at their classes.

    Those that trained a user's model are train nodes, whatever the seed.
    """
    labelled = labels != UNLABELLED
    trained = np.flatnonzero(labelled & model.trained) if model else np.empty(0, np.int64)
    free = np.setdiff1d(np.flatnonzero(labelled), trained)
    if len(free) < FEWEST_LABELS and (model is None or model.as_base):
        raise RcpError(
            f"Training needs at least {FEWEST_LABELS} labelled nodes; there are {len(free)}."
        )
    shuffled = stream(seed, "split").permutation(free)
    train, *others = np.split(shuffled, _cuts(len(free), len(trained), model))
    return Split(np.union1d(trained, train), *map(np.sort, others))


def _cuts(free: int, trained: int, model: Model | None) -> list[int]:
    """Where train, validation and correction end among the nodes that are free to be dealt."""
    if model and not model.as_base:
        return [0, 0, 0]
    # Trained nodes fill the train part's share. The rest keep their usual proportions.
    whole = min(free + trained, free * 1000 // (1000 - BOUNDARIES[0]))
    return [max(whole * boundary // 1000 - (whole - free), 0) for boundary in BOUNDARIES]


def labels_needed(graph: Graph, calibration_nodes: int) -> int:
    """The fewest labelled nodes whose split has this many to calibrate on."""
    labelled = graph.labels != UNLABELLED
    trained = int((labelled & graph.model.trained).sum()) if graph.model else 0

    def calibrating(free: int) -> int:
        return (free - _cuts(free, trained, graph.model)[-1]) // 2

    counts = range(4 * calibration_nodes + FEWEST_LABELS)
    return trained + bisect.bisect_left(counts, calibration_nodes, key=calibrating)
