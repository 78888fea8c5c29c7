"""What speaks for each class at each node, as (features, classes, nodes).

In the fold that holds a known node out, no feature reads that node's own label directly. So it
looks to the stacker much as a new one will. Two faint paths remain: the folds stop at one shared
epoch, and three mixing weights are fitted on all known labels.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rcp_core.data.matrices import blocks_of, scale_rows
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import log_loss
from rcp_core.models.learning.loop import Schedule, Weights, fit
from rcp_core.models.learning.plus.folds import FOLDS
from rcp_core.models.learning.sparse import PageRank, SparseMatrix

NETWORKS = 3
LOWEST_LOG = -15
# Labels are spread in this many groups, and a known node reads every group but its own. So it reads
# 95% of the labels, where its fold's networks had 80%. Each group lies within one fold.
LABEL_GROUPS = 20
TELEPORT, HOPS = 0.1, 15
MIXING = Schedule(epochs=60, patience=60, learning_rate=0.05)
# Past so many nodes × classes, only each node's most plausible classes get features.
MOST_CELLS, FEWEST_PLAUSIBLE = 2_000_000, 8


def plausible_classes(tensors: GraphTensors) -> int:
    """Return how many classes of each node get features on a graph of this size."""
    return min(max(MOST_CELLS // tensors.nodes, FEWEST_PLAUSIBLE), tensors.classes)


class Cells(NamedTuple):
    """Some nodes, each as one fold sees it."""

    features: Tensor  # (features, plausible classes, nodes)
    classes: Tensor  # (plausible classes, nodes) which they are
    outputs: Tensor  # (networks, classes, nodes) log-probabilities


def smoothed_shares(spread: Tensor) -> Tensor:
    """Turn (nodes, classes) amounts into shares. A node that nothing reaches gets equal ones."""
    return (spread + 1e-4 / spread.shape[1]) / (spread.sum(dim=1, keepdim=True) + 1e-4)


class LabelSpreads:
    """The known labels, spread along the edges. None of them returns to its own node."""

    def __init__(self, tensors: GraphTensors, member: BatchMember):
        self.tensors, (self.known, self.places) = tensors, member.shuffled_known
        self.labels = member.labels[self.known]
        self.adjacency = SparseMatrix(tensors.adjacency, tensors.device)
        self.walk = SparseMatrix(scale_rows(tensors.adjacency, "l1"), tensors.device)
        self.degrees = tensors.tensor(tensors.adjacency.sum(axis=1)).unsqueeze(1)
        # Each is (nodes, classes): the neighbours' counts; walks of one hop, two, and PageRank.
        self.counts, *self.walks = reduce(Tensor.add_, self._by_groups())

    def label_table(self, in_group: np.ndarray) -> Tensor:
        """Turn a (known, groups) mask into (nodes, groups, classes), with a 1 for each label."""
        table = np.zeros((self.tensors.nodes, in_group.shape[1], self.tensors.classes), "f4")
        table[self.known, :, self.labels] = in_group
        return self.tensors.tensor(table)

    def _by_groups(self) -> Iterator[Tensor]:
        """Yield the (4, nodes, classes) spreads of a few groups of labels at a time."""
        tensors = self.tensors
        far = PageRank(tensors.propagation, TELEPORT, HOPS)
        for groups in blocks_of(LABEL_GROUPS, tensors.nodes * tensors.classes):
            in_group = self.places[:, None] % LABEL_GROUPS == np.arange(LABEL_GROUPS)[groups]
            table = self.label_table(in_group)
            labels, not_own = table.flatten(1), 1 - table.sum(dim=2, keepdim=True)
            one_hop = self.walk @ labels
            spreads = self.adjacency @ labels, one_hop, self.walk @ one_hop, far @ labels
            yield torch.stack([(one.view_as(table) * not_own).sum(dim=1) for one in spreads])


class Evidence:
    """The stacker's features, made from cross-fitted models' outputs and the known labels.

    `outputs` are (models, folds, nodes, classes) log-probabilities, and `more` are further
    (nodes, classes) features. Without a `mix` of the models, the best one is fitted.
    """

    def __init__(
        self,
        tensors: GraphTensors,
        spreads: LabelSpreads,
        outputs: Tensor,
        more: Sequence[Tensor],
        mix: Tensor | None,
    ):
        self.tensors, self.spreads, self.outputs = tensors, spreads, outputs
        self.known, self.places = spreads.known, spreads.places
        self.mix = self._best_mix() if mix is None else mix
        self.shared = [*more, spreads.degrees.log1p(), spreads.counts.log1p()]
        for spread in spreads.walks:
            shares, amount = smoothed_shares(spread), spread.sum(dim=1, keepdim=True)
            self.shared += [shares, (shares + 0.02).log(), (amount + 1e-3).log()]

    @classmethod
    def of_ensemble(
        cls, tensors: GraphTensors, member: BatchMember, mix: Tensor | None = None
    ) -> "Evidence":
        """Read the evidence that the fold ensemble has left with this member."""
        assert member.evidence is not None
        stored = tensors.tensor(member.evidence)
        outputs = stored[: NETWORKS * FOLDS].view(NETWORKS, FOLDS, *stored.shape[1:])
        spreads, votes = LabelSpreads(tensors, member), [*stored[NETWORKS * FOLDS :]]
        return cls(tensors, spreads, outputs.clamp_(min=LOWEST_LOG), votes, mix)

    def of_fold(self, fold: int, plausible: int) -> Cells:
        """Return every node's features as this fold sees them, for its `plausible` top classes."""
        outputs, tensors = self.outputs[:, fold], self.tensors
        probabilities = torch.tensordot(self.mix, outputs, dims=1).softmax(dim=1)
        labels = self.spreads.label_table((self.places % FOLDS != fold)[:, None])[:, 0]
        residuals = (labels - probabilities) * labels.sum(dim=1, keepdim=True)
        features = [*outputs, probabilities, probabilities.amax(dim=1, keepdim=True), *self.shared]
        for values in (probabilities, residuals):
            one_hop = self.spreads.walk @ values
            features += [one_hop, self.spreads.walk @ one_hop]
        features += [(labels.sum(dim=0, keepdim=True) + 1).log(), self._compatibility(labels)]
        classes = tensors.tensor(np.arange(tensors.classes)).expand_as(probabilities)
        if plausible < tensors.classes:
            classes = probabilities.topk(plausible, dim=1).indices
        kept = [one.expand_as(probabilities).gather(1, classes).T for one in features]
        return Cells(torch.stack(kept), classes.T, outputs.mT)

    def _best_mix(self) -> Tensor:
        """Fit (networks,) weights for the log-probabilities. The best network varies by graph."""
        tensor = self.tensors.tensor
        held_out = self.outputs[:, tensor(self.places % FOLDS), tensor(self.known)]
        held_out, labels = held_out.mT.contiguous(), tensor(self.spreads.labels[None])

        def step(weights: Weights) -> dict[str, Tensor]:
            mixed = torch.tensordot(weights["mix"], held_out, dims=1)
            loss = log_loss(mixed.log_softmax(dim=1), labels)
            return {"loss": loss, "validation": loss}

        even = held_out.new_full((1, NETWORKS), 1 / NETWORKS)
        return fit({"mix": even}, lambda _: step, MIXING, lambda *_: None)[0]["mix"][0]

    def _compatibility(self, labels: Tensor) -> Tensor:
        """How well the neighbours' labels fit those that each class usually has as neighbours.

        It still speaks where neighbours are mostly of other classes.
        """
        counts, nearby = self.spreads.adjacency @ labels, self.spreads.counts
        usual = labels.T @ (counts / counts.sum(dim=1, keepdim=True).clamp(min=1)) + 1
        fit = nearby @ (usual / usual.sum(dim=1, keepdim=True)).log().T
        spread = nearby.sum(dim=1, keepdim=True).clamp(min=1).sqrt()
        return (fit / spread).log_softmax(dim=1).clamp(min=-10)
