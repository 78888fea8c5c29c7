"""From runs to the tables that the command line and the app show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.caveats import caveat
from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.errors import RcpError
from rcp_core.evaluation.curves import Curves, curves
from rcp_core.evaluation.resplits import Resplits, draw_resplits
from rcp_core.evaluation.trials import Trials
from rcp_core.graphs.dealing import split_caveat
from rcp_core.graphs.encoding import Encoder
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import UNLABELLED, Part
from rcp_core.own_model import dealer, is_trained_on, needs_training, trained_nodes
from rcp_core.prediction import Prediction
from rcp_core.result import Run, training_mark
from rcp_core.scoring import seeded_scores
from rcp_core.settings import with_method
from rcp_core.shift import Shift, shift_of

ALPHAS = tuple(step / 100 for step in range(1, 51))
METRICS = ("coverage", "size", "empty_share")
BAND = (0.05, 0.95)


def resplits_of(graph: Graph, run: Run) -> Resplits:
    """The user's own calibration and test nodes, or else random halvings of the pool."""
    pool = run.split.pool
    if graph.given_parts is not None or graph.times is not None:
        tested = dealer(graph, run.settings).deal()[pool] == Part.TEST
        if tested.any():
            return Resplits(pool, ~tested[None])
    return draw_resplits(pool, run.settings.seed)


def trials_of(graph: Graph, run: Run, rule: Rule, pool: np.ndarray | None = None) -> Trials:
    """Over re-splits of the run's pool, or of other labelled nodes."""
    seed = run.settings.seed
    return Trials(
        seeded_scores(run.scored, rule.score, seed, graph),
        graph.labels,
        resplits_of(graph, run) if pool is None else draw_resplits(pool, seed),
        always_kept=rule.always_kept(run.probabilities),
        class_conditional=rule.by_class,
        calibrated=rule.calibrated,
    )


def accuracy(graph: Graph, run: Run) -> float:
    """Of the top class, on the nodes that some re-split tests."""
    resplits = resplits_of(graph, run)
    nodes = resplits.pool if resplits.count > 1 else resplits.pool[~resplits.calibrates[0]]
    return float((run.logits.argmax(axis=1) == graph.labels)[nodes].mean())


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
        """The sets that files get.

        A user's own model is exported for use: its sets are safe, as a predictor's are, and every
        held-out label calibrates them. A trained run is exported as it was measured.
        """
        return self.example if is_trained_on(self.graph) else replace(self._on_all, safe=True)

    @cached_property
    def shift(self) -> Shift | None:
        """The test of the unlabelled nodes against the held-out ones, if there are any."""
        if UNLABELLED not in self.graph.labels:
            return None
        return shift_of(self._on_all, self.lead.settings.seed, self.encoder)

    def alarm(self, quote: Callable[[str], str] = str) -> str | None:
        """What must be said if the unlabelled nodes are unlike those that were measured."""
        if not (self.shift and self.shift.is_alarming):
            return None
        return (
            f"{self.shift.finding(quote)} The figures hold for labelled nodes only, and no "
            "guarantee applies to the others' sets. For one, label a random sample of them, and "
            "calibrate a predictor on those new labels."
        )

    @property
    def is_promised(self) -> bool:
        """Whether neither the user's own split nor an alarm speaks against the guarantee."""
        return not (self.split_caveat or self.alarm())

    @property
    def encoder(self) -> Encoder | None:
        """What made the model's features. A user's own model has none that we know."""
        base = with_method(self.lead.settings, "base")
        return self.graph.encoder if needs_training(self.graph, base) else None

    @cached_property
    def _on_all(self) -> Prediction:
        """Calibrated on every held-out label, unless the user's own split fixes the test nodes."""
        if self.split_caveat:
            return self.example
        return self._calibrated_on(np.ones(len(self.lead.split.pool), bool))

    def _calibrated_on(self, calibrates: np.ndarray) -> Prediction:
        run, parts = self.lead, self.lead.split.parts(self.graph.labels, calibrates)
        dealt = np.count_nonzero((parts <= Part.TEST) & ~trained_nodes(self.graph))
        scores, share = self.lead_trials.scores, float(calibrates.sum() / dealt)
        return Prediction(
            self.graph, run.probabilities, scores, parts, self.rule, calibrating_share=share
        )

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
        is_random = self.graph.given_parts is None and self.graph.times is None
        needed = dealer(self.graph, self.lead.settings).labels_needed if is_random else None
        said = [self.rule.calibrated and self.split_caveat, caveat(self.example, alpha, needed)]
        return " ".join(one for one in said if one) or None

    @property
    def split_caveat(self) -> str | None:
        return split_caveat(self.graph, tested=self.lead_trials.resplits.count == 1)


def evaluate(
    graph: Graph,
    runs: Run | Sequence[Run],
    alpha: float = ALPHA.default,
    *,
    score: str = Rule.score,
    never_empty: bool = False,
    class_conditional: bool = False,
) -> dict[str, float]:
    """Measure the sets of some runs.

    Args:
        graph: The graph that they were trained on.
        runs: What `train` returned, for one seed or several.
        alpha: The share of nodes whose set may miss the true class.
        score: The score's name.
        never_empty: Always keep the top class.
        class_conditional: One threshold for each class.

    Returns:
        `accuracy`, `coverage`, `size` and `empty_share`, averaged over runs and re-splits.

    Example:
        >>> from rcp_core import load_graph, train
        >>> graph = load_graph("synthetic", size=400)
        >>> round(evaluate(graph, train(graph), alpha=0.2)["coverage"], 1)
        0.8
    """
    listed = [runs] if isinstance(runs, Run) else runs
    if not listed or not all(_is_run_of(graph, run) for run in listed):
        raise RcpError(
            "Give one or more runs that were trained on this graph, with these labelled nodes."
        )
    rule = Rule(score=score, never_empty=never_empty, class_conditional=class_conditional)
    return Evaluation(graph, listed, rule).summary(alpha)


def _is_run_of(graph: Graph, run: Run) -> bool:
    if run.logits.shape != (graph.num_nodes, graph.num_classes):
        return False
    if run.trained_on:
        return run.trained_on == training_mark(graph, run.split)
    return bool((graph.labels[run.split.pool] >= 0).all())  # a Run that a program put together
