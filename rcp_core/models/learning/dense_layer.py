"""A hidden layer over constant dense features, and the hop from it to the nodes that losses read.

The gradient of a piece of rows is made and used while it is in the cache.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor

from rcp_core.models.learning.layers import Layer
from rcp_core.models.learning.parallel import each, row_pieces
from rcp_core.models.learning.sparse import SparseMatrix

MOST_HIDDEN = 2**18  # entries of a piece's hidden layer


class DenseLayer:
    """The hidden layer of a two-layer GCN, and the hop after it.

    It reuses its memory, so a call's gradient must be taken before the next call.
    """

    def __init__(
        self, features: Tensor, width: int, to_train: SparseMatrix, to_validation: SparseMatrix
    ):
        self.features, self.to_train, self.to_validation = features, to_train, to_validation
        self.hidden = features.new_empty(len(features), width)
        self.pieces = row_pieces(len(features), width, features.device, MOST_HIDDEN)
        back = to_train.source.T.tocsr()
        self.hops_back = [SparseMatrix(back[rows], features.device) for rows in self.pieces]

    def __call__(self, layer: Layer, draw: Callable[[], Tensor]) -> tuple[Tensor, Tensor]:
        """Â ReLU(X W + b): at train nodes after dropout, and at validation nodes without."""
        weight, bias = (one.detach() for one in layer)

        def fill(rows: slice) -> Tensor:
            return torch.mm(self.features[rows], weight, out=self.hidden[rows]).add_(bias).relu_()

        # The noise is one stream, which cannot be shared out, so it is drawn meanwhile.
        jobs: list[Callable[[], Tensor]] = [draw, *(partial(fill, rows) for rows in self.pieces)]
        noise, *_ = each(lambda job: job(), jobs, bias.device)
        validation = self.to_validation.multiply(self.hidden)

        def drop(rows: slice) -> None:
            self.hidden[rows].mul_(noise[rows].bitwise_and_(2).to(bias.dtype))

        each(drop, self.pieces, bias.device)
        return _ToTrain.apply(self, *layer), validation  # type: ignore[no-untyped-call]

    def backward(self, gradient: Tensor) -> tuple[Tensor, Tensor]:
        """Return the gradients of the weight and the bias, given that of the train output."""

        def piece(index: int) -> tuple[Tensor, Tensor]:
            rows = self.pieces[index]
            by_hidden, hidden = self.hops_back[index].multiply(gradient), self.hidden[rows]
            # Zero the gradient wherever the ReLU's output is 0, in place and in one pass.
            torch.ops.aten.threshold_backward.grad_input(by_hidden, hidden, 0, grad_input=by_hidden)
            return by_hidden.T @ self.features[rows], by_hidden.sum(dim=0)

        partial_sums = zip(*each(piece, range(len(self.pieces)), gradient.device), strict=True)
        # Dropout doubled every entry that it left.
        by_weight, by_bias = (2 * reduce(Tensor.add_, sums) for sums in partial_sums)
        return by_weight.T, by_bias


class _ToTrain(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, layer: DenseLayer, *_: Tensor) -> Tensor:
        context.layer = layer
        return layer.to_train.multiply(layer.hidden)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return None, *context.layer.backward(gradients[0].contiguous())
