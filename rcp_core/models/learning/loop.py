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
from rcp_core.base.progress import Progress
from rcp_core.tasks.rounding import padded

Weights = dict[str, Tensor]
# Maps weights to named (members,) measures. "loss" is minimised and "validation" picks the epoch.
Step = Callable[[Weights], dict[str, Tensor]]
EpochProgress = Callable[[int, float], None]  # takes the epoch and the finished share

# The host reads from the device only this often, to report progress and drop finished members.
EPOCHS_BETWEEN_READS = 10
SECONDS_BETWEEN_REPORTS = 0.25  # a report is also where a job gives way, or is cancelled


@dataclass(frozen=True)
class Schedule:
    """How long Adam runs, and with which learning rate and weight decay."""

    epochs: int
    patience: int
    learning_rate: float
    decay: float = 0.0
    decayed: Collection[str] = ("layer1.weight",)  # the names of the weights that decay
    warm_up: int = 0  # no earlier epoch can be chosen


@dataclass(frozen=True, eq=False)
class History:
    """One model's measures at every epoch, and the epoch whose weights were kept."""

    measures: dict[str, np.ndarray]  # entry e is measured after e updates
    chosen_epoch: int

    @classmethod
    def of_choices(cls, chosen: dict[str, float]) -> "History":
        """Return the history of a method without epochs: one row, of the values that it chose."""
        return cls({name: np.array([value], np.float32) for name, value in chosen.items()}, 0)


FitResult = tuple[Weights, History]  # the weights are those of the chosen epoch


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
        """Split a table into views that have the weights' names and shapes."""
        ends = list(accumulate(shape.numel() for shape in self.shapes.values()))
        parts = zip(self.shapes.items(), table.tensor_split(ends, dim=1)[:-1], strict=True)
        return {name: part.view(len(table), *shape) for (name, shape), part in parts}

    def advance(self, step: Step, epoch: int) -> dict[str, Tensor]:
        """Run one epoch, and return its measures from before the update."""
        measures = step(self.weights)
        gradients = torch.autograd.grad(measures["loss"].sum(), list(self.weights.values()))
        with torch.no_grad():
            if epoch >= self.earliest:
                self._remember_best(measures["validation"], epoch)
            self._update(gradients)
        return {name: values.detach() for name, values in measures.items()}

    def keep(self, members: Tensor) -> None:
        """Drop all members but those at these positions."""
        self.table, self.best = self.table[members], self.best[members]
        self.means, self.squares = self.means[members], self.squares[members]
        self.lowest, self.chosen = self.lowest[members], self.chosen[members]
        self._make_views()

    def _make_views(self) -> None:
        self.weights = {
            name: weight.detach().requires_grad_()
            for name, weight in self.unpack(self.table).items()
        }
        self.gradients = torch.zeros_like(self.table)
        self.gradient_views = self.unpack(self.gradients)

    def _remember_best(self, validation: Tensor, epoch: int) -> None:
        # A member out of patience stays finished, however long its batch goes on.
        improved = (validation < self.lowest) & (self.chosen >= epoch - self.schedule.patience)
        self.lowest = torch.where(improved, validation, self.lowest)
        self.chosen.masked_fill_(improved, epoch)
        torch.where(improved.unsqueeze(1), self.table, self.best, out=self.best)

    def _update(self, gradients: Sequence[Tensor]) -> None:
        for (name, view), gradient in zip(self.gradient_views.items(), gradients, strict=True):
            if self.schedule.decay and name in self.schedule.decayed:
                torch.add(gradient, self.weights[name], alpha=self.schedule.decay, out=view)
            else:
                view.copy_(gradient)
        # Called directly: on a small model, torch.optim's overhead costs more than the update.
        torch._fused_adam_(
            [self.table],
            [self.gradients],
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
    progress: EpochProgress,
) -> tuple[Weights, list[History]]:
    """Train a batch, and return each member's weights at its best epoch and its history.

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


def fit_one(weights: Weights, step: Step, schedule: Schedule, progress: EpochProgress) -> FitResult:
    """`fit` for a single model, whose weights and measures have no axis of members."""
    best, (history,) = fit(as_batch(weights), lambda _: batch_of_one(step), schedule, progress)
    return member_of(best, 0), history


def by_epoch(progress: Progress, activity: str) -> EpochProgress:
    """Return a callback for `fit` that reports the activity with its epoch."""
    return lambda epoch, share: progress(f"{activity}, epoch {epoch}", share)


def as_batch(weights: Weights) -> Weights:
    """Give one model's tensors a leading axis of members, of length 1."""
    return {name: weight.unsqueeze(0) for name, weight in weights.items()}


def member_of(weights: Weights, index: int) -> Weights:
    """Take one member's tensors out of a batch."""
    return {name: weight[index] for name, weight in weights.items()}


def batch_of_one(step: Step) -> Step:
    """Turn a single model's step into the step of a batch with one member."""
    return lambda weights: as_batch(step({name: one.squeeze(0) for name, one in weights.items()}))


def _history(names: list[str], table: np.ndarray, chosen_epoch: int) -> History:
    broken = np.flatnonzero(~np.isfinite(table).all(axis=1))
    if len(broken):
        raise RcpError(
            f"Training diverged: the loss was not a finite number at epoch {broken[0]}. "
            "Lower the learning rate or λ."
        )
    return History(dict(zip(names, table.T, strict=True)), chosen_epoch)
