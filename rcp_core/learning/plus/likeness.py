"""Features in a few dimensions, and the labels of the known nodes that lie nearest in them."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.sparse import SparseMatrix
from rcp_core.randomness import stream

DIMENSIONS = 256
POWER_STEPS = 3
NEAREST = 10
SHARPNESS = 10  # how fast a vote fades with falling cosine
MOST_VOTERS = 20_000
ROWS_AT_ONCE = 1024


def compressed_features(structure: Structure, features: sparse.csr_array) -> tuple[Tensor, Tensor]:
    """Each node's leading components, and those of its two-hop surroundings; mean length 1."""
    matrix, width = SparseMatrix(features, structure.device), min(DIMENSIONS, *features.shape)
    noise = stream(0, "compression").standard_normal((features.shape[1], width), dtype=np.float32)
    basis = structure.tensor(noise)
    for _ in range(POWER_STEPS):
        basis = torch.linalg.qr(matrix.transposed() @ (matrix @ basis)).Q
    own = matrix @ basis
    own -= own.mean(dim=0)
    around = structure.propagation @ (structure.propagation @ own)
    own, around = (rows / rows.norm(dim=1).mean().clamp(min=1e-6) for rows in (own, around))
    return own, around


def similar_labels(structure: Structure, member: Member, space: Tensor) -> Tensor:
    """(2, nodes, classes): each class's share of the nearest known nodes, and its best cosine.

    A known node never counts as its own neighbour.
    """
    random = stream(member.settings.seed, "voters")
    voters = structure.tensor(random.permutation(member.split.known)[:MOST_VOTERS])
    labels = structure.tensor(member.labels)[voters]
    space, everyone = normalize(space), torch.arange(structure.nodes, device=structure.device)
    references = space[voters].T.contiguous()
    votes = space.new_zeros(2, structure.nodes, structure.classes)
    for start in range(0, structure.nodes, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        cosines, nearest = (space[rows] @ references).topk(min(NEAREST + 1, len(voters)), dim=1)
        others = voters[nearest] != everyone[rows, None]
        counted = others & (others.cumsum(dim=1) <= NEAREST)
        cosines = cosines.masked_fill(~counted, -torch.inf)
        votes[0, rows].scatter_add_(1, labels[nearest], (SHARPNESS * cosines).softmax(dim=1))
        votes[1, rows].scatter_reduce_(1, labels[nearest], cosines, "amax")
    return votes
