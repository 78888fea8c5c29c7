"""What training leaves behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from rcp_core import goals
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.matrices import blocks_of
from rcp_core.graphs.split import UNLABELLED, Split
from rcp_core.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """One seed's split, and the output of the model that was trained on it. `train` makes one.

    Example:
        >>> from rcp_core import load_graph, train
        >>> run = train(load_graph("synthetic", size=100))
        >>> run.probabilities.shape, len(run.split.pool)
        ((100, 5), 53)
    """

    settings: Settings  # as really used: those that the method ignores are at their defaults
    split: Split
    logits: np.ndarray  # (nodes, classes) float32
    history: pd.DataFrame  # a row for each epoch of the last stage; row 0 is before any update
    chosen_epoch: int
    device: str  # where it was trained
    evidence: np.ndarray | None = None  # internal: what a later stage reads, beside the logits
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)  # internal; may be empty
    trained_on: str = ""  # internal: see `training_mark`

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(nodes, classes) float64."""
        return probabilities_of(self.logits)

    @property
    def scored(self) -> np.ndarray:
        """Internal: the probabilities, over the method's costs if it has any."""
        return goals.scored(self.probabilities, self.settings, self.weights)

    def __repr__(self) -> str:
        return f"Run({self.settings.method!r}, seed {self.settings.seed})"


def probabilities_of(logits: np.ndarray) -> np.ndarray:
    """In float32, confident nodes would tie at exactly 1."""
    probabilities = logits.astype(np.float64, order="C")
    for rows in blocks_of(*logits.shape):
        probabilities[rows] = softmax(probabilities[rows], axis=1)
    return probabilities


def training_mark(graph: Graph, split: Split) -> str:
    """A hash of what a run saw: the graph, who is labelled, and the labels outside the pool."""
    labels = graph.labels.copy()
    labels[split.pool] = np.where(labels[split.pool] == UNLABELLED, UNLABELLED, 0)
    return graph.fingerprint_with(labels)
