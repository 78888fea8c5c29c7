"""A row of numbers on each node and its neighbours, for the trees and the linear model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from rcp_core.data.matrices import scale_rows
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import Weights
from rcp_core.models.learning.plus.evidence import LabelSpreads, smoothed_shares
from rcp_core.models.learning.sparse import SparseMatrix

MOST_AS_THEY_ARE = 48  # features; of more, most are summed up by their leading components
COMPONENTS = 32
MOST_ROWS = 20_000  # that the components are fitted on


@dataclass(frozen=True, eq=False)
class Table:
    """The rows, and what each column is made from."""

    values: Tensor  # (nodes, columns)
    reads_graph: np.ndarray  # (columns,) bool
    reads_text: np.ndarray  # (columns,) bool
    label_shares: list[Tensor]  # (nodes, classes) among a node's neighbours, by each kind of link


def fit_projection(tensors: GraphTensors, seed: int) -> Weights:
    """Choose a few numbers that stand for a node's features. It reads no label.

    Measurements stay as they are, since trees cut them best. Words and other wide blocks are
    replaced by their leading components, and the user's text has components of its own.
    """
    from sklearn.utils.extmath import randomized_svd  # slow to import, and only a fit needs it

    features = tensors.raw_features[:: tensors.nodes // MOST_ROWS + 1]
    is_text, width = tensors.is_text, features.shape[1]
    filled = np.bincount(features.indices, minlength=width) / features.shape[0]
    others = np.flatnonzero(~is_text)
    if len(others) > MOST_AS_THEY_ARE:
        is_measured = np.bincount(features.indices, features.data != 1, width)[others] > 0
        others = others[is_measured & (filled[others] > 0.5)][:MOST_AS_THEY_ARE]
    is_wide = ~is_text & ~np.isin(np.arange(width), others)
    blocks = [np.arange(width)[:, None] == others]
    for chosen in (is_wide, is_text):
        block = scale_rows(features[:, chosen], "l2")
        basis = np.zeros((width, min(COMPONENTS, *block.shape) if block.nnz else 0))
        if basis.size:
            basis[chosen] = randomized_svd(block, basis.shape[1], n_iter=3, random_state=seed)[2].T
        blocks.append(basis)
    arrays = dict(zip(("plain", "wide", "text"), blocks, strict=True))
    return tensors.weights(arrays | {"kinds": np.zeros(_count_kinds(tensors.links))})


class Surroundings(NamedTuple):
    """The columns that read no label."""

    own: Tensor  # (nodes, columns) what stands for a node's features
    is_text: np.ndarray  # (columns,) bool
    means: list[Tensor]  # of `own`: one hop away, two, and then along each further kind of link
    walks: list[SparseMatrix]  # that average along each further kind of link
    strengths: list[Tensor]  # (nodes, 1) the logarithm of each such kind's total weight

    def sources(self, tensors: GraphTensors, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Mark the columns that read the graph, and the text, in a table that starts with these."""
        reads_graph, reads_text = np.ones(width, bool), np.zeros(width, bool)
        repeated = np.tile(self.is_text, 1 + len(self.means))
        reads_text[: len(repeated)] = repeated
        reads_graph[: len(self.is_text)] = ~self.is_text & tensors.features_are_links
        return reads_graph, reads_text


def surroundings(tensors: GraphTensors, projection: Weights, walk: SparseMatrix) -> Surroundings:
    """Return each node's own numbers, and their means around it. `walk` averages its neighbours."""
    scaled = tensors.features("l2")
    raw = SparseMatrix(tensors.raw_features, tensors.device)
    blocks = [
        (raw if name == "plain" else scaled) @ projection[name]
        for name in ("plain", "wide", "text")
        if projection[name].shape[1]
    ]
    own = torch.cat([torch.empty(tensors.nodes, 0, device=tensors.device), *blocks], dim=1)
    is_text = np.arange(own.shape[1]) >= own.shape[1] - projection["text"].shape[1]
    means = [near := walk @ own, walk @ near] if blocks else []
    walks, strengths = [], []
    for kind in range(len(projection["kinds"])):
        assert tensors.links is not None
        links = tensors.links.T.tocsr() if kind else tensors.links
        walks.append(SparseMatrix(scale_rows(links, "l1"), tensors.device))
        means += [walks[-1] @ own] if blocks else []
        total = links.sum(axis=1, dtype=float).clip(max=1e30).astype("f4")
        strengths.append(tensors.tensor(total).unsqueeze(1).log1p())
    return Surroundings(own, is_text, means, walks, strengths)


def table_of(
    tensors: GraphTensors, member: BatchMember, projection: Weights, spreads: LabelSpreads
) -> Table:
    """Return each node's own numbers, their means around it, its degrees, and labels near it."""
    around = surroundings(tensors, projection, spreads.walk)
    labels = spreads.label_table(np.ones((len(member.shuffled_known[0]), 1), bool))[:, 0]
    shares = [smoothed_shares(walk @ labels) for walk in around.walks]
    counts = [spreads.degrees.log1p(), spreads.counts.sum(dim=1, keepdim=True).log1p()]
    others = [*counts, *around.strengths, *map(smoothed_shares, spreads.walks), *shares]
    values = torch.cat([around.own, *around.means, *others], dim=1)
    return Table(values, *around.sources(tensors, values.shape[1]), shares)


def _count_kinds(links: sparse.csr_array | None) -> int:
    """Weighted links are one further kind of link. Directed ones are two: outgoing and incoming."""
    return 0 if links is None else 1 + bool((links != links.T).nnz)
