"""Linear models on standardised columns. Each chooses its own penalty on rows that it holds out."""

import torch
from torch import Tensor

from rcp_core.models.learning.auto.linear import scaling_of, standardised
from rcp_core.models.learning.loop import Weights

PENALTIES = torch.logspace(-1, 5, 13, dtype=torch.float64)
STEPS = 8  # of the log-linear model's iteration
MOST_RATIO = 8  # to the expected size; a stray error counts as no more than this


def ridge(rows: Tensor, values: Tensor, toward: Tensor | float = 0) -> tuple[Weights, Tensor]:
    """Fit `values − toward`, and return the weights with each row's leave-one-out error."""
    scaling = scaling_of(rows)
    columns, wanted = standardised(rows, scaling).double(), (values - toward).double()
    offsets, mean = columns.mean(dim=0), wanted.mean()
    columns -= offsets
    variances, axes = torch.linalg.eigh(columns.T @ columns)
    turned = columns @ axes
    shrunk = 1 / (variances.unsqueeze(1) + PENALTIES.to(rows.device))  # (columns, penalties)
    slopes = shrunk * (turned.T @ (wanted - mean)).unsqueeze(1)
    leverages = turned.square() @ shrunk + 1 / len(rows)
    errors = ((wanted - mean).unsqueeze(1) - turned @ slopes) / (1 - leverages).clamp(min=1e-6)
    best = errors.square().mean(dim=0).argmin()
    weight = axes @ slopes[:, best]
    fitted = {"weight": weight.float(), "bias": (mean - offsets @ weight).float()}
    return fitted | scaling, errors[:, best].float()


def log_linear(rows: Tensor, sizes: Tensor) -> Weights:
    """Fit the logarithm of the mean of positive `sizes`: gamma regression, by repeated ridges."""
    logarithms = sizes.mean().log().expand(len(sizes))
    for _ in range(STEPS):
        wanted = logarithms + (sizes / logarithms.exp()).clamp(max=MOST_RATIO) - 1
        weights, _ = ridge(rows, wanted)
        logarithms = apply(weights, rows)
    return weights


def apply(weights: Weights, rows: Tensor) -> Tensor:
    """Return the model's answer for each row."""
    return standardised(rows, weights) @ weights["weight"] + weights["bias"]
