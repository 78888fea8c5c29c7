"""The one training loop: Adam and early stopping, for many independent models at once.

Every weight has a leading axis of members. Members share no weights and Adam works element by
element, so summing their losses trains each as if it were alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from rcp_core.errors import RcpError
from rcp_core.learning.rounding import padded

Weights = list[Tensor]
# Weights in; (members,) measures out. "loss" is minimised and "validation" picks the epoch.
Step = Callable[[Weights], dict[str, Tensor]]

# The host reads from the device only this often, to report progress and drop finished members.
EPOCHS_BETWEEN_READS = 10
# Held-out nodes often like the untouched base model best. Returning that under another method's
# name would hide what the method does, for better or worse.
SECOND_STAGE_WARM_UP = 20


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int
    learning_rate: float
    decay: float = 0.0
    decayed: int = 1  # how many of the first weights decay
    warm_up: int = 0  # no earlier epoch can be chosen


@dataclass(frozen=True, eq=False)
class History:
    measures: dict[str, np.ndarray]  # entry e is measured after e updates
    chosen_epoch: int


@dataclass(frozen=True, eq=False)
class Fitted:
    logits: np.ndarray
    history: History
    evidence: np.ndarray | None = None  # whatever else a later stage reads


class Descent:
    """The state of the members that are still training. `advance` never leaves the device.

    A member's weights lie in one row of a table, so that one operation serves them all.
    """

    def __init__(self, weights: Weights, schedule: Schedule):
        self.schedule = schedule
        self.shapes = [weight.shape[1:] for weight in weights]
        self.table = padded(torch.cat([weight.reshape(len(weight), -1) for weight in weights], 1))
        self.best = self.table.clone()
        self.means, self.squares = torch.zeros_like(self.table), torch.zeros_like(self.table)
        self.updates = self.table.new_zeros((), dtype=torch.float32)
        self.lowest = self.table.new_full((len(self.table),), torch.inf)
        self.earliest = min(schedule.warm_up, schedule.epochs)
        self.chosen = torch.full_like(self.lowest, self.earliest, dtype=torch.int64)
        self._make_views()

    def unpack(self, table: Tensor) -> Weights:
        """Views of a table, in the weights' shapes."""
        parts = table.tensor_split(list(accumulate(shape.numel() for shape in self.shapes)), dim=1)
        return [part.view(len(table), *s) for part, s in zip(parts[:-1], self.shapes, strict=True)]

    def advance(self, step: Step, epoch: int) -> dict[str, Tensor]:
        measures = step(self.weights)
        gradients = torch.autograd.grad(measures["loss"].sum(), self.weights)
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
        self.weights = [weight.detach().requires_grad_() for weight in self.unpack(self.table)]
        self.slopes = torch.zeros_like(self.table)
        self.slope_parts = self.unpack(self.slopes)

    def _remember_best(self, validation: Tensor, epoch: int) -> None:
        # A member out of patience stays finished, however long its batch goes on.
        improved = (validation < self.lowest) & (self.chosen >= epoch - self.schedule.patience)
        self.lowest = torch.where(improved, validation, self.lowest)
        self.chosen.masked_fill_(improved, epoch)
        torch.where(improved.unsqueeze(1), self.table, self.best, out=self.best)

    def _update(self, gradients: Sequence[Tensor]) -> None:
        for index, (slope, gradient) in enumerate(zip(self.slope_parts, gradients, strict=True)):
            if self.schedule.decay and index < self.schedule.decayed:
                torch.add(gradient, self.weights[index], alpha=self.schedule.decay, out=slope)
            else:
                slope.copy_(gradient)
        adam(
            [self.table],
            [self.slopes],
            [self.means],
            [self.squares],
            [],
            [self.updates],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.schedule.learning_rate,
            weight_decay=0.0,
            eps=1e-8,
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
    descent = Descent(weights, schedule)
    best = descent.best.clone()
    live = np.arange(len(weights[0]))
    step = step_for(live.tolist())
    records: list[list[np.ndarray]] = [[] for _ in live]
    histories: dict[int, History] = {}
    epoch = 0
    while len(live):
        stop = min(epoch + EPOCHS_BETWEEN_READS, schedule.epochs + 1)
        block = [descent.advance(step, number) for number in range(epoch, stop)]
        epoch = stop
        values = torch.stack([torch.stack(list(row.values())) for row in block]).cpu().numpy()
        chosen = descent.chosen.cpu().numpy()
        last = np.minimum(chosen + schedule.patience, schedule.epochs)
        for row, member in enumerate(live.tolist()):
            records[member].append(values[:, :, row])
            if last[row] < epoch:
                table = np.concatenate(records[member])[: last[row] + 1]
                histories[member] = _history(list(block[0]), table, int(chosen[row]))
                best[member] = descent.best[row]
        progress(epoch - 1, min(epoch / (last.max() + 1), 1))
        going = np.flatnonzero(last >= epoch)
        if 0 < len(going) < len(live):
            descent.keep(torch.as_tensor(going, device=weights[0].device))
            step = step_for(live[going].tolist())
        live = live[going]
    return descent.unpack(best), [histories[member] for member in sorted(histories)]


def _history(names: list[str], table: np.ndarray, chosen_epoch: int) -> History:
    broken = np.flatnonzero(~np.isfinite(table).all(axis=1))
    if len(broken):
        raise RcpError(
            f"Training diverged: the loss was not a finite number at epoch {broken[0]}. "
            "Lower the learning rate or λ."
        )
    return History(dict(zip(names, table.T, strict=True)), chosen_epoch)
