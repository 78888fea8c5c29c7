"""Conformal training, with the model's output at the epochs along the way."""

from collections.abc import Sequence

import numpy as np
import torch

from rcp_core.base.progress import Progress
from rcp_core.models.learning import base, conftr
from rcp_core.models.learning.devices import repeatable_arithmetic
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.learner import Trained, to_host
from rcp_core.models.learning.loop import Weights


def train_watched(
    tensors: GraphTensors,
    wider: GraphTensors,
    member: BatchMember,
    epochs: Sequence[int],
    progress: Progress,
) -> tuple[Trained, list[np.ndarray]]:
    """Train by `conftr`. Also return its logits on `wider` at these epochs and at the best one.

    `wider` has the same nodes first, and others after them.
    """
    seen: list[Weights] = []

    def watch(weights: Weights) -> None:
        seen.append({name: one.detach().clone() for name, one in weights.items()})

    with repeatable_arithmetic():
        weights, history = conftr.train(tensors, member, progress, watch)
        with torch.no_grad():
            output = conftr.CONFTR.predict(tensors, member, weights)
            network = base.backbone(wider, member, member.split.known)
            shown = [*(seen[epoch] for epoch in epochs), weights]
            logits = [network.logits(one).cpu().numpy() for one in shown]
    return Trained(output, history, to_host(weights)), logits
