"""From the target's own units to numbers that a model can learn, and back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress
from rcp_core.conformal.estimates import Estimates
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.learner import Learner, Output, one_by_one
from rcp_core.models.learning.loop import FitResult, Weights

BEND = 4  # spreads from the centre, beyond which values are compressed as by a logarithm
FURTHEST = 200  # in scaled units, so that undoing the compression cannot overflow
SCALE = "target.scale"


@dataclass(frozen=True)
class TargetScale:
    """It is nearly linear for an ordinary target, and keeps a very long tail from ruling the loss.

    It keeps the order of values, so a quantile of the scaled values is one of the real ones.
    """

    centre: float
    spread: float

    @classmethod
    def fit(cls, values: np.ndarray) -> "TargetScale":
        """Take the median, and half the range of the middle two thirds. NaN is ignored."""
        low, middle, high = np.nanquantile(values, (0.16, 0.5, 0.84))
        if not (spread := (high - low) / 2 or np.nanmean(abs(values - middle))):
            raise RcpError(
                f"All the nodes that train the model have the value {middle:g}, so it has nothing "
                "to learn. Give more nodes a value."
            )
        return cls(float(middle), float(spread))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Return the scaled values, in float32."""
        return (BEND * np.arcsinh((values - self.centre) / self.spread / BEND)).astype(np.float32)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        """Return scaled values in the target's own units."""
        plain = BEND * np.sinh(scaled.astype(float).clip(-FURTHEST, FURTHEST) / BEND)
        return self.centre + self.spread * plain

    def as_weight(self) -> np.ndarray:
        """Return it as float32, with a second row for the digits that the first cannot hold."""
        exact = np.array([self.centre, self.spread])
        return np.array([exact, exact - exact.astype(np.float32)], np.float32)

    @classmethod
    def of_weights(cls, weights: Weights) -> "TargetScale":
        """Read what `as_weight` wrote."""
        centre, spread = weights[SCALE].cpu().numpy().astype(float).sum(axis=0)
        return cls(centre, spread)

    def scaled(self, member: BatchMember) -> BatchMember:
        """Return the member with its values scaled, and with its start as scaled quantiles."""
        start = self.apply(member.start[:, :3]) if member.start.size else member.start
        return replace(member, labels=self.apply(member.labels), start=start)


def in_own_units(
    train: Callable[[GraphTensors, BatchMember, Progress], FitResult],
    predict: Callable[[GraphTensors, BatchMember, Weights], np.ndarray],
    estimates: Callable[[np.ndarray, TargetScale], Estimates],
) -> Learner:
    """Return the learner whose `train` and `predict` see scaled values only.

    `estimates` turns what `predict` returns into the target's own units.
    """

    def scaled_train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
        scale = TargetScale.fit(member.labels)
        weights, history = train(tensors, scale.scaled(member), progress)
        return weights | {SCALE: tensors.tensor(scale.as_weight())}, history

    def scaled_predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
        scale = TargetScale.of_weights(weights)
        return Output(estimates(predict(tensors, scale.scaled(member), weights), scale).outputs)

    return one_by_one(scaled_train, scaled_predict)
