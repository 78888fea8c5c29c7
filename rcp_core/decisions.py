"""Which nodes can take their likeliest class with a bounded error, and which need a person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rcp_core.columns import listing
from rcp_core.conformal.risk import RiskControl, nodes_needed
from rcp_core.groupings import Groups
from rcp_core.prediction import Prediction


@dataclass(frozen=True, eq=False)
class Decider:
    """With `groups`, the bound holds in all of them at once, so they share the level."""

    prediction: Prediction
    confidence: float
    groups: Groups | None = None

    @cached_property
    def certainty(self) -> np.ndarray:
        """(nodes,) the top probability."""
        return np.asarray(self.prediction.probabilities.max(axis=1))

    @cached_property
    def _codes(self) -> np.ndarray:
        return self.groups[0] if self.groups else np.zeros(len(self.certainty), int)

    @cached_property
    def _controls(self) -> dict[int, RiskControl]:
        prediction, calibrating = self.prediction, self.prediction.calibration_nodes
        held_out = np.concatenate([calibrating, prediction.to_predict])
        held_out = held_out[np.argsort(self._codes[held_out], kind="stable")]
        codes, starts = np.unique(self._codes[held_out], return_index=True)
        calibrates = np.isin(np.arange(len(self.certainty)), calibrating)
        wrong, controls = prediction.top != prediction.graph.labels, {}
        for code, members in zip(codes.tolist(), np.split(held_out, starts[1:]), strict=False):
            own = members[calibrates[members]]
            controls[code] = RiskControl(self.certainty[own], wrong[own], self.certainty[members])
        return controls

    @property
    def _level(self) -> float:
        return (1 - self.confidence) / len(self._controls)

    def cuts(self, max_error: float) -> np.ndarray:
        """For each group, the least top probability that is decided."""
        cuts = np.full(self._codes.max() + 1, np.inf)
        for code, control in self._controls.items():
            cuts[code] = control.cut(max_error, self._level)
        return cuts

    def decided(self, max_error: float) -> np.ndarray:
        """(nodes,) bool."""
        return np.asarray(self.certainty >= self.cuts(max_error)[self._codes])

    def warnings(self, max_error: float) -> list[str]:
        """Where nothing can be decided, and whether more labels would change that."""
        cuts = self.cuts(max_error)
        lacking = {
            code: control.labels_lacking(max_error, self._level)
            for code, control in self._controls.items()
            if np.isinf(cuts[code])
        }
        few = {code: count for code, count in lacking.items() if count}
        said = []
        if few:
            # So few that no test could pass: the count is then for a model that never errs.
            fewest = nodes_needed(0, max_error, self._level)
            is_floor = any(len(self._controls[code].wrong) < fewest for code in few)
            said.append(
                f"Nothing is decided{self._among(few)}: the calibration labels are too few to show "
                f"an error of at most {100 * max_error:.6g}%. That takes "
                f"{'at least' if is_floor else 'about'} {sum(few.values()):,} more."
            )
        if hopeless := dict.fromkeys(lacking.keys() - few.keys(), 0):
            said.append(
                f"Nothing is decided{self._among(hopeless)}: even the surest nodes err more often "
                f"than {100 * max_error:.6g}%, so more calibration labels are unlikely to help."
            )
        return said

    def _among(self, codes: dict[int, int]) -> str:
        return (
            f" for {listing((self.groups[1][at] for at in sorted(codes)), 5)}"
            if self.groups
            else ""
        )
