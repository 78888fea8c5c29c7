"""The base model for a number: a graph network that gives the mean and two quantiles.

A feature's size says much about a number, so no row is scaled to unit length. Large columns shrink.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from rcp_core.base.progress import Progress
from rcp_core.conformal.estimates import Estimates
from rcp_core.models.learning import base
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import FitResult, Weights
from rcp_core.models.learning.regression.scaling import TargetScale, in_own_units

SHRINK = "features.shrink"


def as_quantiles(outputs: np.ndarray, scale: TargetScale) -> Estimates:
    """Read a network's (nodes, 3) scaled outputs as a mean and two quantiles."""
    return Estimates.of_quantiles(*scale.undo(outputs).T)


def _inputs(
    tensors: GraphTensors, member: BatchMember, shrink: np.ndarray
) -> tuple[GraphTensors, BatchMember]:
    features = sparse.csr_array(tensors.raw_features @ sparse.diags_array(shrink))
    unscaled = replace(member.settings, row_norm="none")
    return tensors.with_features(features), replace(member, settings=unscaled)


def _train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    own = tensors.raw_features
    squares = np.bincount(own.indices, own.data.astype(float) ** 2, own.shape[1]) / tensors.nodes
    shrink = (squares.clip(min=1) ** -0.5).astype(np.float32)
    weights, history = base.train_on("train", *_inputs(tensors, member, shrink), progress)
    return weights | {SHRINK: tensors.tensor(shrink)}, history


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> np.ndarray:
    inputs = _inputs(tensors, member, weights[SHRINK].cpu().numpy())
    return base.predict_from("train", *inputs, weights).logits


BASE = in_own_units(_train, _predict, as_quantiles)
