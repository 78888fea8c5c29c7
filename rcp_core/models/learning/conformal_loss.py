"""The size loss for a user's own training loop."""

from dataclasses import replace

import torch
from torch import Tensor

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.models.settings import Settings
from rcp_core.tasks.classification.losses import SMOOTH_SCORES, SizeLoss


def conformal_loss(
    logits: Tensor,
    labels: Tensor,
    *,
    alpha: float = Settings.train_alpha,
    tau: float = Settings.tau,
    kappa: float = Settings.kappa,
    score: str = "rank",
    generator: torch.Generator | None = None,
) -> Tensor:
    """The size loss, to add to your own loss times λ.

    A random half of the nodes calibrates and the rest is measured. Give nodes that the model is
    not otherwise fitted on, and never those that will calibrate the final sets.

    Args:
        logits: (nodes, classes).
        labels: (nodes,) their true classes.
        alpha: The miss rate that training aims at.
        tau: How softly ranks and set members are counted.
        kappa: How many classes a set may hold for free.
        score: "rank", "thr", "aps", or "log" for −log p.
        generator: Draws the halves. It may be on any device.

    Returns:
        A scalar that has a gradient.

    Example:
        >>> logits = torch.randn(40, 3, requires_grad=True)
        >>> conformal_loss(logits, torch.arange(40) % 3).backward()
        >>> logits.grad.shape
        torch.Size([40, 3])
    """
    options = options_of(Settings)
    alpha = replace(options["train_alpha"], field="alpha").check(alpha)
    tau, kappa = options["tau"].check(tau), options["kappa"].check(kappa)
    if score not in SMOOTH_SCORES:
        raise RcpError(f"score must be one of {', '.join(SMOOTH_SCORES)}, not {score!r}.")
    if logits.ndim != 2 or labels.shape != logits.shape[:1] or len(labels) < 2:
        raise RcpError("Give (nodes, classes) logits and (nodes,) labels of two or more nodes.")
    drawn_on = generator.device if generator else "cpu"  # torch draws only where a generator is
    order = torch.randperm(len(labels), generator=generator, device=drawn_on).to(logits.device)
    first, second = order.tensor_split(2)
    probabilities = logits.softmax(dim=1).T.unsqueeze(0)
    loss = SizeLoss(score, alpha, logits.new_full((1, 1, 1), tau), logits.new_full((1, 1), kappa))
    sizes = loss.soft_sizes(
        probabilities[..., first],
        labels.to(logits.device)[first].long()[None],
        probabilities[..., second],
    )
    return loss.penalty(sizes, logits.shape[1]).squeeze()
