"""Correct and Smooth (Huang et al., 2021), by PyG's module, with its strengths chosen on the
validation nodes. Either step may be chosen to do nothing."""

import itertools
import warnings

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import CorrectAndSmooth
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor

from rcp_core.base.progress import Progress
from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.learner import Output, one_by_one
from rcp_core.models.learning.loop import FitResult, History, Weights

HOPS = 50
CORRECTIONS, SMOOTHINGS = (0, 0.5, 0.8, 0.95), (0, 0.2, 0.4, 0.6, 0.8, 0.9)
ALPHAS = np.arange(2, 16) / 100  # the size at one α alone is too noisy to choose by
# Both steps clip at 0. A trace of the model's own probabilities keeps the clipped classes in order.
TRACE = 1e-4


class Spreader:
    """The two steps of Correct and Smooth, for one model's probabilities and known labels."""

    def __init__(self, tensors: GraphTensors, member: BatchMember):
        ends = tensors.tensor(np.stack(tensors.adjacency.nonzero()).astype(np.int64))
        _, strengths = gcn_norm(ends, num_nodes=tensors.nodes, add_self_loops=False)
        with warnings.catch_warnings(action="ignore"):  # torch calls its CSR tensors a beta
            matrix = to_torch_csr_tensor(ends, strengths, tensors.nodes, is_coalesced=True)
        known = member.split.known
        self.given = tensors.tensor(member.labels[known]), tensors.tensor(known), matrix
        self.strengths = strengths  # given, so that PyG does not normalise again at each call
        self.start = tensors.tensor(member.start).softmax(dim=1)

    def correct(self, strength: float) -> Tensor:
        """Return the probabilities plus the known nodes' errors, spread along the edges."""
        if not strength:
            return self.start
        module = CorrectAndSmooth(HOPS, strength, 0, 0)
        return module.correct(self.start, *self.given, self.strengths)

    def smooth(self, corrected: Tensor, strength: float) -> Tensor:
        """Spread the known labels and `corrected` along the edges, and return probabilities."""
        module = CorrectAndSmooth(0, 0, HOPS if strength else 1, strength)
        mass = module.smooth(corrected, *self.given, self.strengths) + TRACE * self.start
        return mass / mass.sum(dim=1, keepdim=True)


def _mean_size(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """Return the mean size of THR sets that are calibrated and measured on the same nodes."""
    true_scores = -probabilities[np.arange(len(labels)), labels]
    cuts = [conformal_threshold(true_scores, alpha) for alpha in ALPHAS.tolist()]
    return float(np.mean([(-probabilities <= cut).sum(axis=1).mean() for cut in cuts]))


def _train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    spreader, nodes = Spreader(tensors, member), member.split.validation
    corrected = {strength: spreader.correct(strength) for strength in CORRECTIONS}
    pairs, sizes = list(itertools.product(CORRECTIONS, SMOOTHINGS)), list[float]()
    for correction, smoothing in pairs:
        progress("correcting and smoothing", len(sizes) / len(pairs))
        probabilities = spreader.smooth(corrected[correction], smoothing).cpu().numpy()
        sizes.append(_mean_size(probabilities[nodes], member.labels[nodes]))
    chosen = dict(zip(("correction", "smoothing"), pairs[np.argmin(sizes)], strict=True))
    weights = tensors.weights({name: np.array([value]) for name, value in chosen.items()})
    return weights, History.of_choices(chosen | {"validation size": min(sizes)})


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    spreader = Spreader(tensors, member)
    corrected = spreader.correct(weights["correction"].item())
    smoothed = spreader.smooth(corrected, weights["smoothing"].item())
    return Output(smoothed.clamp(min=torch.finfo().tiny).log().cpu().numpy())


CORRECT_AND_SMOOTH = one_by_one(_train, _predict)
