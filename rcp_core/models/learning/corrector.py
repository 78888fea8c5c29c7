"""The second stage: a GCN over the frozen base model's probabilities, trained for small sets.

Many correctors train as one tensor program. Activations are (members, channels, nodes).
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.base.randomness import stream
from rcp_core.models.learning import loop
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import dropout, generator, glorot_layers, layers_of, log_loss
from rcp_core.models.learning.learner import Learner, Output, Trained, to_host
from rcp_core.models.learning.loop import Schedule, Step, Weights
from rcp_core.models.learning.objective import CalibrationSampler, ConformalObjective, training_of
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings


class Correctors:
    """The correcting networks of a batch, each over its own base model's output."""

    def __init__(self, tensors: GraphTensors, members: Sequence[BatchMember]):
        self.tensors, self.members = tensors, members
        self.residual = members[0].settings.corrector == "residual"
        self.base = tensors.stack(members, lambda m: m.start.T).contiguous().log_softmax(dim=1)
        self.inputs = self._inputs(self.base.exp())  # fixed, so they are propagated once

    def logits(self, weights: Weights, random: torch.Generator | None = None) -> Tensor:
        """Return (members, classes, nodes) logits. With `random`, each layer has input dropout."""
        (first, *later), inputs = layers_of(weights), self.inputs
        if random is not None:
            inputs = self._inputs(dropout(self.base.exp(), random))
        state = torch.cat([first.weight, first.bias.unsqueeze(1)], dim=1).mT.bmm(inputs)
        for weight, bias in later:
            state = dropout(state.relu_(), random)
            state = self._propagate(weight.mT.bmm(state)) + bias.unsqueeze(2)
        return self.base + state if self.residual else state

    def step(self, sampler: CalibrationSampler) -> Step:
        """Build the training step, which maps the weights to each member's losses."""
        tensors, members = self.tensors, self.members
        objective = ConformalObjective(tensors, members, sampler)
        sizes = [len(part) for part in _parts(members[0])]
        nodes = tensors.stack(members, lambda m: np.concatenate(_parts(m)))
        columns = nodes.unsqueeze(1).expand(-1, tensors.classes, -1)
        labels = tensors.stack(members, lambda m: m.labels).gather(1, nodes)
        train_labels, correction_labels, validation_labels = labels.split_with_sizes(sizes, dim=1)
        shared, random = members[0].settings, None
        if training_of(shared).dropout:
            random = generator(shared.seed, "corrector dropout", tensors.device)

        def read(logits: Tensor) -> Sequence[Tensor]:
            return logits.gather(2, columns).log_softmax(dim=1).split_with_sizes(sizes, dim=2)

        def step(weights: Weights) -> dict[str, Tensor]:
            train, correction, validation = read(self.logits(weights, random))
            if random is not None:
                with torch.no_grad():
                    *_, validation = read(self.logits(weights))
            cross_entropy = log_loss(train, train_labels)
            measures = objective.measures(cross_entropy, correction.exp(), correction_labels)
            return measures | {"validation": objective.validation(validation, validation_labels)}

        return step

    def _inputs(self, probabilities: Tensor) -> Tensor:
        """Propagate the probabilities, and add a row of ones that carries the first bias."""
        ones = torch.ones_like(probabilities[:, :1])
        return torch.cat([self._propagate(probabilities), ones], dim=1)

    def _propagate(self, state: Tensor) -> Tensor:
        """One sparse product serves every member, with their channels side by side."""
        return (self.tensors.propagation @ state.flatten(0, 1).T).T.view(state.shape)


def _parts(member: BatchMember) -> tuple[np.ndarray, ...]:
    return member.split.train, member.split.correction, member.split.validation


def first_weights(tensors: GraphTensors, members: Sequence[BatchMember]) -> Weights:
    """Draw each member's starting weights from its seed, and stack them."""

    def draw(settings: Settings) -> dict[str, np.ndarray]:
        hidden = [settings.corrector_width] * (settings.corrector_layers - 1)
        sizes = [tensors.classes, *hidden, tensors.classes]
        arrays = glorot_layers(sizes, stream(settings.seed, "corrector weights"))
        if settings.corrector == "residual":
            # So that training starts from the base model itself.
            arrays[f"layer{settings.corrector_layers}.weight"][:] = 0
        return arrays

    drawn = [draw(member.settings) for member in members]
    return tensors.weights({name: np.stack([one[name] for one in drawn]) for name in drawn[0]})


def steps_of(
    tensors: GraphTensors, members: Sequence[BatchMember]
) -> Callable[[Sequence[int]], Step]:
    """Return a function that builds the training step for the members at some positions."""
    sampler = CalibrationSampler(tensors, members, len(members[0].split.correction))
    return lambda live: Correctors(tensors, [members[at] for at in live]).step(sampler)


def train_correctors(
    tensors: GraphTensors, members: Sequence[BatchMember], progress: Progress
) -> list[Trained]:
    """Train one batch, whose members may differ in τ, λ, κ, seed and base model."""
    shared = members[0].settings
    first, training = first_weights(tensors, members), training_of(shared)
    schedule = Schedule(
        shared.corrector_epochs,
        shared.patience if training.stops_early else shared.corrector_epochs,
        shared.corrector_learning_rate,
        training.weight_decay,
        decayed=first.keys(),
        warm_up=METHODS[shared.method].warm_up(shared),
    )
    report = loop.by_epoch(progress, "conformal training")
    best, histories = loop.fit(first, steps_of(tensors, members), schedule, report)
    logits = Correctors(tensors, members).logits(best).mT.cpu().numpy()
    return [
        Trained(Output(logits[index]), history, to_host(loop.member_of(best, index)))
        for index, history in enumerate(histories)
    ]


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    return Output(Correctors(tensors, [member]).logits(loop.as_batch(weights))[0].T.cpu().numpy())


CORRECTOR = Learner(train_correctors, _predict)
