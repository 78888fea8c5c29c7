"""The method `auto` for a number, in three steps.

1. Cross-fitted `members` predict each node from a table of its features and their means around it.
2. A ridge regression mixes them, and adds the values and the members' errors at `nearby` nodes.
3. A third model predicts how large the remaining error is, which then scales the interval.

A known node is always seen as the fold that held it out sees it, so its error is a fair one.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress, portion
from rcp_core.conformal.estimates import Estimates
from rcp_core.data.matrices import scale_rows
from rcp_core.models.learning.auto.linear import saved_share
from rcp_core.models.learning.auto.table import Table, fit_projection, surroundings
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import prefixed, within
from rcp_core.models.learning.loop import FitResult, History, Weights
from rcp_core.models.learning.regression.auto import linear, members
from rcp_core.models.learning.regression.auto.nearby import Nearby
from rcp_core.models.learning.regression.scaling import TargetScale, in_own_units
from rcp_core.models.learning.sparse import SparseMatrix

LEAST_ERROR = 1e-3  # in scaled units, so that no interval shrinks to a point


class _Evidence:
    """One graph's table, and the known values with their nodes."""

    def __init__(self, plain: GraphTensors, member: BatchMember, projection: Weights):
        tensors = plain.with_text
        walk = SparseMatrix(scale_rows(tensors.adjacency, "l1"), tensors.device)
        around = surroundings(tensors, projection, walk)
        degrees = tensors.tensor(tensors.adjacency.sum(axis=1)).unsqueeze(1).log1p()
        values = torch.cat([around.own, *around.means, degrees, *around.strengths], dim=1)
        self.table = Table(values, *around.sources(tensors, values.shape[1]), [])
        self.own = torch.cat([around.own, degrees], dim=1)
        known, self.places = member.shuffled_known
        self.known, self.values = tensors.tensor(known), tensors.tensor(member.labels[known])
        self.nearby = Nearby(walk, around.walks, self.known, self.places)

    def to_mix(self, answers: Tensor) -> Tensor:
        """Return the members' (nodes, members) answers, followed by what nearby nodes say."""
        mean = answers.mean(dim=1, keepdim=True)
        residuals = self.values - mean[self.known, 0]
        errors, values = self.nearby.means(torch.stack([residuals, self.values], dim=1))
        return torch.cat([answers, errors, values - mean * self.nearby.trust], dim=1)

    def to_judge(self, answers: Tensor, prediction: Tensor) -> Tensor:
        """Return the columns that may tell how large a node's error is."""
        errors = (self.values - prediction[self.known]).abs()
        typical = errors.mean() + LEAST_ERROR if len(errors) else 1
        (nearby,) = self.nearby.means((errors / typical - 1).unsqueeze(1))
        dissent = (answers - prediction.unsqueeze(1)).abs().mean(dim=1)
        own = torch.cat([self.own, prediction.unsqueeze(1)], dim=1)
        return torch.cat(
            [own, own.abs(), nearby, self.nearby.trust, dissent.sqrt()[:, None]], dim=1
        )


def _train(tensors: GraphTensors, given: BatchMember, progress: Progress) -> FitResult:
    member = replace(given, split=given.split.without_validation())
    progress("describing each node's surroundings", 0)
    projection = fit_projection(tensors.with_text, member.settings.seed)
    evidence = _Evidence(tensors, member, projection)
    known, values, table = evidence.known, evidence.values, evidence.table
    fitted = members.train(tensors, member, table.values, portion(progress, 0.1, 0.9))

    progress("mixing", 0.9)
    answers = members.answers(fitted, table.values, known, evidence.places)
    columns = evidence.to_mix(answers)
    mix, held_out = linear.ridge(columns[known], values, toward=answers[known].mean(dim=1))
    prediction = answers.mean(dim=1) + linear.apply(mix, columns)
    errors = (values - prediction[known]).abs() + LEAST_ERROR
    size = linear.log_linear(evidence.to_judge(answers, prediction)[known], errors)

    parts = {"projection": projection, "members": fitted, "mix": mix, "size": size}
    parts["help"] = _helps(evidence)
    weights = {name: one for part in parts for name, one in prefixed(part, parts[part]).items()}
    return weights, History.of_choices({"held_out_error": float(held_out.abs().mean())})


def _helps(evidence: _Evidence) -> Weights:
    """By source, the share of a ridge regression's squared error that it saves, and its error."""
    table, known = evidence.table, evidence.known
    rows, values = table.values[known], evidence.values
    (near,) = evidence.nearby.means(values.unsqueeze(1))

    def losses(kept: np.ndarray, *more: Tensor) -> Tensor:
        columns = torch.cat([rows[:, torch.as_tensor(kept)], *more], dim=1)
        return linear.ridge(columns, values)[1].square()

    whole = losses(np.ones(rows.shape[1], bool), near[known])
    helps = {"graph": saved_share(whole, losses(~table.reads_graph))}
    if table.reads_text.any():
        helps["text"] = saved_share(whole, losses(~table.reads_text, near[known]))
    return helps


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> np.ndarray:
    member = replace(member, split=member.split.without_validation())
    evidence = _Evidence(tensors, member, within("projection", weights))
    fitted, table = within("members", weights), evidence.table.values
    answers = members.answers(fitted, table, evidence.known, evidence.places)
    mixed = linear.apply(within("mix", weights), evidence.to_mix(answers))
    prediction = answers.mean(dim=1) + mixed
    size = linear.apply(within("size", weights), evidence.to_judge(answers, prediction)).exp()
    return torch.stack([prediction, size.clamp(min=LEAST_ERROR)]).cpu().numpy()


def _as_errors(outputs: np.ndarray, scale: TargetScale) -> Estimates:
    middle, size = outputs.astype(float)
    low, prediction, high = scale.undo(np.array([middle - size, middle, middle + size]))
    return Estimates.of_errors(prediction, prediction - low, high - prediction)


AUTO = in_own_units(_train, _predict, _as_errors)
