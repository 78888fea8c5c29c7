"""Every node's p-values and set, from one model and one choice of calibration nodes."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from rcp_core.conformal.calibration import Calibration
from rcp_core.conformal.floor import FLOOR_FROM, floor_p_values
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data import measures
from rcp_core.data.matrices import blocks_of
from rcp_core.predict import groupings
from rcp_core.predict.conformalized import EVERYONE, Conformalized, Nodes, PValues
from rcp_core.predict.groupings import Groups


@dataclass(frozen=True, eq=False)
class Prediction(Conformalized):
    """A model's scores and the nodes that calibrate them. Every view reads its sets here.

    `safe` sets keep the top class and a floor for every class.
    """

    scores: np.ndarray  # (nodes, classes)
    adjusted_p_values: np.ndarray | None = None  # from `adjustments`, in place of the rule's own

    @property
    def probabilities(self) -> np.ndarray:
        """The model's output, as (nodes, classes)."""
        return self.outputs

    @cached_property
    def top(self) -> np.ndarray:
        """Each node's likeliest class, as (nodes,)."""
        return self.probabilities.argmax(axis=1)

    @cached_property
    def calibration_scores(self) -> np.ndarray:
        """Each calibration node's score for its true class."""
        return self.scores[self.calibration_nodes, self.graph.labels[self.calibration_nodes]]

    def with_p_values(self, p_values: PValues) -> Self:
        """Return the same, with these p-values in place of the rule's own."""
        return replace(self, adjusted_p_values=p_values(self.scores))

    def plain_p_values(self, scores: np.ndarray) -> np.ndarray:
        """Return the p-values that the calibration alone gives to these (…, classes) scores."""
        return self.calibration.coded_p_values(scores, self.class_groups)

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
        return self.p_values > ALPHA.check(alpha)

    def covers(self, alpha: float, nodes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Tell whether each of these nodes' sets holds its class. None holds an unknown class."""
        is_class = targets < self.graph.num_classes
        return is_class & (self.p_values[nodes, np.where(is_class, targets, 0)] > alpha)

    def sizes(self, alpha: float, nodes: Nodes = EVERYONE) -> np.ndarray:
        """Count the classes in each of these nodes' sets."""
        return (self.p_values[nodes] > alpha).sum(axis=1)

    @property
    def certainty(self) -> np.ndarray:
        """The probability of each node's likeliest class."""
        return self.probabilities.max(axis=1)

    def covariates(self) -> dict[str, np.ndarray]:
        """Every node's top probability, and the share of its neighbours with its prediction."""
        agreement = np.nan_to_num(measures.same_class_share(self.graph, self.top))
        return {"top probability": self.certainty, "agreement with the neighbours": agreement}

    def predicted_traits(self, nodes: np.ndarray) -> dict[str, np.ndarray]:
        """Which class each of these nodes is predicted to have."""
        names = enumerate(self.graph.class_names)
        return {f"share predicted as {name!r}": self.top[nodes] == at for at, name in names}

    def neighbour_traits(self, nodes: np.ndarray, trained: np.ndarray) -> dict[str, np.ndarray]:
        """Which classes each of these nodes has among its trained neighbours."""
        links, labels = self.graph.adjacency[nodes], self.graph.labels
        return {
            f"share beside a trained {name!r}": links @ (trained & (labels == at)) > 0
            for at, name in enumerate(self.graph.class_names)
        }

    @property
    def groupings(self) -> Mapping[str, Callable[[], Groups]]:
        """By the graph, and by the share of a node's neighbours that have its prediction."""
        agreement = partial(groupings.by_agreement, self.graph, self.top)
        return groupings.of_graph(self.graph) | {"agreement": agreement}

    def safeguards(self, alpha: float) -> str:
        """Say what safe sets add to the plain ones."""
        if alpha >= 0.5:
            return "Every set keeps its top class."
        return (
            f"Every set keeps its top class, and each class with {FLOOR_FROM} or more calibration "
            f"nodes is covered at least {100 * (1 - 2 * alpha):.6g}% of the time."
        )

    def table(self, alpha: float, known: np.ndarray | None = None) -> pd.DataFrame:
        """A row for each node: its id, part, true class, likeliest class and set."""
        names, sets = np.array([*self.graph.class_names, ""], dtype=object), self.sets(alpha)
        own = {
            "label": names[self.graph.labels] if known is None else known,
            "prediction": names[self.top],
            "size": sets.sum(axis=1),
            "set": spelled_sets(sets, self.graph.class_names),
        }
        return pd.DataFrame(self._first_columns() | own)

    def details(self) -> list[pd.DataFrame]:
        """Each class's probability, and then its p-value."""
        numbers, names = (
            {"probability": self.outputs, "p_value": self.p_values},
            self.graph.class_names,
        )
        return [
            pd.DataFrame(values, columns=[f"{kind}:{name}" for name in names], copy=False)
            for kind, values in numbers.items()
        ]


def of_classes(prediction: Conformalized) -> Prediction:
    """Return a prediction that the caller knows to be of classes, under that type."""
    assert isinstance(prediction, Prediction), "the task's own check refuses what is about classes"
    return prediction


def spelled_sets(sets: np.ndarray, class_names: Sequence[str]) -> np.ndarray:
    """Write each row of `sets` as a JSON list of names. Equal sets are written only once."""
    names, packed = np.array(class_names, object), np.ascontiguousarray(np.packbits(sets, axis=1))
    _, firsts, which = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    spelled = [json.dumps(names[row].tolist(), ensure_ascii=False) for row in sets[firsts]]
    return np.array(spelled, dtype=object)[which]
