"""Every node's p-values and set, from one model and one choice of calibration nodes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.conformal.calibration import Calibration, NoCalibration
from rcp_core.conformal.floor import floor_p_values
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import blocks_of
from rcp_core.data.split import PARTS, UNLABELLED, Part
from rcp_core.tasks import task_of


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's scores and the nodes that calibrate them. Every view reads its sets here."""

    graph: Graph
    probabilities: np.ndarray  # (nodes, classes)
    scores: np.ndarray  # (nodes, classes)
    parts: np.ndarray  # (nodes,) of Part
    rule: Rule
    adjusted_p_values: np.ndarray | None = None  # from `adjustments`, in place of the rule's own
    # Safe sets keep the top class and a floor for every class. Plain sets are the paper's.
    safe: bool = False
    # (nodes,) bool, where the new nodes and the others each have calibration nodes of their own.
    is_new: np.ndarray | None = None
    calibrating_share: float = 1  # of further labels, the share that would calibrate

    @cached_property
    def top(self) -> np.ndarray:
        """Each node's likeliest class, as (nodes,)."""
        return self.probabilities.argmax(axis=1)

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
        """The positions of the nodes that the sets are for: test, unlabelled and new ones."""
        return np.flatnonzero(np.isin(self.parts, (Part.TEST, Part.UNLABELLED, Part.NEW)))

    @cached_property
    def calibration_scores(self) -> np.ndarray:
        """Each calibration node's score for its true class."""
        nodes = self.calibration_nodes
        return task_of(self.graph).true_scores(self.scores[nodes], self.graph.labels[nodes])

    @cached_property
    def calibration(self) -> Calibration | NoCalibration:
        """The calibration that turns scores into p-values, by class if the rule says so."""
        if not self.rule.calibrated:
            return NoCalibration()
        groups = self._class_groups[self.graph.labels[self.calibration_nodes]]
        return Calibration(self.calibration_scores, groups)

    @cached_property
    def _class_groups(self) -> np.ndarray:
        return np.arange(self.graph.num_classes) * self.rule.by_class

    def plain_p_values(self, scores: np.ndarray) -> np.ndarray:
        """Return the p-values that the calibration alone gives to these (…, classes) scores."""
        return self.calibration.coded_p_values(scores, self._class_groups)

    @cached_property
    def p_values(self) -> np.ndarray:
        """The (nodes, classes) p-values. A class is in the set at every α below its p-value."""
        values = np.empty(self.scores.shape)
        for rows in blocks_of(*self.scores.shape):
            if self.adjusted_p_values is None:
                values[rows] = self.plain_p_values(self.scores[rows])
            else:
                values[rows] = self.adjusted_p_values[rows]
            if self.safe and self.rule.calibrated:
                groups = self._floor_groups(rows, np.arange(self.graph.num_classes)[None])
                floor = floor_p_values(self._by_class, self.scores[rows], groups)
                values[rows] = np.maximum(values[rows], floor)
        kept = self.top if self.safe else self.rule.always_kept(self.probabilities)
        if kept is not None:
            values[np.arange(len(values)), kept] = 1
        return values

    @cached_property
    def _by_class(self) -> Calibration:
        nodes = self.calibration_nodes
        groups = self._floor_groups(nodes, self.graph.labels[nodes, None])
        return Calibration(self.calibration_scores, groups[:, 0])

    def _floor_groups(self, rows: np.ndarray | slice, classes: np.ndarray) -> np.ndarray:
        if self.is_new is None:
            return classes
        return classes + self.graph.num_classes * self.is_new[rows, None]

    def sets(self, alpha: float) -> np.ndarray:
        """Return a (nodes, classes) mask of the classes in each node's set."""
        return task_of(self.graph).regions(self.p_values, ALPHA.check(alpha))

    def thresholds(self, alpha: float) -> np.ndarray:
        """Return the highest score that gets each class into a set, as (classes,)."""
        return np.array([self.calibration.threshold(alpha, one) for one in self._class_groups])

    def table(self, alpha: float) -> pd.DataFrame:
        """A row for each node: its id, part, true class, likeliest class and set."""
        names, labels = np.array(self.graph.class_names, dtype=object), self.graph.labels
        sets = self.sets(alpha)
        return pd.DataFrame(
            {
                "node": self.graph.node_ids,
                "part": pd.Index(PARTS).take(self.parts),
                "label": np.where(labels == UNLABELLED, "", names[labels]),
                "prediction": names[self.top],
                "size": sets.sum(axis=1),
                "set": spelled_sets(sets, self.graph.class_names),
            }
        )


def spelled_sets(sets: np.ndarray, class_names: Sequence[str]) -> np.ndarray:
    """Write each row of `sets` as a JSON list of names. Equal sets are written only once."""
    names, packed = np.array(class_names, object), np.ascontiguousarray(np.packbits(sets, axis=1))
    _, firsts, which = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    spelled = [json.dumps(names[row].tolist(), ensure_ascii=False) for row in sets[firsts]]
    return np.array(spelled, dtype=object)[which]
