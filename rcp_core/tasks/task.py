"""The interface between the engine and the kind of target."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from rcp_core.data.graph import Graph

if TYPE_CHECKING:
    from torch import Tensor


class Task(ABC):
    """What the engine must know of a kind of target. Every array has a row for each node.

    A network's *outputs* become *predictions*, which are scored. Calibration turns the scores into
    p-values, and those into *regions*: sets of classes, or intervals of numbers.
    """

    @abstractmethod
    def loss(self, outputs: "Tensor", targets: "Tensor") -> "Tensor":
        """What a base model minimises. It is the one method that loads torch."""

    @abstractmethod
    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        """What the network's outputs mean, in float64."""

    @abstractmethod
    def scores(
        self, predictions: np.ndarray, score: str, draws: np.ndarray, graph: Graph | None
    ) -> np.ndarray:
        """How implausible each candidate is. `draws` holds a uniform number for each node."""

    @abstractmethod
    def true_scores(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The score of each node's true target. These calibrate."""

    @abstractmethod
    def regions(self, p_values: np.ndarray, alpha: float) -> np.ndarray:
        """The candidates that cannot be ruled out at this α."""

    @abstractmethod
    def covered(self, regions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each region holds its node's true target."""

    @abstractmethod
    def sizes(self, regions: np.ndarray) -> np.ndarray:
        """How large each region is."""

    @abstractmethod
    def accuracy(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        """How good the model's single best guess is."""
