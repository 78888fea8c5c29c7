"""The method `auto`: several models that each suit some graphs, mixed as held-out labels advise.

The members are RCP-Plus's three networks, boosted `trees` and a `linear` model on a `table` of each
node and its surroundings, and the known labels spread along the edges. All are cross-fitted on the
same five folds, so the validation nodes are not needed apart, and train them too.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress, portion
from rcp_core.data.split import Split
from rcp_core.models import auto_members
from rcp_core.models.learning import base
from rcp_core.models.learning.auto import linear, mixing, trees
from rcp_core.models.learning.auto.table import Table, fit_projection, table_of
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import prefixed, within
from rcp_core.models.learning.learner import Learner, Output, Trained, to_host
from rcp_core.models.learning.loop import FitResult, Weights
from rcp_core.models.learning.plus import folds
from rcp_core.models.learning.plus.evidence import (
    LOWEST_LOG,
    Evidence,
    LabelSpreads,
    smoothed_shares,
)
from rcp_core.models.learning.plus.folds import FOLDS

# Each member's weight before any label speaks: the three networks, the linear model, the spread
# labels and the trees.
START = (0.4, 0.2, 0.1, 0.1, 0.05, 0.15)
MOST_MIXED = 5000  # known nodes that the weights are fitted on
STOPPING_SHARE, MOST_STOPPING = 0.1, 10_000  # known nodes that stop a lone network


def _train(plain: GraphTensors, given: BatchMember, progress: Progress) -> Trained:
    tensors = plain.with_text
    member = replace(given, split=given.split.without_validation())
    if not auto_members.has_room_to_mix(tensors.nodes, tensors.classes):
        weights, history = _train_alone(tensors, member, progress)
        return Trained(_predict(plain, member, weights), history, to_host(weights))
    epochs = member.settings.epochs
    weights, _ = folds.train(tensors, member, portion(progress, 0, 0.5), epochs)
    progress("describing each node's surroundings", 0.5)
    spreads, projection = (
        LabelSpreads(tensors, member),
        fit_projection(tensors, member.settings.seed),
    )
    table = table_of(tensors, member, projection, spreads)
    slopes, helps = linear.train(tensors, member, table, portion(progress, 0.55, 0.6))
    weights |= (
        prefixed("projection", projection) | prefixed("linear", slopes) | prefixed("help", helps)
    )
    if auto_members.has_room_for_trees(tensors.nodes, tensors.classes):
        grown = trees.train(tensors, member, table.values, portion(progress, 0.6, 0.8))
        weights |= prefixed("trees", grown)
    progress("asking each member", 0.8)
    evidence = _evidence(tensors, member, weights, table, spreads)
    stacked, history = mixing.train(tensors, member, evidence, portion(progress, 0.85, 0.95))
    progress("predicting", 0.95)
    output = Output(mixing.logits(tensors, evidence, stacked))
    return Trained(output, history, to_host(weights | prefixed("stacker", stacked)))


def _train_alone(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    """One plain network, for a graph that is too large for the members."""
    known, _ = member.shuffled_known
    stopping, rest = np.split(known, [min(int(STOPPING_SHARE * len(known)) + 1, MOST_STOPPING)])
    split = Split(np.sort(rest), np.sort(stopping), known[:0], member.split.pool)
    weights, history = base.train_on("train", tensors, replace(member, split=split), progress)
    return prefixed(auto_members.ALONE, weights), history


def _evidence(
    tensors: GraphTensors,
    member: BatchMember,
    weights: Weights,
    table: Table,
    spreads: LabelSpreads,
) -> Evidence:
    """Ask every member. Their weights are fitted, unless the stacker's are among `weights`."""
    outputs = folds.outputs(tensors, member, weights)[0]
    outputs.append(linear.log_probabilities(within("linear", weights), table.values))
    outputs.append((smoothed_shares(spreads.walks[-1]) + 0.02).log().expand(FOLDS, -1, -1))
    if grown := within("trees", weights):
        by_fold = [
            trees.log_probabilities(within(str(f), grown), table.values) for f in range(FOLDS)
        ]
        outputs.append(torch.stack(by_fold))
    answers = torch.stack(outputs).clamp_(min=LOWEST_LOG)
    outputs.clear()
    if (mix := weights.get("stacker.evidence.mix")) is None:
        mix = _best_mix(tensors, member, answers)
    return Evidence(tensors, spreads, answers, table.label_shares, mix)


def _best_mix(tensors: GraphTensors, member: BatchMember, answers: Tensor) -> Tensor:
    known, places = (one[:MOST_MIXED] for one in member.shuffled_known)
    held_out = answers[:, tensors.tensor(places % FOLDS), tensors.tensor(known)]
    start = tensors.tensor(np.array(START[: len(answers)], np.float32))
    return mixing.best_mix(held_out, tensors.tensor(member.labels[known]), start)


def _predict(plain: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    tensors = plain.with_text
    if alone := within(auto_members.ALONE, weights):
        return base.predict_from("train", tensors, member, alone)
    spreads = LabelSpreads(tensors, member)
    table = table_of(tensors, member, within("projection", weights), spreads)
    evidence = _evidence(tensors, member, weights, table, spreads)
    return Output(mixing.logits(tensors, evidence, within("stacker", weights)))


AUTO = Learner(
    lambda tensors, members, progress: [_train(tensors, one, progress) for one in members], _predict
)
