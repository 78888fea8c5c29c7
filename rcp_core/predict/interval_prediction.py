"""Every node's interval, from one model and one choice of calibration nodes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from rcp_core.conformal.estimates import Estimates, highest_plausible
from rcp_core.conformal.threshold import ALPHA
from rcp_core.predict import groupings
from rcp_core.predict.conformalized import EVERYONE, Conformalized, Nodes, PValues
from rcp_core.predict.groupings import Groups


@dataclass(frozen=True, eq=False)
class IntervalPrediction(Conformalized):
    """A model's estimates of a number. An interval holds the values whose p-value exceeds α."""

    adjusted_p_values: PValues | None = None  # from `adjustments`, in place of one threshold
    _by_alpha: dict[float, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def estimates(self) -> Estimates:
        """The model's output, by the names of its columns."""
        return Estimates(*self.outputs.T)

    @cached_property
    def calibration_scores(self) -> np.ndarray:
        """Each calibration node's score for its true value."""
        nodes = self.calibration_nodes
        return self.estimates.of_nodes(nodes).scores(self.graph.targets[nodes])

    def with_p_values(self, p_values: PValues) -> Self:
        """Return the same, with a threshold for each node that follows from these p-values."""
        return replace(self, adjusted_p_values=p_values)

    def node_thresholds(self, alpha: float) -> np.ndarray:
        """Return each node's threshold, which is infinite where too few nodes calibrate it."""
        nodes = self.graph.num_nodes
        if not self.adjusted_p_values:
            return np.broadcast_to(self.thresholds(alpha), nodes)
        if (alpha := ALPHA.check(alpha)) not in self._by_alpha:
            scores = self.calibration_scores
            self._by_alpha[alpha] = highest_plausible(self.adjusted_p_values, scores, nodes, alpha)
        return self._by_alpha[alpha]

    def intervals(self, alpha: float, nodes: Nodes = EVERYONE) -> tuple[np.ndarray, np.ndarray]:
        """Return the low and the high ends of these nodes' intervals."""
        return self.estimates.of_nodes(nodes).intervals(self.node_thresholds(alpha)[nodes])

    def covers(self, alpha: float, nodes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Tell whether each of these nodes' intervals holds its value."""
        low, high = self.intervals(alpha, nodes)
        return (low <= targets) & (targets <= high)

    def sizes(self, alpha: float, nodes: Nodes = EVERYONE) -> np.ndarray:
        """Return the width of each of these nodes' intervals."""
        return self.estimates.of_nodes(nodes).widths(self.node_thresholds(alpha)[nodes])

    @property
    def certainty(self) -> np.ndarray:
        """It is higher where the interval is narrower."""
        return -self.estimates.spread

    def covariates(self) -> dict[str, np.ndarray]:
        """The prediction and the interval's width, as ranks, so that no outlier rules."""
        named = {
            "rank of the prediction": self.estimates.prediction,
            "rank of the width": -self.certainty,
        }
        return {name: pd.Series(one).rank(pct=True).to_numpy() for name, one in named.items()}

    def neighbour_traits(self, nodes: np.ndarray, trained: np.ndarray) -> dict[str, np.ndarray]:
        """Whether a node has a trained neighbour with a high value, and one with a low value."""
        links, values = self.graph.adjacency[nodes], self.graph.targets
        is_high = values > (np.median(values[trained]) if trained.any() else 0)
        return {
            f"share beside a trained node with a {side} value": links @ (trained & members) > 0
            for side, members in (("high", is_high), ("low", ~is_high))
        }

    @property
    def groupings(self) -> Mapping[str, Callable[[], Groups]]:
        """By the graph, and in fifths by the prediction or by the interval's width."""
        return groupings.of_graph(self.graph) | {
            "prediction": partial(_fifths, self.estimates.prediction, "lowest", "highest"),
            "width": partial(_fifths, self.estimates.spread, "narrowest", "widest"),
        }

    def safeguards(self, alpha: float) -> str:
        """Say that no interval is empty."""
        return "Every interval holds its node's prediction."

    def table(self, alpha: float, known: np.ndarray | None = None) -> pd.DataFrame:
        """A row for each node: its id, part, true value, prediction, and interval."""
        low, high = self.intervals(alpha)
        value, prediction = (
            self.graph.targets if known is None else known,
            self.estimates.prediction,
        )
        numbers = {"value": value, "prediction": prediction, "low": low, "high": high}
        return pd.DataFrame(self._first_columns() | numbers)


def _fifths(numbers: np.ndarray, first: str, last: str) -> Groups:
    """Equal numbers stay together, so a fifth may be empty."""
    names = [f"{first} fifth", "second fifth", "middle fifth", "fourth fifth", f"{last} fifth"]
    return np.searchsorted(np.quantile(numbers, (0.2, 0.4, 0.6, 0.8)), numbers), names
