"""How near a method came to its goal, beside the base model and the untrained control."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import Interval
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.pairing import paired_interval
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.models.goals import CONTROL, Goal, goal_in
from rcp_core.models.model import Model
from rcp_core.models.settings import changed


def goal_value(scored: ResplitScores, goal: Goal, alpha: float) -> float:
    """Average what the goal counts over its class's test nodes in all re-splits. NaN with none."""
    own = scored.labels[scored.resplits.pool] == goal.own
    tested = ~scored.resplits.calibrates[:, own]
    sets = np.array([one[own] for one in scored.sets(alpha)])
    return float(goal.counted(sets)[tested].mean()) if tested.any() else np.nan


@dataclass(frozen=True, eq=False)
class GoalEvaluation:
    """A method that has a goal, measured beside its base model.

    Each run is measured on its own goal, since its own validation nodes may have chosen it.
    """

    chosen: Evaluation
    base: Evaluation

    @classmethod
    def of(cls, chosen: Evaluation, base: Evaluation) -> "GoalEvaluation | None":
        """Pair the two evaluations, or return None if the chosen method has no goal."""
        return cls(chosen, base) if goal_in(chosen.first_run.model.weights) else None

    @cached_property
    def goals(self) -> list[Goal]:
        """The goal of each run."""
        return list(filter(None, (goal_in(run.model.weights) for run in self.chosen.runs)))

    def control(self, weight: float) -> Evaluation:
        """Return the base model under the costs of the same goals, with `weight` as λ."""
        runs = []
        for run, goal in zip(self.base.runs, self.goals, strict=True):
            settings = changed(run.settings, {"method": CONTROL, "lambda_": weight})
            model = Model(settings, run.model.nodes, goal.as_weights(), run.model)
            runs.append(replace(run, model=model))
        return replace(self.base, runs=runs)

    def values(self, side: Evaluation, alpha: float) -> np.ndarray:
        """Return the goal's value in each of the side's runs, as (runs,)."""
        pairs = zip(side.scored, self.goals, strict=True)
        return np.array([goal_value(scored, goal, alpha) for scored, goal in pairs])

    def class_coverage(self, side: Evaluation, alpha: float) -> float:
        """Return the coverage of the class that the goal takes out of sets, and so pays for it."""
        paying = (Goal(goal.classes[-1], goal.classes[-1]) for goal in self.goals)
        pairs = zip(side.scored, paying, strict=True)
        return float(np.mean([goal_value(scored, goal, alpha) for scored, goal in pairs]))

    def trade_off(self, sides: Sequence[Evaluation], alpha: float) -> pd.DataFrame:
        """A row for each side: its λ, the goal's value, and the mean size."""
        rows = []
        for side in sides:
            value, size = self.values(side, alpha).mean(), side.summary(alpha)["size"]
            rows.append((side.first_run.settings.lambda_, value, size))
        return pd.DataFrame(rows, columns=["lambda_", "value", "size"])

    def change(self, side: Evaluation, alpha: float) -> Interval:
        """Return the side's goal value less the base model's, paired by seed."""
        ours, theirs = (one.by_seed(self.values(one, alpha)) for one in (side, self.base))
        return paired_interval(ours, theirs, "value")

    @cached_property
    def sides(self) -> dict[str, Evaluation]:
        """The evaluations of the base model, the control and the chosen method, by method."""
        settings = self.chosen.first_run.settings
        control = self.control(settings.lambda_)
        return {"base": self.base, CONTROL: control, settings.method: self.chosen}

    def facts(self, alpha: float) -> dict[str, Any]:
        """Return plain values: each run's classes, and each side's goal, size and coverage."""
        names = self.chosen.graph.class_names
        classes = [[names[at] for at in one.classes] for one in self.goals]
        facts: dict[str, Any] = {"classes": classes}
        for name, side in self.sides.items():
            value, figures = float(self.values(side, alpha).mean()), side.summary(alpha)
            own = {"value": value, "class_coverage": self.class_coverage(side, alpha)}
            facts[name] = {key: None if np.isnan(one) else one for key, one in own.items()}
            facts[name] |= {metric: figures[metric] for metric in ("size", "coverage")}
        return facts
