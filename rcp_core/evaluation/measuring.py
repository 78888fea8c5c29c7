"""From runs to the tables that the command line and the app show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.options import named, off_default
from rcp_core.conformal.intervals import Interval
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA, ALPHAS
from rcp_core.data.encoding import Encoder
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED, Part
from rcp_core.data.splitter import Splitter, split_caveat
from rcp_core.evaluation.curves import Curves, curves
from rcp_core.evaluation.measured_sets import PLAIN_SETS, MeasuredSets, SetMaker
from rcp_core.evaluation.pairing import paired_interval
from rcp_core.evaluation.resplit_intervals import ResplitIntervals
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import Resplits, draw_resplits
from rcp_core.io.reading import as_graph
from rcp_core.models.run import Run, training_mark
from rcp_core.predict.caveats import caveat
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.interval_prediction import IntervalPrediction
from rcp_core.predict.prediction import Prediction, of_classes
from rcp_core.predict.scoring import check_score, seeded_scores
from rcp_core.predict.shift import Shift, shift_of
from rcp_core.tasks import REGRESSION, Task, task_of

METRICS = ("coverage", "size", "empty_share")
BAND = (0.05, 0.95)


def _resplits_of(graph: Graph, run: Run) -> Resplits:
    """The user's own calibration and test nodes, or else random halvings of the pool."""
    pool = run.split.pool
    if graph.given_parts is not None or graph.times is not None:
        tested = Splitter(graph, run.settings).split()[pool] == Part.TEST
        if tested.any():
            return Resplits(pool, ~tested[None])
    return draw_resplits(pool, run.settings.seed)


def score_resplits(
    graph: Graph,
    run: Run,
    rule: Rule,
    sets: MeasuredSets = PLAIN_SETS,
    *,
    pool: np.ndarray | None = None,
    scores: np.ndarray | None = None,
) -> ResplitScores:
    """A run's sets, ready to be measured over the re-splits of its pool.

    `pool` names other labelled nodes to re-split. `scores` take the place of the rule's own.
    """
    resplits = _resplits_of(graph, run) if pool is None else draw_resplits(pool, run.settings.seed)
    return _scored(plain_prediction(graph, run, rule, scores), resplits, sets)


def plain_prediction(
    graph: Graph, run: Run, rule: Rule, scores: np.ndarray | None = None
) -> Conformalized:
    """Return a run's plain regions, with its whole pool as the calibration nodes."""
    shared = graph, run.outputs, run.model.nodes.parts, rule
    if run.model.task is REGRESSION:
        return IntervalPrediction(*shared)
    if scores is None:
        scores = seeded_scores(run.weighted_probabilities, rule.score, run.settings.seed, graph)
    return Prediction(*shared, scores)


def _scored(plain: Conformalized, resplits: Resplits, sets: MeasuredSets) -> ResplitScores:
    graph, rule, maker = plain.graph, plain.rule, None if sets.is_plain else SetMaker(plain, sets)
    if isinstance(plain, IntervalPrediction):
        estimates, values = plain.estimates, graph.targets
        scores = estimates.scores(values)[:, None]
        return ResplitIntervals(
            scores, graph.labels, resplits, maker=maker, estimates=estimates, values=values
        )
    return ResplitScores(
        of_classes(plain).scores,
        graph.labels,
        resplits,
        always_kept=rule.always_kept(plain.outputs),
        class_conditional=rule.by_class,
        calibrated=rule.calibrated,
        maker=maker,
    )


