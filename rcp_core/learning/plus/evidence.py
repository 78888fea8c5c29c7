"""What speaks for each class at each node, as (clues, classes, nodes).

No clue about a node depends on that node's own label, in the fold that holds it out. So a known
node looks to the judge just as a new one will.
"""

import numpy as np
import torch
from torch import Tensor

from rcp_core.graphs.matrices import scale_rows
from rcp_core.learning.fit import Schedule, Weights, fit
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import log_loss, personalised_pagerank
from rcp_core.learning.plus.folds import FOLDS, shuffled_known
from rcp_core.learning.sparse import SparseMatrix

NETWORKS = 3  # the first clues are their log-probabilities
LOWEST_LOG = -15
# Labels are spread in this many groups, and a known node reads every group but its own. So it reads
# 95% of the labels, where its fold's networks had 80%. Each group lies within one fold.
LABEL_GROUPS = 20
TELEPORT, HOPS = 0.1, 15
MIXING = Schedule(epochs=60, patience=60, learning_rate=0.05)


class Evidence:
    def __init__(self, structure: Structure, member: Member):
        self.structure, self.known = structure, shuffled_known(member)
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
        self.mix = self._best_mix()
        self.shared = [*stored[NETWORKS * FOLDS :], degrees.log1p(), *self._spread_labels()]

    def of_fold(self, fold: int) -> Tensor:
        outputs = self.outputs[:, fold]
        probabilities = torch.tensordot(self.mix, outputs, dims=1).softmax(dim=1)
        trained_on = [group for group in range(LABEL_GROUPS) if group % FOLDS != fold]
        labels = self.grouped[:, trained_on].sum(dim=1)
        residuals = (labels - probabilities) * labels.sum(dim=1, keepdim=True)
        clues = [*outputs, probabilities, probabilities.amax(dim=1, keepdim=True), *self.shared]
        for values in (probabilities, residuals):
            one_hop = self.walk @ values
            clues += [one_hop, self.walk @ one_hop]
        clues += [(labels.sum(dim=0, keepdim=True) + 1).log(), self._company(labels)]
        return torch.stack([clue.expand_as(probabilities).T for clue in clues])

    def _best_mix(self) -> Tensor:
        """(networks,) weights for their log-probabilities. The best network varies by graph."""
        tensor = self.structure.tensor
        held_out = self.outputs[:, tensor(np.arange(len(self.known)) % FOLDS), tensor(self.known)]
        held_out, labels = held_out.mT.contiguous(), tensor(self.labels[None])

        def step(weights: Weights) -> dict[str, Tensor]:
            mixed = torch.tensordot(weights[0], held_out, dims=1)
            loss = log_loss(mixed.log_softmax(dim=1), labels)
            return {"loss": loss, "validation": loss}

        even = held_out.new_full((1, NETWORKS), 1 / NETWORKS)
        return fit([even], lambda _: step, MIXING, lambda *_: None)[0][0][0]

    def _label_table(self) -> Tensor:
        """(nodes, groups, classes), with a 1 for each known label."""
        table = np.zeros((self.structure.nodes, LABEL_GROUPS, self.structure.classes), np.float32)
        table[self.known, np.arange(len(self.known)) % LABEL_GROUPS, self.labels] = 1
        return self.structure.tensor(table)

    def _without_own(self, spread: Tensor) -> Tensor:
        others = 1 - self.grouped.sum(dim=2, keepdim=True)
        return (spread.view_as(self.grouped) * others).sum(dim=1)

    def _spread_labels(self) -> list[Tensor]:
        """The known labels at one hop, two hops and far: their mix, its log, and their amount."""
        labels, classes = self.grouped.flatten(1), self.structure.classes
        one_hop = self.walk @ labels
        far = personalised_pagerank(self.structure.propagation, labels, TELEPORT, HOPS)
        clues = [self.neighbour_counts.log1p()]
        for spread in map(self._without_own, (one_hop, self.walk @ one_hop, far)):
            amount = spread.sum(dim=1, keepdim=True)
            mix = (spread + 1e-4 / classes) / (amount + 1e-4)
            clues += [mix, (mix + 0.02).log(), (amount + 1e-3).log()]
        return clues

    def _company(self, labels: Tensor) -> Tensor:
        """How well the neighbours' labels fit the company that each class keeps.

        It still speaks where neighbours are mostly of other classes.
        """
        counts = self.adjacency @ labels
        company = labels.T @ (counts / counts.sum(dim=1, keepdim=True).clamp(min=1)) + 1
        fit = self.neighbour_counts @ (company / company.sum(dim=1, keepdim=True)).log().T
        spread = self.neighbour_counts.sum(dim=1, keepdim=True).clamp(min=1).sqrt()
        return (fit / spread).log_softmax(dim=1).clamp(min=-10)
