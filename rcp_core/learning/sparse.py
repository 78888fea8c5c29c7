"""Products of a constant sparse matrix with dense tensors.

`embedding_bag` with per-sample weights is a CSR product, several times faster on a CPU than
torch's own, and free of atomic additions on a GPU. The gradient is a product with the transpose.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

# A block's rows of the dense factor stay in the processor's cache while it is multiplied.
BLOCK_COLUMNS = 1024
FEWEST_ENTRIES_PER_BLOCK_ROW = 32


class SparseMatrix:
    def __init__(self, matrix: sparse.csr_array, device: torch.device, *, symmetric: bool = False):
        self.source = matrix
        self.device = device
        self._symmetric = symmetric
        self._blocks, matrix = _in_blocks(matrix)
        self._columns = torch.as_tensor(matrix.indices.astype(np.int32, copy=False), device=device)
        self._offsets = torch.as_tensor(matrix.indptr.astype(np.int32, copy=False), device=device)
        self._values = torch.as_tensor(matrix.data.astype(np.float32, copy=False), device=device)

    @cached_property
    def _transpose(self) -> "SparseMatrix":
        return SparseMatrix(self.source.T.tocsr(), self.device)

    def transposed(self) -> "SparseMatrix":
        return self if self._symmetric else self._transpose

    def rows(self, positions: np.ndarray) -> "SparseMatrix":
        return SparseMatrix(self.source[positions], self.device)

    def columns(self, positions: np.ndarray) -> "SparseMatrix":
        return SparseMatrix(self.source[:, positions], self.device)

    def halves(self, random: np.random.Generator) -> list["SparseMatrix"]:
        """Two disjoint random halves of the entries, each doubled, as dropout would."""
        chosen = random.random(self.source.nnz) < 0.5
        halves = [self.source.copy(), self.source.copy()]
        for half, kept in zip(halves, (chosen, ~chosen), strict=True):
            half.data *= 2 * kept
            half.eliminate_zeros()
        return [SparseMatrix(half, self.device) for half in halves]

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self, dense)  # type: ignore[no-untyped-call]
        return product

    def multiply(self, dense: Tensor) -> Tensor:
        """The product alone, outside autograd."""
        sums = functional.embedding_bag(
            self._columns,
            dense.detach().contiguous(),
            self._offsets,
            mode="sum",
            per_sample_weights=self._values,
            include_last_offset=True,
        )
        return sums if self._blocks == 1 else sums.view(self._blocks, -1, sums.shape[1]).sum(dim=0)


def _in_blocks(matrix: sparse.csr_array) -> tuple[int, sparse.csr_array]:
    """A wide, well-filled matrix as its blocks of columns, stacked: twice as fast."""
    rows, columns = matrix.shape
    blocks = -(-columns // BLOCK_COLUMNS)
    if blocks == 1 or matrix.nnz < FEWEST_ENTRIES_PER_BLOCK_ROW * blocks * rows:
        return 1, matrix
    entries = matrix.tocoo()
    places = (entries.col // BLOCK_COLUMNS * rows + entries.row, entries.col)
    return blocks, sparse.csr_array((entries.data, places), shape=(blocks * rows, columns))


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: SparseMatrix, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix.multiply(dense)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.transposed().multiply(gradients[0])