def accuracy(graph: Graph, run: Run) -> float:
    """The task's accuracy, among the nodes that some re-split tests."""
    resplits = _resplits_of(graph, run)
    nodes = resplits.pool if resplits.count > 1 else resplits.pool[~resplits.calibrates[0]]
    return task_of(graph).accuracy(run.logits[nodes], graph.targets[nodes])


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The runs of one method under one rule, measured over their re-splits."""

    graph: Graph
    runs: Sequence[Run]
    rule: Rule
    sets: MeasuredSets = PLAIN_SETS

    @property
    def task(self) -> Task:
        """The kind of target."""
        return task_of(self.graph)

    @cached_property
    def plain(self) -> list[Conformalized]:
        """Each run's `plain_prediction`."""
        return [plain_prediction(self.graph, run, self.rule) for run in self.runs]

    @cached_property
    def scored(self) -> list[ResplitScores]:
        """Each run's scores, with its re-splits."""
        each = zip(self.plain, self.runs, strict=True)
        return [_scored(plain, _resplits_of(self.graph, run), self.sets) for plain, run in each]

    @property
    def first_run(self) -> Run:
        """The run of the chosen seed, for views that show a single model."""
        return self.runs[0]

    @property
    def first_scored(self) -> ResplitScores:
        """The first run's scores, with its re-splits."""
        return self.scored[0]

    @cached_property
    def first_regions(self) -> Conformalized:
        """The first run's plain regions on its first re-split, node by node."""
        return self._calibrated_on(self.first_scored.resplits.calibrates[0])

    @property
    def first_split(self) -> Prediction:
        """The `first_regions`, for a view that shows sets."""
        return of_classes(self.first_regions)

    @property
    def first_intervals(self) -> IntervalPrediction:
        """The `first_regions`, for a view that shows intervals."""
        assert isinstance(self.first_regions, IntervalPrediction)
        return self.first_regions

    @cached_property
    def exported(self) -> Conformalized:
        """The prediction that is written to files.

        A user's own model is exported for use: its sets are safe, as a predictor's are, and every
        held-out label calibrates them. A trained run is exported as it was measured.
        """
        return (
            self.first_regions if self.graph.is_for_training else replace(self._on_all, safe=True)
        )

    @cached_property
    def shift(self) -> Shift | None:
        """The test of the unlabelled nodes against the held-out ones, if there are any."""
        if UNLABELLED not in self.graph.labels:
            return None
        return shift_of(self._on_all, self.first_run.settings.seed, self.encoder)

    def alarm(self, quote: Callable[[str], str] = str) -> str | None:
        """What must be said if the unlabelled nodes are unlike those that were measured."""
        if not (self.shift and self.shift.is_alarming):
            return None
        return (
            f"{self.shift.finding(quote)} The figures hold for labelled nodes only, and no "
            f"guarantee applies to the others' {self.task.words.region}s. For one, label a random "
            "sample of them, and calibrate a predictor on those new labels."
        )

    @property
    def is_promised(self) -> bool:
        """Whether neither the user's own split nor an alarm speaks against the guarantee."""
        return not (self.split_caveat or self.alarm())

    @property
    def encoder(self) -> Encoder | None:
        """The encoder that made the model's features, or None for a user's own model."""
        return self.graph.encoder if self.graph.own_output is None else None

    @cached_property
    def _on_all(self) -> Conformalized:
        """The sets calibrated on every held-out label, unless the user's split fixes test nodes."""
        if self.split_caveat:
            return self.first_regions
        return self._calibrated_on(np.ones(len(self.first_run.split.pool), bool))

    def _calibrated_on(self, calibrates: np.ndarray) -> Conformalized:
        parts = self.first_run.split.parts(self.graph.labels, calibrates)
        assigned = np.count_nonzero((parts <= Part.TEST) & ~self.graph.in_own_model)
        return replace(self.plain[0], parts=parts, calibrating_share=calibrates.sum() / assigned)

    @cached_property
    def accuracies(self) -> list[float]:
        """The accuracy of each run."""
        return [accuracy(self.graph, run) for run in self.runs]

    @cached_property
    def _on_grid(self) -> list[Curves]:
        return [curves(scored, ALPHAS) for scored in self.scored]

    def samples(self, alpha: float) -> dict[str, np.ndarray]:
        """Return each metric's values at this α, as (runs, re-splits)."""
        if alpha in ALPHAS and self.sets.is_plain:
            each, column = self._on_grid, ALPHAS.index(alpha)
        else:
            each, column = [curves(scored, [alpha]) for scored in self.scored], 0
        return {name: np.stack([getattr(run, name)[:, column] for run in each]) for name in METRICS}

    def summary(self, alpha: float) -> dict[str, float]:
        """Return the accuracy and each metric, as means over all runs and re-splits."""
        each = {"accuracy": np.array(self.accuracies), **self.samples(alpha)}
        return {name: float(values.mean()) for name, values in each.items()}

    def size_difference(self, other: "Evaluation", alpha: float) -> Interval:
        """Return the mean set size less the other's, paired by seed."""
        ours = self.by_seed(self.samples(alpha)["size"].mean(axis=1))
        theirs = other.by_seed(other.samples(alpha)["size"].mean(axis=1))
        return paired_interval(ours, theirs, "value")

    def by_seed(self, values: np.ndarray) -> pd.DataFrame:
        """Put one value for each run into a tidy table, with the columns `seed` and `value`."""
        return pd.DataFrame({"seed": [run.settings.seed for run in self.runs], "value": values})

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A row for each α: every metric's mean, and the band that holds 90% of re-splits."""
        table: dict[str, np.ndarray] = {"alpha": np.array(ALPHAS)}
        for name in METRICS:
            values = np.concatenate([getattr(run, name) for run in self._on_grid])
            table[name] = values.mean(axis=0)
            with np.errstate(invalid="ignore"):  # infinite widths have no band
                table[f"{name}_low"], table[f"{name}_high"] = np.quantile(values, BAND, axis=0)
        return pd.DataFrame(table)

    def size_shares(self, alpha: float) -> np.ndarray:
        """Return the share of test nodes with each size of set from 0 up, as (classes + 1,)."""
        counts = np.zeros(self.graph.num_classes + 1)
        for scored in self.scored:
            sizes = scored.sizes(alpha)
            is_test = ~scored.resplits.calibrates
            for size in range(sizes.max() + 1):
                counts[size] += np.count_nonzero((sizes == size) & is_test)
        return np.asarray(counts / counts.sum())

    def caveat(self, alpha: float) -> str | None:
        """What must be said beside these figures, if anything."""
        is_random = self.graph.given_parts is None and self.graph.times is None
        needed = Splitter(self.graph, self.first_run.settings).labels_needed if is_random else None
        said = [
            self.rule.calibrated and self.split_caveat,
            caveat(self.first_regions, alpha, needed),
        ]
        return " ".join(one for one in said if one) or None

    @property
    def split_caveat(self) -> str | None:
        """What the user's own split means for the guarantee, or None for a random split."""
        return split_caveat(self.graph, tested=self.first_scored.resplits.count == 1)


