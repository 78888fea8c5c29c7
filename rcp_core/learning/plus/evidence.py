"""What speaks for each class at each node, as (features, classes, nodes).

In the fold that holds a known node out, no feature reads that node's own label directly. So it
looks to the stacker much as a new one will. Two faint paths remain: the folds stop at one shared
epoch, and three mixing weights are fitted on all known labels.
"""

import numpy as np
import torch
from torch import Tensor

from rcp_core.graphs.matrices import scale_rows
from rcp_core.learning.fit import Schedule, Weights, fit
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import log_loss, personalised_pagerank
from rcp_core.learning.plus.folds import FOLDS
from rcp_core.learning.sparse import SparseMatrix

NETWORKS = 3  # the first features are their log-probabilities
LOWEST_LOG = -15
# Labels are spread in this many groups, and a known node reads every group but its own. So it reads
# 95% of the labels, where its fold's networks had 80%. Each group lies within one fold.
LABEL_GROUPS = 20
TELEPORT, HOPS = 0.1, 15
MIXING = Schedule(epochs=60, patience=60, learning_rate=0.05)


class Evidence:
    def __init__(self, structure: Structure, member: Member, mix: Tensor | None = None):
        self.structure, (self.known, self.places) = structure, member.shuffled_known
        self.labels = member.labels[self.known]
        assert member.evidence is not None
        stored = structure.tensor(member.evidence)
        self.outputs = (
            stored[: NETWORKS * FOLDS]
            .view(NETWORKS, FOLDS, *stored.shape[1:])
            .clamp(min=LOWEST_LOG)
        )
        self.adjacency = SparseMatrix(structure.adjacency, structure.device)
        self.walk = SparseMatrix(scale_rows(structure.adjacency, "l1"), structure.device)
        degrees = structure.tensor(structure.adjacency.sum(axis=1)).unsqueeze(1)
        self.grouped = self._label_table()
        self.neighbour_counts = self._without_own(self.adjacency @ self.grouped.flatten(1))
        self.mix = self._best_mix() if mix is None else mix
        self.shared = [*stored[NETWORKS * FOLDS :], degrees.log1p(), *self._spread_labels()]

    def of_fold(self, fold: int) -> Tensor:
        outputs = self.outputs[:, fold]
        probabilities = torch.tensordot(self.mix, outputs, dims=1).softmax(dim=1)
        trained_on = self.structure.tensor(np.flatnonzero(np.arange(LABEL_GROUPS) % FOLDS != fold))
        labels = self.grouped[:, trained_on].sum(dim=1)
        residuals = (labels - probabilities) * labels.sum(dim=1, keepdim=True)
        features = [*outputs, probabilities, probabilities.amax(dim=1, keepdim=True), *self.shared]
        for values in (probabilities, residuals):
            one_hop = self.walk @ values
            features += [one_hop, self.walk @ one_hop]
        features += [(labels.sum(dim=0, keepdim=True) + 1).log(), self._compatibility(labels)]
        return torch.stack([one.expand_as(probabilities).T for one in features])

    def _best_mix(self) -> Tensor:
        """(networks,) weights for their log-probabilities. The best network varies by graph."""
        tensor = self.structure.tensor
        held_out = self.outputs[:, tensor(self.places % FOLDS), tensor(self.known)]
        held_out, labels = held_out.mT.contiguous(), tensor(self.labels[None])

        def step(weights: Weights) -> dict[str, Tensor]:
            mixed = torch.tensordot(weights["mix"], held_out, dims=1)
            loss = log_loss(mixed.log_softmax(dim=1), labels)
            return {"loss": loss, "validation": loss}

        even = held_out.new_full((1, NETWORKS), 1 / NETWORKS)
        return fit({"mix": even}, lambda _: step, MIXING, lambda *_: None)[0]["mix"][0]

    def _label_table(self) -> Tensor:
        """(nodes, groups, classes), with a 1 for each known label."""
        table = np.zeros((self.structure.nodes, LABEL_GROUPS, self.structure.classes), np.float32)
        table[self.known, self.places % LABEL_GROUPS, self.labels] = 1
        return self.structure.tensor(table)

    def _without_own(self, spread: Tensor) -> Tensor:
        others = 1 - self.grouped.sum(dim=2, keepdim=True)
        return (spread.view_as(self.grouped) * others).sum(dim=1)

    def _spread_labels(self) -> list[Tensor]:
        """The known labels at one hop, two hops and far: their mix, its log, and their amount."""
        labels, classes = self.grouped.flatten(1), self.structure.classes
        one_hop = self.walk @ labels
        far = personalised_pagerank(self.structure.propagation, labels, TELEPORT, HOPS)
        features = [self.neighbour_counts.log1p()]
        for spread in map(self._without_own, (one_hop, self.walk @ one_hop, far)):
            amount = spread.sum(dim=1, keepdim=True)
            mix = (spread + 1e-4 / classes) / (amount + 1e-4)
            features += [mix, (mix + 0.02).log(), (amount + 1e-3).log()]
        return features

    def _compatibility(self, labels: Tensor) -> Tensor:
        """How well the neighbours' labels fit those that each class usually has as neighbours.

        It still speaks where neighbours are mostly of other classes.
        """
        counts = self.adjacency @ labels
        usual = labels.T @ (counts / counts.sum(dim=1, keepdim=True).clamp(min=1)) + 1
        fit = self.neighbour_counts @ (usual / usual.sum(dim=1, keepdim=True)).log().T
        spread = self.neighbour_counts.sum(dim=1, keepdim=True).clamp(min=1).sqrt()
        return (fit / spread).log_softmax(dim=1).clamp(min=-10)
