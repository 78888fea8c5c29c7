"""From runs to the tables that the command line and the app show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from rcp_core.caveats import caveat
from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.errors import RcpError
from rcp_core.evaluation.curves import Curves, curves
from rcp_core.evaluation.resplits import draw_resplits
from rcp_core.evaluation.trials import Trials
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import labels_needed
from rcp_core.own_model import is_trained_on
from rcp_core.prediction import Prediction
from rcp_core.result import Run
from rcp_core.scoring import score_matrix

ALPHAS = tuple(step / 100 for step in range(1, 51))
METRICS = ("coverage", "size", "empty_share")
BAND = (0.05, 0.95)


def trials_of(graph: Graph, run: Run, rule: Rule, pool: np.ndarray | None = None) -> Trials:
    """Over re-splits of the run's pool, or of other labelled nodes."""
    seed = run.settings.seed
    return Trials(
        score_matrix(run.probabilities, rule.score, seed=seed, graph=graph),
        graph.labels,
        draw_resplits(run.split.pool if pool is None else pool, seed),
        always_kept=rule.always_kept(run.probabilities),
        class_conditional=rule.by_class,
        calibrated=rule.calibrated,
    )


def accuracy(graph: Graph, run: Run) -> float:
    """Of the top class, on the pool."""
    return float((run.logits.argmax(axis=1) == graph.labels)[run.split.pool].mean())


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The runs of one method under one rule, measured over their re-splits."""

    graph: Graph
    runs: Sequence[Run]
    rule: Rule

    @cached_property
    def trials(self) -> list[Trials]:
        return [trials_of(self.graph, run, self.rule) for run in self.runs]

    @property
    def lead(self) -> Run:
        """The run of the chosen seed, for views that show a single model."""
        return self.runs[0]

    @property
    def lead_trials(self) -> Trials:
        return self.trials[0]

    @cached_property
    def example(self) -> Prediction:
        """One of the trials that were measured, node by node."""
        return self._calibrated_on(self.lead_trials.resplits.calibrates[0])

    @cached_property
    def exported(self) -> Prediction:
        """The sets that files get. Where nothing was trained, every held-out label calibrates."""
        if is_trained_on(self.graph):
            return self.example
        return self._calibrated_on(np.ones(len(self.lead.split.pool), bool))

    def _calibrated_on(self, calibrates: np.ndarray) -> Prediction:
        run, parts = self.lead, self.lead.split.parts(self.graph.num_nodes, calibrates)
        return Prediction(self.graph, run.probabilities, self.lead_trials.scores, parts, self.rule)

    @cached_property
    def accuracies(self) -> list[float]:
        return [accuracy(self.graph, run) for run in self.runs]

    @cached_property
    def _on_grid(self) -> list[Curves]:
        return [curves(trials, ALPHAS) for trials in self.trials]

    def samples(self, alpha: float) -> dict[str, np.ndarray]:
        """Each metric as (runs, re-splits)."""
        if alpha in ALPHAS:
            each, column = self._on_grid, ALPHAS.index(alpha)
        else:
            each, column = [curves(trials, [alpha]) for trials in self.trials], 0
        return {name: np.stack([getattr(run, name)[:, column] for run in each]) for name in METRICS}

    def _size_by_seed(self, alpha: float) -> pd.Series:
        seeds = [run.settings.seed for run in self.runs]
        return pd.Series(self.samples(alpha)["size"].mean(axis=1), index=seeds)

    def summary(self, alpha: float) -> dict[str, float]:
        each = {"accuracy": np.array(self.accuracies), **self.samples(alpha)}
        return {name: float(values.mean()) for name, values in each.items()}

    def size_difference(self, other: "Evaluation", alpha: float) -> Interval:
        """Mean size less the other's, paired by seed."""
        return over_runs((self._size_by_seed(alpha) - other._size_by_seed(alpha)).dropna())

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A row for each α: every metric's mean, and the band that holds 90% of re-splits."""
        table: dict[str, np.ndarray] = {"alpha": np.array(ALPHAS)}
        for name in METRICS:
            values = np.concatenate([getattr(run, name) for run in self._on_grid])
            table[name] = values.mean(axis=0)
            table[f"{name}_low"], table[f"{name}_high"] = np.quantile(values, BAND, axis=0)
        return pd.DataFrame(table)

    def size_shares(self, alpha: float) -> np.ndarray:
        """(classes + 1,) the share of test nodes with each size of set, from 0 up."""
        counts = np.zeros(self.graph.num_classes + 1)
        for trials in self.trials:
            sizes = trials.sizes(alpha)
            is_test = ~trials.resplits.calibrates
            for size in range(sizes.max() + 1):
                counts[size] += np.count_nonzero((sizes == size) & is_test)
        return np.asarray(counts / counts.sum())

    def caveat(self, alpha: float) -> str | None:
        """What must be said beside these figures, if anything."""
        return caveat(self.example, alpha, partial(labels_needed, self.graph))


def evaluate(
    graph: Graph,
    runs: Run | Sequence[Run],
    alpha: float = ALPHA.default,
    *,
    score: str = Rule.score,
    never_empty: bool = False,
    class_conditional: bool = False,
) -> dict[str, float]:
    """Accuracy, coverage, size and empty_share, averaged over the runs and their re-splits."""
    listed = [runs] if isinstance(runs, Run) else runs
    if {run.logits.shape for run in listed} != {(graph.num_nodes, graph.num_classes)}:
        raise RcpError("Give one or more runs that were trained on this graph.")
    rule = Rule(score=score, never_empty=never_empty, class_conditional=class_conditional)
    return Evaluation(graph, listed, rule).summary(alpha)
