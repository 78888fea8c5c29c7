"""Coverage from one re-split to the next: by chance alone, and with a biased calibration set."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rcp_core.conformal.law import covered_count_law
from rcp_core.data import measures
from rcp_core.evaluation.measuring import BAND, Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import draw_resplits

BINS = 36
SHUFFLES = 500
MOST_TIED = 0.005  # ties lift coverage above its law by less than their share


def coverages(scored: ResplitScores, alpha: float) -> np.ndarray:
    """Return the coverage on the test nodes of each re-split, as (re-splits,)."""
    tested = ~scored.resplits.calibrates
    return np.asarray((scored.covered(alpha) & tested).sum(axis=1) / tested.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Shuffles:
    """Re-splits of one pool with a chosen number of calibration nodes, beside their exact law."""

    calibration_size: int
    test_size: int
    coverages: np.ndarray
    thresholds: np.ndarray  # of each re-split
    law: np.ndarray  # the probability of each count of covered test nodes
    calibrated: bool
    tied_share: float  # of test nodes, whose true class scores exactly the threshold

    @property
    def follows_law(self) -> bool:
        """Whether the exact law applies: the sets are calibrated, and ties are rare."""
        return self.calibrated and self.tied_share <= MOST_TIED

    def law_quantiles(self, levels: tuple[float, ...] = BAND) -> np.ndarray:
        """Return the quantiles of coverage under the exact law."""
        return np.searchsorted(self.law.cumsum(), levels).clip(max=self.test_size) / self.test_size

    def histogram(self, first: int = SHUFFLES) -> pd.DataFrame:
        """How many of the first re-splits fell into each bin, and how many the law expects."""
        counts = np.rint(self.coverages * self.test_size).astype(int)
        ends = np.rint([*self.law_quantiles((0.001, 0.999)) * self.test_size, *counts]).astype(int)
        # Bins hold equally many whole counts; any others would show a comb that is not there.
        step = int(np.ptp(ends)) // BINS + 1
        edges = np.arange(ends.max(), ends.min() - step - 1, -step)[::-1] + 0.5  # none past 100%
        expected = np.histogram(np.arange(len(self.law)), edges, weights=self.law)[0]
        return pd.DataFrame(
            {
                "coverage": (edges[:-1] + step / 2) / self.test_size,
                "seen": np.histogram(counts[:first], edges)[0],
                "expected": expected * len(counts[:first]),
            }
        )


def shuffle(evaluation: Evaluation, alpha: float, calibration_size: int) -> Shuffles:
    """Re-split the first run's pool many times. At most half calibrates, and the rest is tested."""
    pool, seed = evaluation.first_run.split.pool, evaluation.first_run.settings.seed
    size = min(calibration_size, len(pool) // 2)
    resplits = draw_resplits(pool, seed, count=SHUFFLES, calibration_size=size)
    scored = replace(evaluation.first_scored, resplits=resplits)
    law = covered_count_law(size, resplits.test_size, alpha)
    cuts = scored.thresholds([alpha])[:, 0, :1]
    tied = float((scored.true_scores == cuts)[~resplits.calibrates].mean())
    seen = coverages(scored, alpha)
    return Shuffles(size, resplits.test_size, seen, cuts[:, 0], law, scored.calibrated, tied)


def _region(evaluation: Evaluation) -> np.ndarray:
    hub = measures.degrees(evaluation.graph).argmax(axis=0, keepdims=True)
    return measures.hops_from(evaluation.graph, hub)


def _easy_classes(evaluation: Evaluation) -> np.ndarray:
    labels, run = evaluation.graph.labels, evaluation.first_run
    wrong = pd.Series(run.logits.argmax(axis=1) != labels)[run.split.pool]
    errors = wrong.groupby(labels[run.split.pool]).mean().rank(method="first")
    return errors.reindex(labels).to_numpy()


@dataclass(frozen=True)
class Bias:
    """A way to choose calibration nodes that is not random."""

    title: str
    chosen: str  # completes "Calibrated only on …"
    order: Callable[[Evaluation], np.ndarray]  # (nodes,) the lowest calibrate
    whole_classes: bool = False


BIASES = {
    "degree": Bias(
        "The best-linked nodes",
        "the nodes with the most links",
        lambda evaluation: -measures.degrees(evaluation.graph),
    ),
    "region": Bias("One region", "the region around the best-linked node", _region),
    "classes": Bias(
        "Some classes",
        "the classes that the model finds easiest",
        _easy_classes,
        whole_classes=True,
    ),
}


def biased(evaluation: Evaluation, bias: str, share: float) -> ResplitScores:
    """Let only about `share` of the first run's pool calibrate. Any node may be tested.

    That breaks exchangeability on purpose. Nodes that tie in the bias's order go in together.
    """
    scored = evaluation.first_scored
    order = BIASES[bias].order(evaluation)[scored.resplits.pool]
    return replace(scored, eligible=order <= np.quantile(order, share, method="inverted_cdf"))


@dataclass(frozen=True, eq=False)
class BiasOutcome:
    """Coverage with biased calibration nodes, beside coverage with random ones."""

    bias: str
    fair: np.ndarray  # (re-splits,) coverage where every pool node may calibrate
    skewed: np.ndarray  # and where only the allowed ones may
    allowed: int
    pool: int
    all_full: bool  # the allowed nodes are too few for any threshold
    breaks_guarantee: bool


def try_bias(evaluation: Evaluation, bias: str, share: float, alpha: float) -> BiasOutcome:
    """Measure what a bias in the calibration nodes does to the first run's coverage."""
    scored = biased(evaluation, bias, share)
    allowed, pool = int(np.count_nonzero(np.asarray(scored.eligible))), len(scored.true_scores)
    all_full = bool(np.isinf(scored.thresholds([alpha])).all())
    # A class's own threshold does not care which other classes calibrate.
    immune = all_full or (scored.class_conditional and BIASES[bias].whole_classes)
    breaks = scored.calibrated and allowed < pool and not immune
    fair, skewed = (coverages(one, alpha) for one in (evaluation.first_scored, scored))
    return BiasOutcome(bias, fair, skewed, allowed, pool, all_full, breaks)
