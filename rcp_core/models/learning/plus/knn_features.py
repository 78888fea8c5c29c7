"""Features in a few dimensions, and the labels of the known nodes that lie nearest in them."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rcp_core.base.randomness import stream
from rcp_core.models.learning.constant import Constant
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import Weights
from rcp_core.models.learning.parallel import each

DIMENSIONS = 256
POWER_STEPS = 3
NEAREST = 10
SHARPNESS = 10  # how fast a vote fades with falling cosine
MOST_VOTERS = 20_000
ROWS_AT_ONCE, VOTERS_AT_ONCE = 512, 1024  # so that a product's factors stay in the cache
GROUP = 16


def fit_compression(tensors: GraphTensors, features: Constant) -> Weights:
    """Fit a projection on the features' leading components, centred and of mean length 1."""
    rows, columns = features.shape
    shape = columns, min(DIMENSIONS, rows, columns)
    basis = tensors.tensor(stream(0, "compression").standard_normal(shape, dtype=np.float32))
    for _ in range(POWER_STEPS):
        basis = torch.linalg.qr(features.multiply_transposed(features @ basis)).Q
    centre = (features @ basis).mean(dim=0)
    weights = {"basis": basis, "centre": centre, "lengths": basis.new_ones(2)}
    lengths = [rows.norm(dim=1).mean() for rows in compressed(tensors, features, weights)]
    return weights | {"lengths": torch.stack(lengths).clamp(min=1e-6)}


def compressed(
    tensors: GraphTensors, features: Constant, weights: Weights
) -> tuple[Tensor, Tensor]:
    """Each node's components, and those of its two-hop surroundings."""
    own = (features @ weights["basis"]).sub_(weights["centre"])
    around = tensors.propagation @ (tensors.propagation @ own)
    return own.div_(weights["lengths"][0]), around.div_(weights["lengths"][1])


def largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return each row's `topk` in half the time, by searching only the groups with top maxima."""
    groups = values.shape[1] // GROUP
    columns = torch.arange(values.shape[1], device=values.device)
    maxima = values[:, : groups * GROUP].view(len(values), GROUP, groups).amax(dim=1)
    best = maxima.topk(min(count, groups), dim=1).indices
    members = (best.unsqueeze(2) + groups * columns[:GROUP]).flatten(1)
    candidates = torch.cat([members, columns[groups * GROUP :].expand(len(values), -1)], dim=1)
    kept, places = values.gather(1, candidates).topk(count, dim=1)
    return kept, candidates.gather(1, places)


def similar_labels(tensors: GraphTensors, member: BatchMember, space: Tensor) -> Tensor:
    """(2, nodes, classes): each class's share of the nearest known nodes, and its best cosine.

    A known node never counts as its own neighbour.
    """
    random = stream(member.settings.seed, "voters")
    voters = tensors.tensor(random.permutation(member.split.known)[:MOST_VOTERS])
    labels = tensors.tensor(member.labels)[voters]
    space, everyone = normalize(space), torch.arange(tensors.nodes, device=tensors.device)
    references = [space[some].T.contiguous() for some in torch.split(voters, VOTERS_AT_ONCE)]
    votes = space.new_zeros(2, tensors.nodes, tensors.classes)

    def count(start: int) -> None:
        rows = slice(start, start + ROWS_AT_ONCE)
        cosines = space.new_empty(len(everyone[rows]), len(voters))
        for some, out in zip(references, torch.split(cosines, VOTERS_AT_ONCE, 1), strict=True):
            torch.mm(space[rows], some, out=out)
        cosines, nearest = largest(cosines, min(NEAREST + 1, len(voters)))
        others = voters[nearest] != everyone[rows, None]
        counted = others & (others.cumsum(dim=1) <= NEAREST)
        cosines = cosines.masked_fill(~counted, -torch.inf)
        votes[0, rows].scatter_add_(1, labels[nearest], (SHARPNESS * cosines).softmax(dim=1))
        votes[1, rows].scatter_reduce_(1, labels[nearest], cosines, "amax")

    each(count, range(0, tensors.nodes, ROWS_AT_ONCE), tensors.device)
    return votes