def evaluate(
    graph: Any,
    runs: Run | Sequence[Run],
    alpha: float = ALPHA.default,
    *,
    score: str = Rule.score,
    never_empty: bool = False,
    class_conditional: bool = False,
    **sets: Any,
) -> dict[str, float]:
    """Measure the sets of some runs.

    Args:
        graph: The graph that they were trained on.
        runs: What `train` returned, for one seed or several.
        alpha: The share of nodes whose set may miss the true class.
        score: The score's name.
        never_empty: Always keep the top class.
        class_conditional: One threshold for each class.
        **sets: To measure what a predictor gives: `safe=True`, and its `group_by`, `pac`,
            `confidence` or `reweight`.

    Returns:
        `accuracy`, `coverage`, `size` and `empty_share`, averaged over runs and re-splits. For a
        number, they are `mean_absolute_error`, `coverage` and `interval_width`.

    Example:
        >>> from rcp_core import load_graph, train
        >>> graph = load_graph("synthetic", size=400)
        >>> round(evaluate(graph, train(graph), alpha=0.2)["coverage"], 1)
        0.8
    """
    graph = as_graph(graph)
    listed = runs if isinstance(runs, Sequence) else [runs]
    if not listed or not all(isinstance(run, Run) and _is_run_of(graph, run) for run in listed):
        raise RcpError(
            "Give one or more runs that were trained on this graph, with these labelled nodes."
        )
    rule = Rule(score=score, never_empty=never_empty, class_conditional=class_conditional)
    check_choices(graph, rule, measured := MeasuredSets(**sets))
    return task_of(graph).public(Evaluation(graph, listed, rule, measured).summary(alpha))


def check_choices(graph: Graph, rule: Rule, sets: MeasuredSets = PLAIN_SETS) -> None:
    """Refuse a rule or adjustments that the task, or a graph of this size, cannot take."""
    score = {"score": rule.score} if "score" in named(rule) else {}
    task_of(graph).check(score | off_default(rule) | off_default(sets))
    check_score(graph, rule.score)


def _is_run_of(graph: Graph, run: Run) -> bool:
    return len(run.logits) == graph.num_nodes and run.trained_on == training_mark(graph, run.split)
