"""The one training loop: Adam and early stopping, for many independent models at once.

Every weight has a leading axis of members. Members share no weights and Adam works element by
element, so summing their losses trains each as if it were alone.
"""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.errors import RcpError
from rcp_core.tasks.rounding import padded

Weights = dict[str, Tensor]
# Weights in; (members,) measures out. "loss" is minimised and "validation" picks the epoch.
Step = Callable[[Weights], dict[str, Tensor]]

# The host reads from the device only this often, to report progress and drop finished members.
EPOCHS_BETWEEN_READS = 10
SECONDS_BETWEEN_REPORTS = 0.25  # a report is also where a job gives way, or is cancelled


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int
    learning_rate: float
    decay: float = 0.0
    decayed: Collection[str] = ("layer1.weight",)  # the names of the weights that decay
    warm_up: int = 0  # no earlier epoch can be chosen


@dataclass(frozen=True, eq=False)
class History:
    measures: dict[str, np.ndarray]  # entry e is measured after e updates
    chosen_epoch: int

    @classmethod
    def of_choices(cls, chosen: dict[str, float]) -> "History":
        """For a method without epochs: one row, with the values that it chose."""
        return cls({name: np.array([value], np.float32) for name, value in chosen.items()}, 0)


class OptimizerState:
    """The state of the members that are still training. `advance` never leaves the device.

    A member's weights lie in one row of a table, so that one operation serves them all.
    """

    def __init__(self, weights: Weights, schedule: Schedule):
        self.schedule = schedule
        self.shapes = {name: weight.shape[1:] for name, weight in weights.items()}
        self.table = padded(
            torch.cat([weight.reshape(len(weight), -1) for weight in weights.values()], 1)
        )
        self.best = self.table.clone()
        self.means, self.squares = torch.zeros_like(self.table), torch.zeros_like(self.table)
        self.updates = self.table.new_zeros((), dtype=torch.float32)
        self.lowest = self.table.new_full((len(self.table),), torch.inf)
        self.earliest = min(schedule.warm_up, schedule.epochs)
        self.chosen = torch.full_like(self.lowest, self.earliest, dtype=torch.int64)
        self._make_views()

    def unpack(self, table: Tensor) -> Weights:
        """Views of a table, in the weights' shapes."""
        ends = list(accumulate(shape.numel() for shape in self.shapes.values()))
        parts = zip(self.shapes.items(), table.tensor_split(ends, dim=1)[:-1], strict=True)
        return {name: part.view(len(table), *shape) for (name, shape), part in parts}

    def advance(self, step: Step, epoch: int) -> dict[str, Tensor]:
        measures = step(self.weights)
        gradients = torch.autograd.grad(measures["loss"].sum(), list(self.weights.values()))
        with torch.no_grad():
            if epoch >= self.earliest:
                self._remember_best(measures["validation"], epoch)
            self._update(gradients)
        return {name: values.detach() for name, values in measures.items()}

    def keep(self, members: Tensor) -> None:
        self.table, self.best = self.table[members], self.best[members]
        self.means, self.squares = self.means[members], self.squares[members]
        self.lowest, self.chosen = self.lowest[members], self.chosen[members]
        self._make_views()

    def _make_views(self) -> None:
        self.weights = {
            name: weight.detach().requires_grad_()
            for name, weight in self.unpack(self.table).items()
        }
        self.slopes = torch.zeros_like(self.table)
        self.slope_parts = self.unpack(self.slopes)

    def _remember_best(self, validation: Tensor, epoch: int) -> None:
        # A member out of patience stays finished, however long its batch goes on.
        improved = (validation < self.lowest) & (self.chosen >= epoch - self.schedule.patience)
        self.lowest = torch.where(improved, validation, self.lowest)
        self.chosen.masked_fill_(improved, epoch)
        torch.where(improved.unsqueeze(1), self.table, self.best, out=self.best)

    def _update(self, gradients: Sequence[Tensor]) -> None:
        for (name, slope), gradient in zip(self.slope_parts.items(), gradients, strict=True):
            if self.schedule.decay and name in self.schedule.decayed:
                torch.add(gradient, self.weights[name], alpha=self.schedule.decay, out=slope)
            else:
                slope.copy_(gradient)
        # The operation itself: on a small model, torch.optim's way to it takes longer than it does.
        torch._fused_adam_(
            [self.table],
            [self.slopes],
            [self.means],
            [self.squares],
            [],
            [self.updates.add_(1)],
            lr=self.schedule.learning_rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=0.0,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )


def fit(
    weights: Weights,
    step_for: Callable[[Sequence[int]], Step],
    schedule: Schedule,
    progress: Callable[[int, float], None],
) -> tuple[Weights, list[History]]:
    """Each member's weights at its best epoch, and its history.

    `step_for` gives the step for the members at some positions; it is asked again whenever some
    finish. `progress` gets the epoch and an estimate of the finished share.
    """
    optimizer = OptimizerState(weights, schedule)
    best = optimizer.best.clone()
    live = np.arange(len(best))
    step = step_for(live.tolist())
    records: list[list[np.ndarray]] = [[] for _ in live]
    histories: dict[int, History] = {}
    epoch, share, reported = 0, 0.0, time.monotonic()
    while len(live):
        stop = min(epoch + EPOCHS_BETWEEN_READS, schedule.epochs + 1)
        block = []
        for number in range(epoch, stop):
            block.append(optimizer.advance(step, number))
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                progress(number, share)
                reported = time.monotonic()
        epoch = stop
        values = torch.stack([torch.stack(list(row.values())) for row in block]).cpu().numpy()
        chosen = optimizer.chosen.cpu().numpy()
        last = np.minimum(chosen + schedule.patience, schedule.epochs)
        for row, member in enumerate(live.tolist()):
            records[member].append(values[:, :, row])
            if last[row] < epoch:
                table = np.concatenate(records[member])[: last[row] + 1]
                histories[member] = _history(list(block[0]), table, int(chosen[row]))
                best[member] = optimizer.best[row]
        share, reported = min(epoch / (last.max() + 1), 1), time.monotonic()
        progress(epoch - 1, share)
        going = np.flatnonzero(last >= epoch)
        if 0 < len(going) < len(live):
            optimizer.keep(torch.as_tensor(going, device=best.device))
            step = step_for(live[going].tolist())
        live = live[going]
    return optimizer.unpack(best), [histories[member] for member in sorted(histories)]


def fit_one(
    weights: Weights,
    step: Callable[[Weights], dict[str, Tensor]],
    schedule: Schedule,
    progress: Callable[[int, float], None],
) -> tuple[Weights, History]:
    """`fit` for a single model, whose weights and measures have no axis of members."""
    best, (history,) = fit(as_batch(weights), lambda _: batch_of_one(step), schedule, progress)
    return member_of(best, 0), history


def as_batch(weights: Weights) -> Weights:
    return {name: weight.unsqueeze(0) for name, weight in weights.items()}


def member_of(weights: Weights, index: int) -> Weights:
    return {name: weight[index] for name, weight in weights.items()}


def batch_of_one(step: Callable[[Weights], dict[str, Tensor]]) -> Step:
    return lambda weights: as_batch(step({name: one.squeeze(0) for name, one in weights.items()}))


def _history(names: list[str], table: np.ndarray, chosen_epoch: int) -> History:
    broken = np.flatnonzero(~np.isfinite(table).all(axis=1))
    if len(broken):
        raise RcpError(
            f"Training diverged: the loss was not a finite number at epoch {broken[0]}. "
            "Lower the learning rate or λ."
        )
    return History(dict(zip(names, table.T, strict=True)), chosen_epoch)
