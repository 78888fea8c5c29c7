"""CF-GNN's losses for a number (Huang et al. 2023). Outputs are (nodes, 3): mean, low and high."""

import torch
from torch import Tensor

from rcp_core.conformal.threshold import threshold_rank


def quantile_loss(outputs: Tensor, values: Tensor, alpha: float) -> Tensor:
    """Return the mean's squared error, plus the pinball losses at α/2 and 1 − α/2."""
    mean, low, high = (values.unsqueeze(1) - outputs).unbind(dim=1)
    return (mean.square() + _pinball(low, alpha / 2) + _pinball(high, 1 - alpha / 2)).mean()


def _pinball(errors: Tensor, level: float) -> Tensor:
    return torch.maximum(level * errors, (level - 1) * errors)


def mean_width(
    calibration: Tensor, values: Tensor, test: Tensor, alpha: float, tau: float | None = None
) -> Tensor:
    """Return the mean width of the `test` nodes' intervals, when the others calibrate them.

    The threshold is exact. Its gradient goes to the one score that sets it or, with τ, is shared
    among the scores within about τ of that one. With too few nodes for α, the highest score is it.
    """
    scores = torch.maximum(calibration[:, 1] - values, values - calibration[:, 2])
    rank = min(threshold_rank(len(scores), alpha), len(scores))
    threshold = scores.topk(len(scores) + 1 - rank).values[-1]
    if tau is not None:
        shares = (-(scores - threshold).detach().abs() / tau).softmax(dim=0)
        threshold = threshold.detach() + shares @ (scores - scores.detach())
    return (test[:, 2] - test[:, 1]).mean() + 2 * threshold
