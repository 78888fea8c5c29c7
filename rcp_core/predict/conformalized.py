"""A model's output with the nodes that calibrate it: what sets and intervals have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rcp_core.conformal.calibration import Calibration, NoCalibration
from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.data.split import PARTS, Part
from rcp_core.predict.groupings import Groups
from rcp_core.tasks import Task, task_of

Nodes = np.ndarray | slice
PValues = Callable[[np.ndarray], np.ndarray]  # of (nodes, candidates) scores
EVERYONE = slice(None)


@dataclass(frozen=True, eq=False)
class Conformalized(ABC):
    """Gives each node a *region*: a set of classes, or an interval.

    Groups, weights, the test for shift and all measuring read only what is declared here.
    """

    graph: Graph
    outputs: np.ndarray  # the model's, with a row for each node
    parts: np.ndarray  # (nodes,) of Part
    rule: Rule
    _: KW_ONLY
    # Safe regions are a predictor's. Plain ones are the paper's.
    safe: bool = False
    # (nodes,) bool, where the new nodes and the others each have calibration nodes of their own.
    is_new: np.ndarray | None = None
    calibrating_share: float = 1  # of further labels, the share that would calibrate

    @property
    def task(self) -> Task:
        """The kind of target."""
        return task_of(self.graph)

    @cached_property
    def is_test(self) -> np.ndarray:
        """A (nodes,) mask of the test nodes."""
        return self.parts == Part.TEST

    @cached_property
    def calibration_nodes(self) -> np.ndarray:
        """The positions of the calibration nodes."""
        return np.flatnonzero(self.parts == Part.CALIBRATION)

    @cached_property
    def to_predict(self) -> np.ndarray:
        """The positions of the nodes that the regions are for: test, unlabelled and new ones."""
        return np.flatnonzero(np.isin(self.parts, (Part.TEST, Part.UNLABELLED, Part.NEW)))

    @cached_property
    def class_groups(self) -> np.ndarray:
        """Which threshold each class has. A number counts as one class."""
        return np.arange(max(self.graph.num_classes, 1)) * self.rule.by_class

    @cached_property
    def calibration(self) -> Calibration | NoCalibration:
        """The calibration that turns scores into p-values, by class if the rule says so."""
        if not self.rule.calibrated:
            return NoCalibration()
        groups = self.class_groups[self.graph.labels[self.calibration_nodes]]
        return Calibration(self.calibration_scores, groups)

    def thresholds(self, alpha: float) -> np.ndarray:
        """Return the highest score that gets into a region, for each of the `class_groups`."""
        return np.array([self.calibration.threshold(alpha, one) for one in self.class_groups])

    def _first_columns(self) -> dict[str, np.ndarray | pd.Index]:
        return {"node": self.graph.node_ids, "part": pd.Index(PARTS).take(self.parts)}

    @cached_property
    @abstractmethod
    def calibration_scores(self) -> np.ndarray:
        """Each calibration node's score for its true target."""

    @abstractmethod
    def with_p_values(self, p_values: PValues) -> Self:
        """Return the same, with these p-values in place of the rule's own."""

    @abstractmethod
    def covers(self, alpha: float, nodes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Tell whether the region of each of these nodes holds its target."""

    @abstractmethod
    def sizes(self, alpha: float, nodes: Nodes = EVERYONE) -> np.ndarray:
        """Return the size of each of these nodes' regions."""

    @property
    @abstractmethod
    def certainty(self) -> np.ndarray:
        """A number for each node that is higher where the model is surer."""

    @abstractmethod
    def covariates(self) -> dict[str, np.ndarray]:
        """A few numbers on what the model says of every node, by their names."""

    def predicted_traits(self, nodes: np.ndarray) -> dict[str, np.ndarray]:
        """What else the model says of these nodes, for the test for shift."""
        return {}

    @abstractmethod
    def neighbour_traits(self, nodes: np.ndarray, trained: np.ndarray) -> dict[str, np.ndarray]:
        """Describe these nodes by the targets of their neighbours that `trained` marks."""

    @property
    @abstractmethod
    def groupings(self) -> Mapping[str, Callable[[], Groups]]:
        """The ways to group the nodes that need no column of the user's, by their names."""

    @abstractmethod
    def safeguards(self, alpha: float) -> str:
        """Say what a predictor's regions hold to beyond the coverage."""

    @abstractmethod
    def table(self, alpha: float, known: np.ndarray | None = None) -> pd.DataFrame:
        """A row for each node: its id, part, truth, prediction and region.

        `known` is shown as the truth in place of the graph's own.
        """

    def details(self) -> list[pd.DataFrame]:
        """The further columns of a predictor's table."""
        return []
