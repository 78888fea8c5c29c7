"""The base model for a number: a graph network that gives the mean and two quantiles."""

from functools import partial

import numpy as np

from rcp_core.conformal.estimates import Estimates
from rcp_core.models.learning import base
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import Weights
from rcp_core.models.learning.regression.scaling import TargetScale, in_own_units


def as_quantiles(outputs: np.ndarray, scale: TargetScale) -> Estimates:
    """Read a network's (nodes, 3) scaled outputs as a mean and two quantiles."""
    return Estimates.of_quantiles(*scale.undo(outputs).T)


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> np.ndarray:
    return base.predict_from("train", tensors, member, weights).logits


BASE = in_own_units(partial(base.train_on, "train"), _predict, as_quantiles)
