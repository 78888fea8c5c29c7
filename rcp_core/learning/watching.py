"""Conformal training, with the model's output at the epochs along the way."""

from collections.abc import Sequence

import numpy as np
import torch

from rcp_core.learning import base, conftr
from rcp_core.learning.devices import repeatable_arithmetic
from rcp_core.learning.fit import Weights
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.learner import Fitted, to_host
from rcp_core.progress import Progress


def train_watched(
    structure: Structure,
    wider: Structure,
    member: Member,
    epochs: Sequence[int],
    progress: Progress,
) -> tuple[Fitted, list[np.ndarray]]:
    """What `conftr` fits, and its logits on `wider` at these epochs and then at the one it kept.

    `wider` has the same nodes first, and others after them.
    """
    seen: list[Weights] = []

    def watch(weights: Weights) -> None:
        seen.append({name: one.detach().clone() for name, one in weights.items()})

    with repeatable_arithmetic():
        weights, history = conftr.train(structure, member, progress, watch)
        with torch.no_grad():
            output = conftr.CONFTR.predict(structure, member, weights)
            network = base.backbone(wider, member, member.split.known)
            shown = [*(seen[epoch] for epoch in epochs), weights]
            logits = [network.logits(one).cpu().numpy() for one in shown]
    return Fitted(output, history, to_host(weights)), logits
