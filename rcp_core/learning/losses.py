"""The conformal size loss (Eq. 14 to 18 and 23 of the paper), and the hard size that it smooths.

Probabilities are (members, classes, nodes): with nodes last, sums over a few classes vectorise.
A score function rates the classes whose probabilities are `own`, (members, any, nodes), against
all of a node's classes. τ is (members, 1, 1).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from rcp_core.conformal.threshold import threshold_rank
from rcp_core.errors import RcpError
from rcp_core.learning.rounding import sigmoid_
from rcp_core.options import options_of
from rcp_core.settings import Settings

LEAST_PROBABILITY = 1e-12


def _above(probabilities: Tensor, own: Tensor, tau: Tensor) -> Tensor:
    """sigmoid((p_j − p_k) / τ), with k on axis 1 and j on axis 2."""
    return sigmoid_((probabilities / tau).unsqueeze(1) - (own / tau).unsqueeze(2))


def _strictly_above(probabilities: Tensor, own: Tensor) -> Tensor:
    return (probabilities.unsqueeze(1) - own.unsqueeze(2)).gt_(0)


def soft_rank(probabilities: Tensor, own: Tensor, tau: Tensor) -> Tensor:
    """Tends to the rank less ½ as τ → 0: a class is half above itself."""
    return _above(probabilities, own, tau).sum(dim=2)


def hard_rank(probabilities: Tensor, own: Tensor) -> Tensor:
    return _strictly_above(probabilities, own).sum(dim=2) + 1 - own


def soft_aps(probabilities: Tensor, own: Tensor, tau: Tensor) -> Tensor:
    """Tends to the mass above a class plus half its own as τ → 0."""
    return (_above(probabilities, own, tau) * probabilities.unsqueeze(1)).sum(dim=2)


def hard_aps(probabilities: Tensor, own: Tensor) -> Tensor:
    return (_strictly_above(probabilities, own) * probabilities.unsqueeze(1)).sum(dim=2) + own / 2


def fixed_aps(probabilities: Tensor, own: Tensor) -> Tensor:
    return hard_aps(probabilities, own) + own / 2


def thr(probabilities: Tensor, own: Tensor, tau: Tensor | None = None) -> Tensor:
    """Smooth as it is, so it is its own twin."""
    return 1 - own


def log(probabilities: Tensor, own: Tensor, tau: Tensor | None = None) -> Tensor:
    """THR's order, with a gradient that does not fade for unlikely classes."""
    return -(own + LEAST_PROBABILITY).log()


SOFT: dict[str, Callable[[Tensor, Tensor, Tensor], Tensor]] = {
    "rank": soft_rank,
    "aps": soft_aps,
    "thr": thr,
    "log": log,
}
HARD: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "rank": hard_rank,
    "aps": hard_aps,
    "aps-fixed": fixed_aps,
    "thr": thr,
    "log": log,
}


def soft_quantile(values: Tensor, level: float) -> Tensor:
    """Along the last axis, kept with length 1. Gradients reach the two values it lies between."""
    count = values.shape[-1]
    position = min(level, 1) * (count - 1)
    from_top = count - math.floor(position)
    largest = values.topk(from_top, dim=-1).values  # cheaper than a whole sort
    below, above = largest[..., -1:], largest[..., max(from_top - 2, 0) :][..., :1]
    return torch.lerp(below, above, position % 1)


def windowed_quantile(values: Tensor, level: float, window: float) -> Tensor:
    """The mean of the sorted values around the quantile, for a steadier gradient."""
    count = values.shape[-1]
    from_top = count - round(min(level, 1) * (count - 1))
    reach = min(round(window * count), from_top - 1, count - from_top)
    return (
        values.topk(from_top + reach, dim=-1).values[..., -2 * reach - 1 :].mean(-1, keepdim=True)
    )


@dataclass(frozen=True)
class SizeLoss:
    """Calibrates on one group of nodes, and measures the sets of another."""

    score: str
    alpha: float
    tau: Tensor  # (members, 1, 1)
    kappa: Tensor  # (members, 1)
    printed: bool = False
    window: float = 0

    def soft_sizes(self, calibration: Tensor, labels: Tensor, test: Tensor) -> Tensor:
        """(members, test nodes)."""
        return self.soft_sets(calibration, labels, test).sum(dim=1)

    def soft_sets(self, calibration: Tensor, labels: Tensor, test: Tensor) -> Tensor:
        """(members, classes, test nodes). The printed form takes the classes above a low cut."""
        score = SOFT[self.score]
        true_scores = score(calibration, calibration.gather(1, labels.unsqueeze(1)), self.tau)
        level = (self.alpha if self.printed else 1 - self.alpha) * (1 + 1 / labels.shape[1])
        quantile = partial(windowed_quantile, window=self.window) if self.window else soft_quantile
        margin = (quantile(true_scores, level) - score(test, test, self.tau)) / self.tau
        return sigmoid_(-margin if self.printed else margin)

    def penalty(self, soft_sizes: Tensor, classes: int) -> Tensor:
        """(members,): the mean of max(0, size − κ), over the number of classes."""
        return (soft_sizes - self.kappa).relu().mean(dim=1) / classes

    @torch.inference_mode()
    def hard_size(self, calibration: Tensor, labels: Tensor, test: Tensor) -> Tensor:
        """(members,) mean size of the real sets."""
        score, count = HARD[self.score], labels.shape[1]
        rank = threshold_rank(count, self.alpha)
        if rank > count:
            return test.new_full((len(test),), test.shape[1])
        true_scores = score(calibration, calibration.gather(1, labels.unsqueeze(1)))
        threshold = true_scores.topk(count + 1 - rank, dim=-1).values[..., -1:]
        return score(test, test).le_(threshold).sum(dim=(1, 2)) / test.shape[2]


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
    if score not in SOFT:
        raise RcpError(f"score must be one of {', '.join(SOFT)}, not {score!r}.")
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
