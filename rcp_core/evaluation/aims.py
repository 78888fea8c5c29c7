"""How near a method came to its goal, beside the base model and the untrained control."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.trials import Trials
from rcp_core.goals import CONTROL, Goal, goal_in
from rcp_core.settings import changed


def goal_value(trials: Trials, goal: Goal, alpha: float) -> float:
    """Over the test nodes of the goal's class, in all the re-splits. NaN with none."""
    own = trials.labels[trials.resplits.pool] == goal.own
    tested = ~trials.resplits.calibrates[:, own]
    sets = trials.set_scores[trials.resplits.pool[own]] <= trials.thresholds([alpha])
    return float(goal.counted(sets)[tested].mean()) if tested.any() else np.nan


@dataclass(frozen=True, eq=False)
class Pursuit:
    """Each run is measured on its own goal, since its own validation nodes may have chosen it."""

    chosen: Evaluation
    base: Evaluation

    @classmethod
    def of(cls, chosen: Evaluation, base: Evaluation) -> "Pursuit | None":
        return cls(chosen, base) if goal_in(chosen.lead.weights) else None

    @cached_property
    def goals(self) -> list[Goal]:
        return list(filter(None, (goal_in(run.weights) for run in self.chosen.runs)))

    def control(self, weight: float) -> Evaluation:
        """The base model under the costs of the same goals."""
        costed = {"method": CONTROL, "lambda_": weight}
        runs = [
            replace(run, settings=changed(run.settings, costed), weights=goal.as_weights())
            for run, goal in zip(self.base.runs, self.goals, strict=True)
        ]
        return replace(self.base, runs=runs)

    def values(self, side: Evaluation, alpha: float) -> np.ndarray:
        """(runs,)"""
        pairs = zip(side.trials, self.goals, strict=True)
        return np.array([goal_value(trials, goal, alpha) for trials, goal in pairs])

    def trade_off(self, sides: Sequence[Evaluation], alpha: float) -> pd.DataFrame:
        """A row for each side: its λ, the goal's value, and the mean size."""
        rows = [
            (one.lead.settings.lambda_, self.values(one, alpha).mean(), one.summary(alpha)["size"])
            for one in sides
        ]
        return pd.DataFrame(rows, columns=["lambda_", "value", "size"])

    def change(self, side: Evaluation, alpha: float) -> Interval:
        return over_runs(self.values(side, alpha) - self.values(self.base, alpha))

    @cached_property
    def sides(self) -> dict[str, Evaluation]:
        """By method."""
        settings = self.chosen.lead.settings
        control = self.control(settings.lambda_)
        return {"base": self.base, CONTROL: control, settings.method: self.chosen}

    def facts(self, alpha: float) -> dict[str, Any]:
        """Plain values: the classes of each run, and each side's goal, size and coverage."""
        names = self.chosen.graph.class_names
        facts: dict[str, Any] = {
            "classes": [[names[at] for at in one.classes] for one in self.goals]
        }
        for name, side in self.sides.items():
            value, figures = float(self.values(side, alpha).mean()), side.summary(alpha)
            facts[name] = {"value": None if np.isnan(value) else value}
            facts[name] |= {metric: figures[metric] for metric in ("size", "coverage")}
        return facts
