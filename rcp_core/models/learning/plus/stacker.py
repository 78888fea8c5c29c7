"""One small network, shared by all classes, that weighs the evidence for each.

It trains on every known node as its own fold sees it, with the conformal loss. Its answers for the
five folds are then averaged.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.base.randomness import stream
from rcp_core.models.learning import loop
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import glorot_layers, layers_of, log_loss
from rcp_core.models.learning.learner import Learner, Output, Trained, to_host
from rcp_core.models.learning.loop import Schedule, Step, Weights
from rcp_core.models.learning.objective import CalibrationSampler, ConformalObjective
from rcp_core.models.learning.plus.evidence import Cells, Evidence, plausible_classes
from rcp_core.models.learning.plus.folds import FOLDS
from rcp_core.models.methods import WARM_UP

WIDTH = 32
EPOCHS, PATIENCE, LEARNING_RATE = 150, 50, 0.01
PRIOR = 10  # weight decay times the number of known nodes: few labels, a cautious stacker
DECAYED = ("layer1.weight", "layer1.bias", "output")


class Stacker:
    """The stackers of members that share a seed, and therefore their evidence."""

    def __init__(self, tensors: GraphTensors, members: Sequence[BatchMember]):
        self.tensors, self.members = tensors, members
        evidence, plausible = Evidence.of_ensemble(tensors, members[0]), plausible_classes(tensors)
        self.by_fold = [evidence.of_fold(fold, plausible) for fold in range(FOLDS)]
        self.known, self.known_labels = self._with_labels(evidence.known)
        self.validation, self.validation_labels = self._with_labels(members[0].split.validation)
        self.constants = constants_of(self.known, evidence.mix, plausible, tensors.classes)

    def train(self, progress: Progress) -> list[Trained]:
        """Train the members as one batch."""
        count = len(self.known_labels)
        sampler = CalibrationSampler(self.tensors, self.members, count)
        best, histories = loop.fit(
            self._first_weights(),
            lambda live: self._step([self.members[index] for index in live], sampler),
            Schedule(EPOCHS, PATIENCE, LEARNING_RATE, PRIOR / count, DECAYED, WARM_UP),
            loop.by_epoch(progress, "conformal training"),
        )
        logits, results = _over_folds(self.by_fold, self.constants, best), []
        for index, history in enumerate(histories):
            weights = to_host(loop.member_of(best, index) | self.constants)
            results.append(Trained(Output(logits[index]), history, weights))
        return results

    def _with_labels(self, nodes: np.ndarray) -> tuple[Cells, Tensor]:
        labels = self.tensors.tensor(self.members[0].labels[nodes])
        return as_held_out(self.tensors, self.by_fold, nodes), labels

    def _step(self, members: Sequence[BatchMember], sampler: CalibrationSampler) -> Step:
        objective = ConformalObjective(self.tensors, members, sampler)
        known, validation = (
            (one, standardised(one, self.constants)) for one in (self.known, self.validation)
        )
        labels = self.known_labels.expand(len(members), -1)
        validation_labels = self.validation_labels.expand(len(members), -1)

        def step(weights: Weights) -> dict[str, Tensor]:
            answers = weigh(*known, weights)
            measures = objective.measures(log_loss(answers, labels), answers.exp(), labels)
            with torch.no_grad():
                held_out = weigh(*validation, weights)
            return measures | {"validation": objective.validation(held_out, validation_labels)}

        return step

    def _first_weights(self) -> Weights:
        """Return weights with which the stacker starts as the best mix of the three networks."""
        random = stream(self.members[0].settings.seed, "judge")  # the name fixes the draws
        first = self.tensors.weights(glorot_layers([len(self.known.features), WIDTH], random))
        mix = self.constants["evidence.mix"]
        first |= {"output": mix.new_zeros(WIDTH, 1), "mix": mix}
        return {name: torch.stack([weight] * len(self.members)) for name, weight in first.items()}


def as_held_out(tensors: GraphTensors, by_fold: Iterable[Cells], nodes: np.ndarray) -> Cells:
    """Return the node at place i as fold i mod 5 sees it."""
    places = [np.arange(fold, len(nodes), FOLDS) for fold in range(FOLDS)]
    order = tensors.tensor(np.concatenate(places).argsort())
    own = [
        [one[..., tensors.tensor(nodes[at])] for one in cells]
        for cells, at in zip(by_fold, places, strict=True)
    ]
    return Cells(
        *(torch.cat(one, dim=-1)[..., order].contiguous() for one in zip(*own, strict=True))
    )


def constants_of(known: Cells, mix: Tensor, plausible: int, classes: int) -> Weights:
    """Return what a stacker keeps beside its trained weights, to read a later graph's evidence."""
    constants = {
        "evidence.mix": mix,
        "evidence.centre": known.features.mean(dim=(1, 2), keepdim=True),
        "evidence.scale": known.features.std(dim=(1, 2), keepdim=True) + 1e-3,
    }
    if plausible < classes:  # a later graph keeps it, whatever its size
        constants["evidence.plausible"] = mix.new_full((1,), plausible)
    return constants


def standardised(cells: Cells, constants: Weights) -> Tensor:
    """Return the cells' features as (features, classes × nodes), with mean 0 and spread 1."""
    centred = cells.features - constants["evidence.centre"]
    return centred.div_(constants["evidence.scale"]).flatten(1)


def weigh(cells: Cells, features: Tensor, weights: Weights) -> Tensor:
    """(members, classes, nodes) log-probabilities: a mix of the networks, and a correction."""
    ((first, bias),) = layers_of(weights)
    hidden = (first.mT.flatten(0, 1) @ features).add_(bias.reshape(-1, 1)).relu_()
    correction = weights["output"].mT.bmm(hidden.view(len(first), WIDTH, -1))
    correction = correction.view(-1, *cells.classes.shape)
    logits = (weights["mix"] @ cells.outputs.flatten(1)).view(-1, *cells.outputs.shape[1:])
    if correction.shape == logits.shape:
        return (logits + correction).log_softmax(dim=1)
    return logits.scatter_add(1, cells.classes.expand_as(correction), correction).log_softmax(dim=1)


def _over_folds(by_fold: Iterable[Cells], constants: Weights, weights: Weights) -> np.ndarray:
    """(members, nodes, classes) the log of the folds' mean probabilities."""
    answers = [weigh(one, standardised(one, constants), weights) for one in by_fold]
    return (torch.stack(answers).logsumexp(dim=0) - math.log(FOLDS)).mT.cpu().numpy()


def _train(
    tensors: GraphTensors, members: Sequence[BatchMember], progress: Progress
) -> list[Trained]:
    """Members of one seed share their evidence, and train as one batch."""
    by_seed = defaultdict(list)
    for member in members:
        by_seed[member.settings.seed].append(member)
    results: dict[BatchMember, Trained] = {}
    for group in by_seed.values():
        results |= zip(group, Stacker(tensors, group).train(progress), strict=True)
    return [results[member] for member in members]


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    evidence = Evidence.of_ensemble(tensors, member, weights["evidence.mix"])
    plausible = int(weights.get("evidence.plausible", tensors.classes))
    by_fold = (evidence.of_fold(fold, plausible) for fold in range(FOLDS))
    return Output(_over_folds(by_fold, weights, loop.as_batch(weights))[0])


STACKER = Learner(_train, _predict)
