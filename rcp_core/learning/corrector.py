"""The second stage: a GCN over the frozen base model's probabilities, trained for small sets.

Many correctors train as one tensor program. Activations are (members, channels, nodes).
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.learning.fit import SECOND_STAGE_WARM_UP, Fitted, Schedule, Step, Weights, fit
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import glorot_layers, log_loss
from rcp_core.learning.objective import ConformalObjective, Halves
from rcp_core.progress import Progress
from rcp_core.randomness import stream
from rcp_core.settings import Settings


class Correctors:
    def __init__(self, structure: Structure, members: Sequence[Member]):
        self.structure, self.members = structure, members
        self.residual = members[0].settings.corrector == "residual"
        self.base = structure.stack(members, lambda m: m.start.T).contiguous().log_softmax(dim=1)
        # The input is fixed, so it is propagated once. A row of ones carries the first bias.
        ones = torch.ones_like(self.base[:, :1])
        self.inputs = torch.cat([self._propagate(self.base.exp()), ones], dim=1)

    def logits(self, weights: Weights) -> Tensor:
        """(members, classes, nodes)."""
        state = torch.cat([weights[0], weights[1].unsqueeze(1)], dim=1).mT.bmm(self.inputs)
        for weight, bias in zip(weights[2::2], weights[3::2], strict=True):
            state = self._propagate(weight.mT.bmm(state.relu_())) + bias.unsqueeze(2)
        return self.base + state if self.residual else state

    def step(self, halves: Halves) -> Step:
        structure, members = self.structure, self.members
        objective = ConformalObjective(structure, members, halves)
        sizes = [len(part) for part in _parts(members[0])]
        nodes = structure.stack(members, lambda m: np.concatenate(_parts(m)))
        columns = nodes.unsqueeze(1).expand(-1, structure.classes, -1)
        labels = structure.stack(members, lambda m: m.labels).gather(1, nodes)
        train_labels, correction_labels, validation_labels = labels.split_with_sizes(sizes, dim=1)

        def step(weights: Weights) -> dict[str, Tensor]:
            read = self.logits(weights).gather(2, columns).log_softmax(dim=1)
            train, correction, validation = read.split_with_sizes(sizes, dim=2)
            cross_entropy = log_loss(train, train_labels)
            measures = objective.measures(cross_entropy, correction.exp(), correction_labels)
            return measures | {"validation": objective.validation(validation, validation_labels)}

        return step

    def _propagate(self, state: Tensor) -> Tensor:
        """One sparse product serves every member, with their channels side by side."""
        return (self.structure.propagation @ state.flatten(0, 1).T).T.view(state.shape)


def _parts(member: Member) -> tuple[np.ndarray, ...]:
    return member.split.train, member.split.correction, member.split.validation


def first_weights(structure: Structure, members: Sequence[Member]) -> Weights:
    def draw(settings: Settings) -> list[np.ndarray]:
        hidden = [settings.corrector_width] * (settings.corrector_layers - 1)
        sizes = [structure.classes, *hidden, structure.classes]
        arrays = glorot_layers(sizes, stream(settings.seed, "corrector weights"))
        if settings.corrector == "residual":
            arrays[-2][:] = 0  # so that training starts from the base model itself
        return arrays

    layers = zip(*(draw(member.settings) for member in members), strict=True)
    return [structure.tensor(np.stack(layer)) for layer in layers]


def train_correctors(
    structure: Structure, members: Sequence[Member], progress: Progress
) -> list[Fitted]:
    """Members may differ in τ, λ, κ, seed and base model."""
    shared = members[0].settings
    halves = Halves(structure, members, len(members[0].split.correction))
    best, histories = fit(
        first_weights(structure, members),
        lambda live: Correctors(structure, [members[index] for index in live]).step(halves),
        Schedule(
            shared.corrector_epochs,
            shared.patience,
            shared.corrector_learning_rate,
            warm_up=SECOND_STAGE_WARM_UP,
        ),
        lambda epoch, share: progress(f"conformal training, epoch {epoch}", share),
    )
    logits = Correctors(structure, members).logits(best).mT.cpu().numpy()
    return [Fitted(*pair) for pair in zip(logits, histories, strict=True)]
