"""Graph attention temperature scaling (Hsu et al., 2022): z_i / T_i, where

    T_i = T0 + mean over heads of softplus(ω d_i + Σ_j a_ij g_j t_j),

j runs over i and its neighbours, t_j = θ · (z_j scaled to [0, 1] and sorted), d_i is how much more
confident i is than those j on average, g is a learned factor for train nodes and another for their
neighbours, and a_ij is the softmax over j of LeakyReLU(z_i · z_j / (g_i g_j)).
"""

from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn.functional import leaky_relu, softplus
from torch_geometric.utils import scatter, softmax

from rcp_core.base.randomness import stream
from rcp_core.data.matrices import with_self_loops
from rcp_core.models.learning.calibrators import PUBLISHED, Setup, learner_of
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import glorot_layers
from rcp_core.models.learning.loop import Weights

HEADS, WEIGHT_DECAY = 8, 5e-3  # its authors' choice for a GCN on Cora
LEAST_TEMPERATURE = 1e-3
LEAST_FACTOR = 1e-6  # weight decay can take g to 0, and attention divides by it
NEGATIVE_SLOPE = 0.2


def gats(tensors: GraphTensors, member: BatchMember, nodes: np.ndarray) -> Setup:
    """Set up GATS for the given nodes."""
    looped = with_self_loops(tensors.adjacency)[nodes]
    row, neighbour = (tensors.tensor(ends.astype(np.int64)) for ends in looped.nonzero())
    own, logits = tensors.tensor(nodes), tensors.tensor(member.start)
    agreement = (logits[own[row]] * logits[neighbour]).sum(dim=1)
    shifted = logits - logits.amin(dim=1, keepdim=True)
    profile = (shifted / shifted.amax(dim=1, keepdim=True).clamp(min=1e-12)).sort(dim=1).values
    confidence = logits.softmax(dim=1).amax(dim=1)
    gap = confidence[own] - scatter(confidence[neighbour], row, dim_size=len(nodes), reduce="mean")
    is_train = np.isin(np.arange(tensors.nodes), member.split.train)
    beside_train = (tensors.adjacency @ is_train > 0) & ~is_train
    roles = tensors.tensor(np.column_stack([is_train, beside_train]).astype(np.float32))

    def rescale(weights: Weights) -> Tensor:
        theta, omega = weights["theta"], weights["omega"]
        factor = 1 + roles @ (weights["g"] - 1)
        factor = factor.masked_fill(factor.abs() < LEAST_FACTOR, LEAST_FACTOR)
        theirs = factor.index_select(0, neighbour)
        closeness = agreement / (factor[own].index_select(0, row) * theirs)
        attention = softmax(leaky_relu(closeness, NEGATIVE_SLOPE), row, num_nodes=len(nodes))
        messages = (attention * theirs).unsqueeze(1) * (profile @ theta).index_select(0, neighbour)
        heads = omega * gap.unsqueeze(1) + scatter(messages, row, dim_size=len(nodes))
        temperature = weights["t0"] + softplus(heads).mean(dim=1, keepdim=True)
        return logits[own] / temperature.clamp(min=LEAST_TEMPERATURE)

    drawn = glorot_layers([tensors.classes, HEADS], stream(member.settings.seed, "gats"))
    first = {"g": np.ones(2), "omega": np.zeros(1), "t0": np.ones(1)}
    return {"theta": drawn["layer1.weight"], **first}, rescale


GATS = learner_of(gats, lambda _: replace(PUBLISHED, decay=WEIGHT_DECAY))
