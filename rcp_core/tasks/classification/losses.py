"""The conformal size loss (Eq. 14 to 18 and 23 of the paper), and the hard size that it smooths.

Probabilities are (members, classes, nodes): with nodes last, sums over a few classes vectorise.
A score function rates the classes whose probabilities are `own`, (members, any, nodes), against
all of a node's classes. τ is (members, 1, 1). With None for τ, a function counts exactly, which
lets training measure the real sets without leaving its device.
"""

import math
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from rcp_core.conformal.threshold import threshold_rank
from rcp_core.tasks.rounding import sigmoid_

LEAST_PROBABILITY = 1e-12


def _above(probabilities: Tensor, own: Tensor, tau: Tensor | None) -> Tensor:
    """How far class j, on axis 2, counts as above class k, on axis 1: sigmoid((p_j − p_k) / τ)."""
    if tau is None:
        return (probabilities.unsqueeze(1) - own.unsqueeze(2)).gt_(0)
    return sigmoid_((probabilities / tau).unsqueeze(1) - (own / tau).unsqueeze(2))


def rank(probabilities: Tensor, own: Tensor, tau: Tensor | None) -> Tensor:
    """The smooth rank. It tends to the rank less ½ as τ → 0, as a class is half above itself."""
    above = _above(probabilities, own, tau).sum(dim=2)
    return above + 1 - own if tau is None else above


def aps(probabilities: Tensor, own: Tensor, tau: Tensor | None) -> Tensor:
    """The mass above a class, and half of its own in place of the random draw."""
    above = (_above(probabilities, own, tau) * probabilities.unsqueeze(1)).sum(dim=2)
    return above + own / 2 if tau is None else above


def aps_fixed(probabilities: Tensor, own: Tensor, tau: Tensor | None) -> Tensor:
    """The mass above a class, and all of its own."""
    return aps(probabilities, own, tau) + own / 2


def thr(probabilities: Tensor, own: Tensor, tau: Tensor | None) -> Tensor:
    """The score 1 − p, which needs no smoothing."""
    return 1 - own


def log(probabilities: Tensor, own: Tensor, tau: Tensor | None) -> Tensor:
    """The score −log p. It has THR's order, but its gradient does not fade for unlikely classes."""
    return -(own + LEAST_PROBABILITY).log()


SMOOTH_SCORES = {"rank": rank, "aps": aps, "aps-fixed": aps_fixed, "thr": thr, "log": log}


def soft_quantile(values: Tensor, level: float) -> Tensor:
    """Interpolate a quantile along the last axis, which is kept with length 1.

    Gradients reach the two values that it lies between.
    """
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
        """(members, test nodes) the smooth size of each test node's set."""
        return self.soft_sets(calibration, labels, test).sum(dim=1)

    def soft_sets(self, calibration: Tensor, labels: Tensor, test: Tensor) -> Tensor:
        """(members, classes, test nodes) how far each class is in each set, from 0 to 1.

        The form printed in the paper takes the classes above a low cut.
        """
        score = SMOOTH_SCORES[self.score]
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
        score, count = SMOOTH_SCORES[self.score], labels.shape[1]
        place = threshold_rank(count, self.alpha)
        if place > count:
            return test.new_full((len(test),), test.shape[1])
        true_scores = score(calibration, calibration.gather(1, labels.unsqueeze(1)), None)
        threshold = true_scores.topk(count + 1 - place, dim=-1).values[..., -1:]
        return score(test, test, None).le_(threshold).sum(dim=(1, 2)) / test.shape[2]
