"""Means of the known nodes' numbers around each node. None of them returns to its own node."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.models.learning.plus.evidence import LABEL_GROUPS
from rcp_core.models.learning.sparse import SparseMatrix

HOPS = 3
DOUBT = 0.1  # a mean over a small share of a node's surroundings is pulled towards 0


class Nearby:
    """Averages along one to three hops, and along each further kind of link.

    A longer walk can come back to where it began. So the known nodes are spread in groups, and each
    of them reads every group but its own.
    """

    def __init__(
        self, walk: SparseMatrix, others: Sequence[SparseMatrix], known: Tensor, places: np.ndarray
    ):
        self.walk, self.others, self.known = walk, others, known
        self.groups = torch.as_tensor(places % LABEL_GROUPS, device=known.device)
        self.reached = self._sums(torch.ones(len(known), device=known.device))
        self.trust = self.reached / (self.reached + DOUBT)  # (nodes, walks), from 0 to 1

    def means(self, numbers: Tensor) -> list[Tensor]:
        """Return a (nodes, walks) table for each column of the known nodes' numbers."""
        return [self._sums(column) / (self.reached + DOUBT) for column in numbers.T]

    def _sums(self, numbers: Tensor) -> Tensor:
        by_group = numbers.new_zeros(self.walk.shape[0], LABEL_GROUPS)
        by_group[self.known, self.groups] = numbers
        alone = by_group.sum(dim=1, keepdim=True)
        sums = [(walk @ alone)[:, 0] for walk in (self.walk, *self.others)]  # no self-loops
        by_group = self.walk @ by_group
        for _ in range(HOPS - 1):
            by_group = self.walk @ by_group
            others = by_group.index_put((self.known, self.groups), by_group.new_zeros(()))
            sums.append(others.sum(dim=1))
        return torch.stack(sums, dim=1)
