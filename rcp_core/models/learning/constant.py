"""A matrix that is not trained, as the left factor of products that are."""

from abc import ABC, abstractmethod
from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rcp_core.models.learning.parallel import each, row_pieces

# One entry of a sparse product takes about as long as this many of a dense one.
SPARSE_COST = 6
NARROWEST = 16  # a narrower dense product takes as long
MOST_PARTIAL_SUMS = 64


def _multiply_into(out: Tensor, tall: Tensor, weight: Tensor) -> None:
    """Write `tall @ weight` to `out`.

    On some processors, a narrow result is computed up to five times faster transposed.
    """
    if out.shape[1] < NARROWEST:
        out.copy_(torch.mm(weight.T, tall.T).T)
    else:
        torch.mm(tall, weight, out=out)


class Constant(ABC):
    """A fixed matrix. `matrix @ dense` has a gradient for `dense` only."""

    shape: tuple[int, int]

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)  # type: ignore[no-untyped-call]

    @abstractmethod
    def multiply(self, dense: Tensor) -> Tensor:
        """Return the matrix times `dense`, outside autograd."""

    @abstractmethod
    def multiply_transposed(self, dense: Tensor) -> Tensor:
        """Return the matrix's transpose times `dense`, outside autograd."""


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Constant, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix.multiply(dense)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.multiply_transposed(gradients[0])


class DenseMatrix(Constant):
    """A constant dense matrix, whose products are shared among threads by rows."""

    def __init__(self, values: Tensor):
        self.values, self.shape = values, (values.shape[0], values.shape[1])
        most = max(values.numel() // MOST_PARTIAL_SUMS, 2**20)
        self._pieces = row_pieces(*self.shape, values.device, most)

    def rows(self, positions: np.ndarray) -> "DenseMatrix":
        """Return the matrix of these rows."""
        return DenseMatrix(self.values[torch.as_tensor(positions, device=self.values.device)])

    def multiply(self, dense: Tensor) -> Tensor:
        """Return the matrix times `dense`."""
        dense, values = dense.detach(), self.values
        out = dense.new_empty(self.shape[0], dense.shape[1])
        each(lambda rows: _multiply_into(out[rows], values[rows], dense), self._pieces, out.device)
        return out

    def multiply_transposed(self, dense: Tensor) -> Tensor:
        """Return the transpose times `dense`."""
        dense, values = dense.detach(), self.values
        # With the narrow factor first, the product is up to twice as fast.
        sums = each(lambda rows: dense[rows].T @ values[rows], self._pieces, dense.device)
        return reduce(Tensor.add_, sums).T


def product(tall: Tensor, weight: Tensor) -> Tensor:
    """Return `tall @ weight`, with gradients for both and the work shared among threads."""
    return _TallProduct.apply(tall, weight)  # type: ignore[no-untyped-call]


class _TallProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tall: Tensor, weight: Tensor) -> Tensor:
        context.matrix, context.weight = DenseMatrix(tall.detach()), weight.detach()
        return context.matrix.multiply(weight)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        by_tall = DenseMatrix(gradients[0]).multiply(context.weight.T)
        return by_tall, context.matrix.multiply_transposed(gradients[0])
