"""Ensemble temperature scaling (Zhang et al., 2020): a softmax(z / T) + b softmax(z) + c / K.

T is fitted first, alone. The mix a + b + c = 1 is then the one with the least log loss.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from rcp_core.base.progress import Progress
from rcp_core.models.learning.calibrators import PUBLISHED, fit_calibrator, temperature
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.learner import Output, one_by_one
from rcp_core.models.learning.loop import FitResult, History, Weights

TINY = 1e-30


def _parts(logits: np.ndarray, weights: Weights) -> np.ndarray:
    """Return the scaled, unscaled and uniform probabilities, as (nodes, classes, 3)."""
    wide, divisor = logits.astype(np.float64), weights["log_t"].exp().item()
    even = np.full_like(wide, 1 / wide.shape[1])
    return np.dstack([softmax(wide / divisor, axis=1), softmax(wide, axis=1), even])


def _train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    weights, _ = fit_calibrator(temperature, PUBLISHED, tensors, member, progress)
    nodes = member.split.validation
    true = _parts(member.start[nodes], weights)[np.arange(len(nodes)), member.labels[nodes]]
    mix = minimize(
        lambda shares: -np.log((true @ shares).clip(TINY)).mean(),
        (1, 0, 0),
        method="SLSQP",
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
        tol=1e-12,
    ).x
    chosen = {"temperature": weights["log_t"].exp().item()}
    chosen |= zip(("scaled share", "unscaled share", "uniform share"), mix, strict=True)
    return weights | tensors.weights({"mix": mix}), History.of_choices(chosen)


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    mixed = _parts(member.start, weights) @ weights["mix"].cpu().numpy()
    return Output(np.log(mixed.clip(TINY)).astype(np.float32))


ETS = one_by_one(_train, _predict)
