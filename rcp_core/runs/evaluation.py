"""From runs to the tables that the command line and the app show."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.conformal.curves import Curves, curves
from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.conformal.resplits import Resplits, draw_resplits
from rcp_core.conformal.scores import SCORES, score_matrix
from rcp_core.conformal.sets import Predictor, Rule
from rcp_core.conformal.threshold import ALPHA, fewest_calibration_nodes, shortage
from rcp_core.errors import RcpError
from rcp_core.graphs.graph import UNLABELLED, Graph
from rcp_core.graphs.split import labels_needed
from rcp_core.runs.result import Run

ALPHAS = tuple(step / 100 for step in range(1, 51))
METRICS = ("coverage", "size", "empty_share")
BAND = (0.05, 0.95)
TRAINING_PARTS = ("train", "validation", "correction")
PARTS = (*TRAINING_PARTS, "calibration", "test", "unlabelled")


def predictor_of(graph: Graph, run: Run, rule: Rule, pool: np.ndarray | None = None) -> Predictor:
    """Over re-splits of the run's pool, or of other labelled nodes."""
    seed, calibrated = run.settings.seed, SCORES[rule.score].calibrated
    return Predictor(
        score_matrix(run.probabilities, rule.score, seed=seed, graph=graph),
        graph.labels,
        draw_resplits(run.split.pool if pool is None else pool, seed),
        always_kept=run.probabilities.argmax(axis=1)
        if rule.never_empty or not calibrated
        else None,
        class_conditional=rule.class_conditional and calibrated,
        calibrated=calibrated,
    )


def accuracy(graph: Graph, run: Run) -> float:
    """Of the top class, on the pool."""
    return float((run.logits.argmax(axis=1) == graph.labels)[run.split.pool].mean())


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The runs of one method under one rule. What is shown node by node is the first run's."""

    graph: Graph
    runs: Sequence[Run]
    rule: Rule
    calibrate_all: bool = False  # for sets to be used; it leaves no test node to measure them on

    @cached_property
    def predictors(self) -> list[Predictor]:
        each = [predictor_of(self.graph, run, self.rule) for run in self.runs]
        if not self.calibrate_all:
            return each
        pools = [run.split.pool for run in self.runs]
        whole = [Resplits(pool, np.ones((1, len(pool)), bool)) for pool in pools]
        return [replace(one, resplits=all_) for one, all_ in zip(each, whole, strict=True)]

    def to_take_away(self) -> "Evaluation":
        """The sets that files get. Those of a model used as it stands calibrate on every label."""
        model = self.graph.model
        return replace(self, calibrate_all=True) if model and not model.as_base else self

    @cached_property
    def accuracies(self) -> list[float]:
        return [accuracy(self.graph, run) for run in self.runs]

    @cached_property
    def _on_grid(self) -> list[Curves]:
        return [curves(predictor, ALPHAS) for predictor in self.predictors]

    def samples(self, alpha: float) -> dict[str, np.ndarray]:
        """Each metric as (runs, re-splits)."""
        if alpha in ALPHAS:
            each, column = self._on_grid, ALPHAS.index(alpha)
        else:
            each, column = [curves(predictor, [alpha]) for predictor in self.predictors], 0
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
        for predictor in self.predictors:
            sizes = predictor.sizes(alpha)
            is_test = ~predictor.resplits.calibrates
            for size in range(sizes.max() + 1):
                counts[size] += np.count_nonzero((sizes == size) & is_test)
        return np.asarray(counts / counts.sum())

    def caveat(self, alpha: float) -> str | None:
        """What must be said beside these figures, if anything."""
        predictor = self.predictors[0]
        if not predictor.calibrated:
            return "No guarantee: these sets are not calibrated, and may cover less than asked."
        have, needed = predictor.resplits.calibration_size, fewest_calibration_nodes(alpha)
        if too_few := shortage(have, alpha):
            labelled = int((self.graph.labels != UNLABELLED).sum())
            enough = labels_needed(self.graph, needed)
            enough = labelled + needed - have if self.calibrate_all else enough
            return f"{too_few} Raise α, or label {enough:,} nodes; {labelled:,} are labelled now."
        if rare := np.isinf(predictor.first_threshold(alpha)).sum():
            return (
                f"Classes with fewer than {needed:,} calibration nodes are in every set: "
                f"{rare} of {self.graph.num_classes} here."
            )
        return None

    @cached_property
    def parts(self) -> np.ndarray:
        """(nodes,) positions in PARTS, on the first re-split."""
        split, calibrates = self.runs[0].split, self.predictors[0].resplits.calibrates[0]
        halves = (split.pool[calibrates], split.pool[~calibrates])
        parts = np.full(self.graph.num_nodes, PARTS.index("unlabelled"), dtype=np.uint8)
        for code, nodes in enumerate((split.train, split.validation, split.correction, *halves)):
            parts[nodes] = code
        return parts

    @cached_property
    def is_test(self) -> np.ndarray:
        """(nodes,) on the first re-split."""
        return np.asarray(self.parts == PARTS.index("test"))

    def node_table(self, alpha: float) -> pd.DataFrame:
        """Every node's set on the first re-split."""
        names, labels = np.array(self.graph.class_names, dtype=object), self.graph.labels
        sets = self.predictors[0].sets(alpha)
        packed = np.ascontiguousarray(np.packbits(sets, axis=1))
        _, firsts, which = np.unique(
            packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
        )
        spelled = [json.dumps(names[row].tolist(), ensure_ascii=False) for row in sets[firsts]]
        return pd.DataFrame(
            {
                "node": self.graph.node_ids,
                "part": np.array(PARTS)[self.parts],
                "label": np.where(labels == UNLABELLED, "", names[labels]),
                "prediction": names[self.runs[0].logits.argmax(axis=1)],
                "size": sets.sum(axis=1),
                "set": np.array(spelled, dtype=object)[which],
            }
        )

    def calibration_scores(self) -> np.ndarray:
        """The true classes' scores that set the first re-split's threshold."""
        predictor = self.predictors[0]
        return np.asarray(predictor.true_scores[predictor.resplits.calibrates[0]])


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
