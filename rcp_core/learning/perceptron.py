"""Two layers over constant dense features. A piece of rows takes both while it is in the cache."""

from functools import reduce
from typing import Any

import torch
from torch import Tensor

from rcp_core.learning.layers import Layer, through_relu_
from rcp_core.learning.parallel import each, row_pieces

MOST_HIDDEN = 2**17  # entries of a piece's hidden layer


def two_layers(features: Tensor, first: Layer, second: Tensor, noise: Tensor) -> list[Tensor]:
    """ReLU(X W₁ + b) W₂ with dropout by `noise`, and without. Only the first has a gradient."""
    return list(_TwoLayers.apply(features, *first, second, noise))  # type: ignore[no-untyped-call]


class _TwoLayers(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, features: Tensor, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        first, bias, second, noise = (one.detach() for one in inputs)
        noisy, clean = (features.new_empty(len(features), second.shape[1]) for _ in range(2))

        def piece(rows: slice) -> tuple[slice, Tensor]:
            hidden = torch.mm(features[rows], first).add_(bias).relu_()
            torch.mm(hidden, second, out=clean[rows])
            hidden.mul_(noise[rows].bitwise_and_(2).to(hidden.dtype))
            torch.mm(hidden, second, out=noisy[rows])
            return rows, hidden

        pieces = row_pieces(len(features), len(bias), features.device, MOST_HIDDEN)
        context.kept = features, second, each(piece, pieces, features.device)
        context.mark_non_differentiable(clean)
        context.set_materialize_grads(False)
        return noisy, clean

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (features, second, pieces), gradient = context.kept, gradients[0]
        doubled = 2 * second.T  # as dropout doubled every entry that it left

        def piece(kept: tuple[slice, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
            rows, hidden = kept
            by_hidden = through_relu_(gradient[rows] @ doubled, hidden)
            return by_hidden.T @ features[rows], by_hidden.sum(dim=0), gradient[rows].T @ hidden

        partial_sums = zip(*each(piece, pieces, features.device), strict=True)
        by_first, by_bias, by_second = (reduce(Tensor.add_, sums) for sums in partial_sums)
        return None, by_first.T, by_bias, by_second.T, None
