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


class SparseMatrix:
    def __init__(self, matrix: sparse.csr_array, device: torch.device, *, symmetric: bool = False):
        self.source = matrix
        self.device = device
        self._symmetric = symmetric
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

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self, dense)  # type: ignore[no-untyped-call]
        return product

    def multiply(self, dense: Tensor) -> Tensor:
        """The product alone, outside autograd."""
        return functional.embedding_bag(
            self._columns,
            dense.detach().contiguous(),
            self._offsets,
            mode="sum",
            per_sample_weights=self._values,
            include_last_offset=True,
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: SparseMatrix, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return matrix.multiply(dense)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, context.matrix.transposed().multiply(gradients[0])
