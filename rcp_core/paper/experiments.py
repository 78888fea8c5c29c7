"""The runs behind the paper's tables and figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation.selection import PAPER_GRID
from rcp_core.evaluation.tidy import run_table
from rcp_core.execution.training import Runner, train
from rcp_core.graphs.graph import Graph
from rcp_core.methods import METHODS
from rcp_core.progress import Progress, portion
from rcp_core.settings import Settings, changed, over_seeds, with_method

TABLE_ALPHAS = (0.05, 0.1)
CURVE_ALPHAS = (*TABLE_ALPHAS, 0.15, 0.2, 0.25, 0.3)
VARIED = ("tau", "lambda_")
REPRODUCED = [name for name, method in METHODS.items() if method.reproduced]
TRAINING_SHARE = 0.9


@dataclass(frozen=True)
class Plan:
    """Every method under every score, and RCP-GNN with τ and λ moved one at a time."""

    start: Settings
    runs: int

    def methods(self) -> list[Settings]:
        return self._seeded([with_method(self.start, name) for name in REPRODUCED])

    def varying(self, field: str) -> list[Settings]:
        start = with_method(self.start, "rcp-gnn")
        return self._seeded([changed(start, {field: value}) for value in PAPER_GRID[field]])

    def _seeded(self, points: Sequence[Settings]) -> list[Settings]:
        return [run for point in points for run in over_seeds(point, self.runs)]


def measure(
    graph: Graph, plan: Plan, runner: Runner, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tidy tables of the methods, and of the sensitivity to τ and λ."""
    wanted = plan.methods() + [settings for field in VARIED for settings in plan.varying(field)]
    for _ in runner(graph, wanted, portion(progress, 0, TRAINING_SHARE)):
        pass  # they are read back one at a time, so that memory does not grow with the plan
    methods, measuring = [], portion(progress, TRAINING_SHARE, 1)
    for index, settings in enumerate(plan.methods()):
        measuring("measuring the sets", index / (len(REPRODUCED) * plan.runs))
        run = train(graph, settings)
        methods += [run_table(graph, run, Rule(score=score), CURVE_ALPHAS) for score in SCORES]
    sensitivity = [
        run_table(graph, train(graph, settings), Rule(score="rank"), TABLE_ALPHAS).assign(
            setting=field.rstrip("_"), value=getattr(settings, field)
        )
        for field in VARIED
        for settings in plan.varying(field)
    ]
    return pd.concat(methods, ignore_index=True), pd.concat(sensitivity, ignore_index=True)
