"""The interface between the engine and the kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rcp_core.data.graph import Graph

if TYPE_CHECKING:
    from torch import Tensor


class Words(NamedTuple):
    """What a task's things are called inside a sentence."""

    target: str  # what a node has
    kind: str  # of nodes that may be covered less than the rest
    region: str  # what it gets
    size: str  # of the regions, on average
    unit: str  # follows an amount of size
    unbounded: str  # said of regions that rule nothing out
    on_plain: str  # what to know of the figures that `rcp run` and the Explore pages show


class Task(ABC):
    """What the engine must know of a kind of target. Every array has a row for each node.

    A model's *outputs* are calibrated into *regions*: sets of classes, or intervals of numbers.
    """

    words: Words
    default_method: str  # of `train` and `rcp run`
    # The methods that it takes, each with the learner that replaces the method's own. None: all.
    learners: Mapping[str, str] | None = None
    descriptions: Mapping[str, str] = MappingProxyType({})  # that replace the methods' own
    unread: frozenset[str] = frozenset()  # settings that none of its methods reads

    def check(self, choices: Mapping[str, Any]) -> None:  # noqa: B027
        """Refuse any of these choices, given by their fields, that has no meaning for the task."""

    @abstractmethod
    def network_outputs(self, graph: Graph) -> int:
        """How many numbers a base network gives for each node."""

    @abstractmethod
    def loss(self, outputs: "Tensor", targets: "Tensor") -> "Tensor":
        """What a base network minimises. It is the one method that loads torch."""

    @abstractmethod
    def outputs(self, logits: np.ndarray) -> np.ndarray:
        """Turn what a learner returns, and a run stores, into float64 outputs."""

    @abstractmethod
    def logits(self, outputs: np.ndarray) -> np.ndarray:
        """Undo `outputs`, so that a user's own model can stand where a learner's result would."""

    @abstractmethod
    def are_usable(self, logits: np.ndarray, graph: Graph) -> bool:
        """Whether a learner's result has the right shape for this graph, and can be calibrated."""

    @abstractmethod
    def accuracy(self, logits: np.ndarray, targets: np.ndarray) -> float:
        """How good the model's single best guess is."""

    @abstractmethod
    def signature(self, outputs: np.ndarray) -> np.ndarray:
        """A few numbers from 0 to 1 for each node, by which to recognise it in a later graph."""

    @abstractmethod
    def describe(self, graph: Graph) -> str:
        """Say what is to be predicted, as the last item in a list of the graph's sizes."""

    @abstractmethod
    def amount(self, size: float, sign: str = "") -> str:
        """Write a size or, with the `sign` "+", a change in size."""

    @abstractmethod
    def with_size(self, size: float) -> str:
        """Say how large the regions are, in words that follow "with"."""

    def public_name(self, figure: str) -> str | None:
        """Return what users call one of our figures, or None if it has no meaning for the task."""
        return figure

    def public(self, figures: Mapping[str, Any]) -> dict[str, Any]:
        """Return these figures, or a table's columns, under their public names."""
        named = ((self.public_name(figure), value) for figure, value in figures.items())
        return {name: value for name, value in named if name}
