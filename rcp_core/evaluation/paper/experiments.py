"""The runs behind the paper's tables and figures."""

import pandas as pd

from rcp_core.base.progress import Progress, portion
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.graph import Graph
from rcp_core.evaluation.experiment import COLUMNS, Experiment, run_table
from rcp_core.evaluation.selection import PAPER_GRID
from rcp_core.models.methods import METHODS
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings, changed, with_method
from rcp_core.training.runs import Runner

TABLE_ALPHAS = (0.05, 0.1)
CURVE_ALPHAS = (*TABLE_ALPHAS, 0.15, 0.2, 0.25, 0.3)
VARIED = ("tau", "lambda_")
REPRODUCED = [name for name, method in METHODS.items() if method.reproduced]
METHODS_SHARE = 0.8  # of the time


def measure(
    graph: Graph, start: Settings, runs: int, runner: Runner, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tidy tables of every method under every score, and of RCP-GNN with τ and λ moved alone."""

    def by_score(run: Run) -> pd.DataFrame:
        return pd.concat(run_table(graph, run, Rule(score=one), CURVE_ALPHAS) for one in SCORES)

    def by_rank(run: Run) -> pd.DataFrame:
        return run_table(graph, run, Rule(score="rank"), TABLE_ALPHAS)

    every = Experiment(graph, tuple(with_method(start, name) for name in REPRODUCED), runs)
    methods = every.perform(by_score, runner, portion(progress, 0, METHODS_SHARE))
    ours = with_method(start, "rcp-gnn")
    moves = pd.DataFrame(
        {"point": changed(ours, {field: value}), "setting": field.rstrip("_"), "value": value}
        for field in VARIED
        for value in PAPER_GRID[field]
    )
    moved = Experiment(graph, tuple(moves["point"]), runs)
    sensitivity = moved.perform(by_rank, runner, portion(progress, METHODS_SHARE, 1))
    return methods[COLUMNS], moves.merge(sensitivity)
