"""One prediction under a policy: its sets, its decisions, and what must be said of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.caveats import warnings_of
from rcp_core.decisions import Decider
from rcp_core.errors import RcpError
from rcp_core.graphs.split import UNLABELLED, Part
from rcp_core.groupings import Groups
from rcp_core.policy import PLAIN, Policy
from rcp_core.prediction import Prediction
from rcp_core.randomness import draws_by_id
from rcp_core.remedies import node_groups, remedied
from rcp_core.shift import Shift, shift_of

SAMPLE = 200  # labels that put coverage within about 0.04 of 0.9, 19 times in 20


def on_new_labels(plain: Prediction, labels: np.ndarray) -> Prediction:
    """Calibrated only on those nodes to predict that have one of these labels."""
    fresh = plain.to_predict[labels[plain.to_predict] != UNLABELLED]
    if not len(fresh):
        raise RcpError(
            "No node has a label that the fit never saw. Label a random sample of the nodes to "
            "predict, and give the graph again."
        )
    parts = np.where(plain.parts == Part.CALIBRATION, Part.UNUSED, plain.parts).astype(np.uint8)
    known = plain.graph.labels.copy()
    parts[fresh], known[fresh] = Part.CALIBRATION, labels[fresh]
    return replace(plain, graph=replace(plain.graph, labels=known), parts=parts)


def sample_to_label(plain: Prediction, seed: int, count: int = SAMPLE) -> np.ndarray:
    """Random nodes among those to predict. A larger sample begins with a smaller one."""
    draws = draws_by_id(plain.graph.node_ids[plain.to_predict], seed, "to label")
    return plain.to_predict[np.argsort(draws)[:count]]


@dataclass(frozen=True, eq=False)
class Findings:
    plain: Prediction  # with the calibration nodes that the policy asks for
    alpha: float
    policy: Policy = PLAIN
    seed: int = 0
    by_model: bool = True  # as for `shift_of`

    @cached_property
    def groups(self) -> Groups | None:
        return node_groups(self.plain, self.policy)

    @cached_property
    def _remedied(self) -> tuple[Prediction, list[str]]:
        return remedied(self.plain, self.policy, self.alpha, self.groups)

    @property
    def prediction(self) -> Prediction:
        return self._remedied[0]

    @property
    def on_remedies(self) -> list[str]:
        """The warnings of the groups, the weights or the confidence."""
        return self._remedied[1]

    @cached_property
    def shift(self) -> Shift | None:
        return shift_of(self.plain, self.seed, by_model=self.by_model)

    @cached_property
    def decider(self) -> Decider:
        """A node's true class is not known, so a bound for each class is for each predicted one."""
        by_class = (self.plain.top, self.plain.graph.class_names)
        groups = by_class if self.policy.by_classes == "class" else self.groups
        return Decider(self.plain, self.policy.confidence, groups)

    @cached_property
    def decided(self) -> np.ndarray | None:
        """(nodes,) bool, if the policy bounds the error."""
        return self.decider.decided(self.policy.max_error) if self.policy.max_error else None

    @cached_property
    def warnings(self) -> list[str]:
        said = [*warnings_of(self.prediction, self.alpha), *self.on_remedies]
        if self.policy.max_error:
            said += self.decider.warnings(self.policy.max_error)
        if self.shift and self.shift.is_alarming:
            said.append(self.shift.warning(self.policy))
        return said

    def table(self) -> pd.DataFrame:
        prediction, names = self.prediction, self.plain.graph.class_names
        numbers = {"probability": prediction.probabilities, "p_value": prediction.p_values}
        blocks = [
            pd.DataFrame(values, columns=[f"{kind}:{name}" for name in names], copy=False)
            for kind, values in numbers.items()
        ]
        table = pd.concat([prediction.table(self.alpha), *blocks], axis=1)
        if self.decided is not None:
            table["decision"] = table["prediction"].where(self.decided, "")
        if self.groups:
            table["group"] = np.array(self.groups[1], dtype=object)[self.groups[0]]
        return table

    def to_label(self) -> pd.DataFrame:
        """Without their predictions, which would sway whoever labels them."""
        nodes = sample_to_label(self.plain, self.seed)
        return pd.DataFrame({"node": self.plain.graph.node_ids[nodes], "label": ""})

    def facts(self) -> dict[str, Any]:
        """Plain values."""
        decided = () if self.decided is None else self.decided[self.plain.to_predict]
        return {
            **vars(self.prediction.rule),
            **vars(self.policy),
            "alpha": self.alpha,
            "calibration_nodes": len(self.plain.calibration_nodes),
            "decided_share": float(np.mean(decided)) if len(decided) else None,
            "shift_p_value": self.shift and self.shift.p_value,
        }
