"""One small network, shared by all classes, that weighs the evidence for each.

It trains on every known node as its own fold sees it, with the conformal loss. Its answers for the
five folds are then averaged.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.learning.fit import SECOND_STAGE_WARM_UP, Fitted, Schedule, Step, Weights, fit
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import glorot_layers, log_loss
from rcp_core.learning.objective import ConformalObjective, Halves
from rcp_core.learning.plus.evidence import NETWORKS, Evidence
from rcp_core.learning.plus.folds import FOLDS
from rcp_core.progress import Progress
from rcp_core.randomness import stream

WIDTH = 32
EPOCHS, PATIENCE, LEARNING_RATE = 150, 50, 0.01
PRIOR = 10  # weight decay times the number of known nodes: few labels, a cautious judge


class Judge:
    def __init__(self, structure: Structure, members: Sequence[Member]):
        self.structure, self.members = structure, members
        evidence = Evidence(structure, members[0])
        self.first_mix = evidence.mix
        self.clues = torch.stack([evidence.of_fold(fold) for fold in range(FOLDS)])
        self.known, self.known_labels = self._as_held_out(evidence.known)
        self.validation, self.validation_labels = self._as_held_out(members[0].split.validation)
        self.centre = self.known.mean(dim=(1, 2), keepdim=True)
        self.scale = self.known.std(dim=(1, 2), keepdim=True) + 1e-3

    def train(self, progress: Progress) -> list[Fitted]:
        count = len(self.known_labels)
        halves = Halves(self.structure, self.members, count)
        schedule = Schedule(
            EPOCHS, PATIENCE, LEARNING_RATE, PRIOR / count, decayed=3, warm_up=SECOND_STAGE_WARM_UP
        )
        best, histories = fit(
            self._first_weights(),
            lambda live: self._step([self.members[index] for index in live], halves),
            schedule,
            lambda epoch, share: progress(f"conformal training, epoch {epoch}", share),
        )
        answers = [self._weigh(clues, self._standardised(clues), best) for clues in self.clues]
        logits = (torch.stack(answers).logsumexp(dim=0) - math.log(FOLDS)).mT.cpu().numpy()
        return [Fitted(*pair) for pair in zip(logits, histories, strict=True)]

    def _as_held_out(self, nodes: np.ndarray) -> tuple[Tensor, Tensor]:
        """The clues of the node at position i from fold i mod 5, and the nodes' labels."""
        folds = self.structure.tensor(np.arange(len(nodes)) % FOLDS)
        clues = self.clues[folds, :, :, self.structure.tensor(nodes)].permute(1, 2, 0)
        return clues.contiguous(), self.structure.tensor(self.members[0].labels[nodes])

    def _standardised(self, clues: Tensor) -> Tensor:
        return ((clues - self.centre) / self.scale).flatten(1)

    def _weigh(self, clues: Tensor, standardised: Tensor, weights: Weights) -> Tensor:
        """(members, classes, nodes) log-probabilities: a mix of the networks, and a correction."""
        first, bias, second, mix = weights
        hidden = (first.mT.flatten(0, 1) @ standardised).view(len(first), WIDTH, -1)
        correction = second.mT.bmm(hidden.add_(bias.unsqueeze(2)).relu_()).squeeze(1)
        logits = mix @ clues[:NETWORKS].flatten(1) + correction
        return logits.view(-1, *clues.shape[1:]).log_softmax(dim=1)

    def _step(self, members: Sequence[Member], halves: Halves) -> Step:
        objective = ConformalObjective(self.structure, members, halves)
        known, validation = ((c, self._standardised(c)) for c in (self.known, self.validation))
        labels = self.known_labels.expand(len(members), -1)
        validation_labels = self.validation_labels.expand(len(members), -1)

        def step(weights: Weights) -> dict[str, Tensor]:
            answers = self._weigh(*known, weights)
            measures = objective.measures(log_loss(answers, labels), answers.exp(), labels)
            with torch.no_grad():
                held_out = self._weigh(*validation, weights)
            return measures | {"validation": objective.validation(held_out, validation_labels)}

        return step

    def _first_weights(self) -> Weights:
        """It starts as the best mix of the three networks."""
        random = stream(self.members[0].settings.seed, "judge")
        first, bias, second, _ = glorot_layers([len(self.known), WIDTH, 1], random)
        weights = [*map(self.structure.tensor, (first, bias, 0 * second)), self.first_mix]
        return [torch.stack([weight] * len(self.members)) for weight in weights]


def train_judges(
    structure: Structure, members: Sequence[Member], progress: Progress
) -> list[Fitted]:
    """Members of one seed share their evidence, and train as one batch."""
    by_seed = defaultdict(list)
    for member in members:
        by_seed[member.settings.seed].append(member)
    results: dict[Member, Fitted] = {}
    for group in by_seed.values():
        results |= zip(group, Judge(structure, group).train(progress), strict=True)
    return [results[member] for member in members]
