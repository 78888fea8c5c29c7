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
# With more voters than this, a node is compared only with those that lie nearest to its cluster.
EXACT_UP_TO, CLUSTERS, CANDIDATES = 8192, 256, 2048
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
    space, every_label = normalize(space), tensors.tensor(member.labels)
    votes = space.new_zeros(2, tensors.nodes, tensors.classes)

    def count(search: tuple[Tensor, Tensor]) -> None:
        nodes, candidates = search
        references = torch.split(space.index_select(0, candidates).T, VOTERS_AT_ONCE, 1)
        for rows in torch.split(nodes, ROWS_AT_ONCE):
            own, cosines = space.index_select(0, rows), space.new_empty(len(rows), len(candidates))
            for some, out in zip(references, torch.split(cosines, VOTERS_AT_ONCE, 1), strict=True):
                torch.mm(own, some, out=out)
            cosines, places = largest(cosines, min(NEAREST + 1, len(candidates)))
            nearest = candidates[places]
            labels, others = every_label[nearest], nearest != rows[:, None]
            cosines = cosines.masked_fill(~others | (others.cumsum(dim=1) > NEAREST), -torch.inf)
            none = space.new_zeros(len(rows), tensors.classes)
            votes[0, rows] = none.scatter_add(1, labels, (SHARPNESS * cosines).softmax(dim=1))
            votes[1, rows] = none.scatter_reduce(1, labels, cosines, "amax")

    each(count, _searches(space, voters), tensors.device)
    return votes


def _searches(space: Tensor, voters: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Return groups of nodes, each with the voters among which its nearest are sought."""
    everyone = torch.arange(len(space), device=space.device)
    if len(voters) <= EXACT_UP_TO:
        return [(nodes, voters) for nodes in torch.split(everyone, 2 * ROWS_AT_ONCE)]

    def clusters_of(rows: Tensor) -> Tensor:
        pieces = torch.split(rows, 4 * ROWS_AT_ONCE)
        return torch.cat(each(lambda some: (some @ centres.T).argmax(dim=1), pieces, rows.device))

    points = space[voters]
    centres = points[:CLUSTERS]
    for _ in range(2):  # of k-means; further rounds find hardly more of the nearest
        centres = normalize(torch.zeros_like(centres).index_add_(0, clusters_of(points), points))
    clusters, near = clusters_of(space), (centres @ points.T).topk(CANDIDATES, sorted=False).indices
    groups = [(everyone[clusters == one], voters[near[one]]) for one in range(CLUSTERS)]
    return [group for group in groups if len(group[0])]
