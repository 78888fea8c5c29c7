"""A row of numbers on each node and its neighbours, for the trees and the linear model."""

from dataclasses import dataclass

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


def table_of(
    tensors: GraphTensors, member: BatchMember, projection: Weights, spreads: LabelSpreads
) -> Table:
    """Return each node's own numbers, their means around it, its degrees, and labels near it."""
    scaled = tensors.features("l2")
    raw = SparseMatrix(tensors.raw_features, tensors.device)
    blocks = [
        (raw if name == "plain" else scaled) @ projection[name]
        for name in ("plain", "wide", "text")
        if projection[name].shape[1]
    ]
    own = torch.cat([spreads.degrees[:, :0], *blocks], dim=1)
    is_text = np.arange(own.shape[1]) >= own.shape[1] - projection["text"].shape[1]
    means = [near := spreads.walk @ own, spreads.walk @ near] if blocks else []
    shares, others = [], [spreads.degrees.log1p(), spreads.counts.sum(dim=1, keepdim=True).log1p()]
    labels = spreads.label_table(np.ones((len(member.shuffled_known[0]), 1), bool))[:, 0]
    for kind in range(len(projection["kinds"])):
        assert tensors.links is not None
        links = tensors.links.T.tocsr() if kind else tensors.links
        walk = SparseMatrix(scale_rows(links, "l1"), tensors.device)
        means += [walk @ own] if blocks else []
        shares.append(smoothed_shares(walk @ labels))
        others.append(
            tensors.tensor(links.sum(axis=1, dtype=float).clip(max=1e30).astype("f4"))
            .unsqueeze(1)
            .log1p()
        )
    others += [*map(smoothed_shares, spreads.walks), *shares]
    values = torch.cat([own, *means, *others], dim=1)
    reads_text = np.zeros(values.shape[1], bool)
    reads_text[: own.shape[1] * (1 + len(means))] = np.tile(is_text, 1 + len(means))
    reads_graph = np.ones(values.shape[1], bool)
    reads_graph[: own.shape[1]] = ~is_text & tensors.features_are_links
    return Table(values, reads_graph, reads_text, shares)


def _count_kinds(links: sparse.csr_array | None) -> int:
    """Weighted links are one further kind of link. Directed ones are two: outgoing and incoming."""
    return 0 if links is None else 1 + bool((links != links.T).nnz)
