"""Products of a constant sparse matrix with dense tensors.

`embedding_bag` with per-sample weights is a CSR product, several times faster on a CPU than
torch's own, and free of atomic additions on a GPU. The gradient is a product with the transpose.
"""

import itertools
import warnings
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from rcp_core.models.learning.constant import Constant
from rcp_core.models.learning.parallel import each, piece_count

# A block's rows of the dense factor stay in the processor's cache while it is multiplied.
BLOCK_COLUMNS = 1024
FEWEST_ENTRIES_PER_BLOCK_ROW = 32
ROW_COST = 12  # a row takes as long as this many entries
MOST_ENTRIES = 2**17  # of a piece, whose product is then still in the cache when it is copied
Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]  # values, columns and offsets


class SparseMatrix(Constant):
    """A constant sparse matrix on a device, cut into pieces of rows that threads share."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device, *, symmetric: bool = False):
        self.source = matrix
        self.device = device
        self._symmetric = symmetric
        self.shape: tuple[int, int] = matrix.shape
        work = matrix.indptr + ROW_COST * np.arange(len(matrix.indptr), dtype=np.int64)
        count = piece_count(int(work[-1]), device, MOST_ENTRIES)
        cuts = np.searchsorted(work, np.arange(1, count) * (work[-1] // count))
        self._pieces = [
            _Piece(matrix, slice(start, stop), device)
            for start, stop in itertools.pairwise([0, *cuts.tolist(), self.shape[0]])
        ]

    @cached_property
    def _transpose(self) -> "SparseMatrix":
        return SparseMatrix(self.source.T.tocsr(), self.device)

    def transposed(self) -> "SparseMatrix":
        """Return the transpose, which is built only once."""
        return self if self._symmetric else self._transpose

    def rows(self, positions: np.ndarray) -> "SparseMatrix":
        """Return the matrix of these rows."""
        return SparseMatrix(self.source[positions], self.device)

    def columns(self, positions: np.ndarray) -> "SparseMatrix":
        """Return the matrix of these columns."""
        return SparseMatrix(self.source[:, positions], self.device)

    def halves(self, random: np.random.Generator) -> list["SparseMatrix"]:
        """Split the entries into two random halves, and double each, as dropout would."""
        chosen = random.random(self.source.nnz) < 0.5
        halves = [self.source.copy(), self.source.copy()]
        for half, kept in zip(halves, (chosen, ~chosen), strict=True):
            half.data *= 2 * kept
            half.eliminate_zeros()
        return [SparseMatrix(half, self.device) for half in halves]

    def multiply(self, dense: Tensor) -> Tensor:
        """Return the matrix times `dense`."""
        dense = dense.detach().contiguous()
        if len(self._pieces) == 1:
            return self._pieces[0].times(dense)
        out = dense.new_empty(self.shape[0], dense.shape[1])
        each(lambda piece: out[piece.rows].copy_(piece.times(dense)), self._pieces, self.device)
        return out

    def multiply_transposed(self, dense: Tensor) -> Tensor:
        """Return the transpose times `dense`."""
        return self.transposed().multiply(dense)

    def blend(self, dense: Tensor, other: Tensor, share: float, out: Tensor) -> None:
        """Write (1 − share) · (self @ dense) + share · other to `out`."""
        each(
            lambda one: torch.lerp(one.times(dense), other[one.rows], share, out=out[one.rows]),
            self._pieces,
            self.device,
        )


class PageRank(Constant):
    """APPNP's propagation (Gasteiger et al., 2019), which is linear in what it spreads."""

    def __init__(self, step: SparseMatrix, teleport: float, hops: int):
        self.step, self.teleport, self.hops, self.shape = step, teleport, hops, step.shape

    def multiply(self, dense: Tensor) -> Tensor:
        """Spread `dense` over the graph."""
        spread = dense = dense.detach().contiguous()
        buffers = torch.empty_like(dense), torch.empty_like(dense)
        for hop in range(self.hops):
            self.step.blend(spread, dense, self.teleport, out=buffers[hop % 2])
            spread = buffers[hop % 2]
        return spread

    def multiply_transposed(self, dense: Tensor) -> Tensor:
        """Spread `dense` along the reversed edges."""
        return PageRank(self.step.transposed(), self.teleport, self.hops).multiply(dense)


class _Piece:
    """Some rows of a matrix. On a CPU it shares the matrix's memory."""

    def __init__(self, matrix: sparse.csr_array, rows: slice, device: torch.device):
        self.rows, offsets = rows, matrix.indptr[rows.start : rows.stop + 1]
        entries = slice(offsets[0], offsets[-1])
        arrays = (matrix.data[entries], matrix.indices[entries], offsets - offsets[0])
        self._blocks, arrays = _in_blocks(arrays, matrix.shape[1])
        with warnings.catch_warnings():  # a graph's arrays are read-only, and are only read here
            warnings.filterwarnings("ignore", "The given NumPy array is not writable")
            self._values, self._columns, self._offsets = (
                torch.as_tensor(array.astype(kind, copy=False), device=device)
                for array, kind in zip(arrays, (np.float32, np.int32, np.int32), strict=True)
            )

    def times(self, dense: Tensor) -> Tensor:
        sums = functional.embedding_bag(
            self._columns,
            dense,
            self._offsets,
            mode="sum",
            per_sample_weights=self._values,
            include_last_offset=True,
        )
        return sums if self._blocks == 1 else sums.view(self._blocks, -1, sums.shape[1]).sum(dim=0)


def _in_blocks(arrays: Arrays, columns: int) -> tuple[int, Arrays]:
    """A wide, well-filled matrix as its blocks of columns, stacked: twice as fast."""
    (values, indices, offsets), blocks = arrays, -(-columns // BLOCK_COLUMNS)
    rows = len(offsets) - 1
    if blocks == 1 or not rows or len(values) < FEWEST_ENTRIES_PER_BLOCK_ROW * blocks * rows:
        return 1, arrays
    places = indices // BLOCK_COLUMNS * rows + np.arange(rows).repeat(np.diff(offsets)), indices
    stacked = sparse.csr_array((values, places), shape=(blocks * rows, columns))
    return blocks, (stacked.data, stacked.indices, stacked.indptr)
