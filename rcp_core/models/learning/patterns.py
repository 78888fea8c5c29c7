"""Features of 0 and 1, such as a bag of words, as a product of two much sparser matrices.

Eight columns can hold only 256 patterns. Each pattern's weights are summed once, and a node then
adds one sum for every eight columns (the method of the Four Russians; Arlazarov et al., 1970).
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from rcp_core.data.matrices import blocks_of
from rcp_core.models.learning.constant import Constant
from rcp_core.models.learning.parallel import each
from rcp_core.models.learning.sparse import SparseMatrix

BITS, PATTERNS = 8, 256
BANDS = 4  # of patterns: the thread that sums a band's weights then has them in its own cache


class Patterns(Constant):
    """A constant matrix held as the product of two sparse ones, which `factors` finds.

    `shown` is (nodes, patterns), and `columns` is (patterns, features).
    """

    def __init__(self, shown: sparse.csr_array, columns: sparse.csr_array, device: torch.device):
        self.shown, self.columns, self.device = shown, columns, device
        self.shape = shown.shape[0], columns.shape[1]
        self._bands = [
            (SparseMatrix(shown[:, band], device), SparseMatrix(columns[band], device))
            for band in np.array_split(np.arange(shown.shape[1]), min(BANDS, shown.shape[1]))
        ]

    def rows(self, positions: np.ndarray) -> "Patterns":
        """Return the matrix of these rows."""
        return Patterns(self.shown[positions], self.columns, self.device)

    def multiply(self, dense: Tensor) -> Tensor:
        """Return the matrix times `dense`."""
        return self._sum_over_bands(lambda shown, columns: shown.multiply(columns.multiply(dense)))

    def multiply_transposed(self, dense: Tensor) -> Tensor:
        """Return the transpose times `dense`."""
        return self._sum_over_bands(
            lambda shown, columns: columns.multiply_transposed(shown.multiply_transposed(dense))
        )

    def _sum_over_bands(self, job: Callable[[SparseMatrix, SparseMatrix], Tensor]) -> Tensor:
        return reduce(Tensor.add_, each(lambda band: job(*band), self._bands, self.device))


def factors(binary: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Factor a binary matrix into the patterns that each row shows and each pattern's columns."""
    # Rare columns go together, so that most nodes show none of their eight.
    order = np.bincount(binary.indices, minlength=binary.shape[1]).argsort(kind="stable")
    packed = sparse.vstack(
        [
            sparse.csr_array(np.packbits(binary[rows].toarray()[:, order] != 0, axis=1))
            for rows in blocks_of(*binary.shape)
        ],
        format="csr",
    )
    names = packed.indices * PATTERNS + packed.data
    occurs = np.bincount(names) > 0
    places = (occurs.cumsum() - 1)[names]
    groups, patterns = np.divmod(np.flatnonzero(occurs), PATTERNS)
    which, bits = np.unpackbits(patterns.astype(np.uint8)[:, None], axis=1).nonzero()
    shown = np.ones(len(places), np.float32), places, packed.indptr
    columns = np.ones(len(which), np.float32), (which, order[groups[which] * BITS + bits])
    return (
        sparse.csr_array(shown, shape=(binary.shape[0], len(groups))),
        sparse.csr_array(columns, shape=(len(groups), binary.shape[1])),
    )
