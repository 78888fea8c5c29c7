"""The small experiments behind the lessons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from rcp_core.conformal.calibration import Calibration
from rcp_core.conformal.risk import RiskControl
from rcp_core.conformal.scores import ScoreInputs
from rcp_core.conformal.threshold import conformal_threshold, threshold_rank
from rcp_core.conformal.weights import covariate_weights
from rcp_core.data.datasets.catalogue import load_graph
from rcp_core.data.graph import Graph
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.diagnosis.chance import biased, try_bias
from rcp_core.evaluation.measuring import BAND, Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import draw_resplits
from rcp_core.models.settings import Settings, over_seeds
from rcp_core.predict.shift.traits import covariates
from ui.jobs.memory import remembered
from ui.shell.options import COMPARED, COMPARED_RUNS
from ui.traces.trace import config

# What the lessons train.
BASE = Settings(method="base")
HOMOPHILIES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
# For the repairs of a biased calibration set. A few new labels vary much, so they need many tries.
NEW_LABELS, NEW_SAMPLES, WEIGHED_RESPLITS = 50, 1000, 20
# Lessons 5 and 6 train on the plane: τ and κ where the size loss gains, and λ where it costs.
TAUS, KAPPAS, STRONG = (0.01, 0.1, 1.0, 10.0), (1.0, 2.0, 3.0), 10.0
LAMBDAS = (0.0, 1.0, 3.0, STRONG)
CONFIGS = {
    "strays": [
        config(lambda_=0),
        *(config(lambda_=STRONG, tau=t, kappa=k) for t in TAUS for k in KAPPAS),
    ],
    "uneven": [config(lambda_=weight) for weight in LAMBDAS],
}
# A node's probabilities, a threshold on its soft ranks, and the set size that they give. A large τ
# counts half of the classes whatever the set, so the set must not hold half.
EXAMPLE, EXAMPLE_CUT, EXAMPLE_SIZE = (0.5, 0.3, 0.1, 0.05, 0.03, 0.02), 2.0, 2


def models() -> list[tuple[Graph, list[Settings]]]:
    """Return all that the lessons and the class in docs/teaching.md train, except CONFIGS."""
    compared = [run for one in COMPARED for run in over_seeds(Settings(method=one), COMPARED_RUNS)]
    synthetic = [(load_graph("synthetic", homophily=level), [BASE]) for level in HOMOPHILIES]
    digits = (load_graph("digits"), [BASE, Settings()])
    return [
        (load_graph("cora"), compared),
        (load_graph("articles"), [BASE, Settings()]),
        digits,
        (load_graph("counties"), [BASE]),
        *synthetic,
    ]


def reaching_coverage(evaluation: Evaluation, alphas: Sequence[float]) -> np.ndarray:
    """Return the coverage, at each α, of sets that add classes until they total 1 − α."""
    rows, scored = evaluation.first_split.probabilities, evaluation.first_scored
    above = ScoreInputs(rows, np.zeros((len(rows), 1))).mass_above
    trusting = replace(scored, scores=above, calibrated=False)
    return np.asarray(curves(trusting, alphas).coverage.mean(axis=0))


@dataclass(frozen=True, eq=False)
class Cut:
    """A threshold, with the calibration scores that it came from and the coverage that it gave."""

    scores: np.ndarray  # the calibration scores, sorted
    rank: int
    threshold: float
    coverage: float  # on all the other pool nodes


def cut(scored: ResplitScores, size: int, alpha: float) -> Cut:
    """Calibrate on the first `size` calibration nodes, so that a larger size only adds nodes."""
    chosen = np.flatnonzero(scored.resplits.calibrates[0])[:size]
    scores, rest = np.sort(scored.true_scores[chosen]), np.delete(scored.true_scores, chosen)
    threshold = conformal_threshold(scores, alpha)
    rank = threshold_rank(len(scores), alpha)
    return Cut(scores, rank, threshold, float((rest <= threshold).mean()))


def soft_rank(own: np.ndarray, others: np.ndarray, tau: float) -> np.ndarray:
    """Eq. 14 for a class whose probability is each of `own`. It counts itself as ½."""
    return np.asarray(0.5 + expit((others - own[:, None]) / tau).sum(axis=1))


def soft_size(probabilities: np.ndarray, thresholds: np.ndarray, tau: float) -> np.ndarray:
    """Eq. 17 for one node, at each of the thresholds."""
    ranks = soft_rank(probabilities, probabilities, tau) - 0.5
    return np.asarray(expit((thresholds[:, None] - ranks) / tau).sum(axis=1))


def smoothing(tau: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For the example node: its second class's rank, and its set's size, each hard and soft."""
    node, sharp = np.array(EXAMPLE), 1e-9
    own, cuts = np.linspace(0.001, 0.799, 200), np.linspace(0.01, len(node) - 0.01, 300)
    ranks = [soft_rank(own, np.delete(node, 1), width) + 0.5 for width in (sharp, tau)]
    sizes = [soft_size(node, cuts, width) for width in (sharp, tau)]
    return (
        pd.DataFrame({"exact": ranks[0], "soft": ranks[1]}, own),
        pd.DataFrame({"exact": sizes[0], "soft": sizes[1]}, cuts),
    )


def example_size(tau: float) -> float:
    """Return the soft size of the example node's set."""
    return float(soft_size(np.array(EXAMPLE), np.array([EXAMPLE_CUT]), tau)[0])


def example_slope(tau: float) -> float:
    """Return the slope of the example's soft size along the threshold."""
    step = 1e-6
    below, above = soft_size(np.array(EXAMPLE), EXAMPLE_CUT + np.array([-step, step]), tau)
    return float((above - below) / (2 * step))


def size_loss(sizes: np.ndarray | float, kappa: float, weight: float) -> np.ndarray:
    """Eq. 18 and 19 for the example node."""
    return np.asarray(weight * np.maximum(sizes - kappa, 0) / len(EXAMPLE))


def by_homophily(models: Mapping[float, Evaluation], alpha: float, share: float) -> pd.DataFrame:
    """Tabulate set size and coverage at each homophily, under each way to calibrate.

    Those are at random, on the best-connected `share`, on those with weights, and on new labels.
    """
    rows = {}
    for level, evaluation in models.items():
        outcome = try_bias(evaluation, "degree", share, alpha)
        rows[level] = {
            "size": evaluation.samples(alpha)["size"].mean(),
            "fair": outcome.fair.mean(),
            "biased": outcome.skewed.mean(),
            "allowed": outcome.allowed / outcome.pool,
            **_weighted(evaluation, alpha, share),
            **_labelled_anew(evaluation, alpha),
        }
    return pd.DataFrame(rows).T


def _weighted(evaluation: Evaluation, alpha: float, share: float) -> dict[str, float]:
    scored = biased(evaluation, "degree", share)
    pool, own, eligible = scored.resplits.pool, scored.true_scores, np.asarray(scored.eligible)
    traits = covariates(evaluation.first_split).to_numpy()
    weights, figures = covariate_weights(traits, pool[eligible], pool)[pool], []
    for calibrates in scored.resplits.calibrates[:WEIGHED_RESPLITS]:
        chosen, tested = calibrates & eligible, pool[~calibrates]
        calibration = Calibration(own[chosen], weights=weights[chosen])
        sets = calibration.p_values(scored.scores[tested], weights=weights[~calibrates]) > alpha
        figures.append(
            [sets[np.arange(len(sets)), scored.labels[tested]].mean(), sets.sum(1).mean()]
        )
    return dict(zip(("weighted", "weighted_size"), np.mean(figures, axis=0), strict=True))


@remembered
def _labelled_anew(evaluation: Evaluation, alpha: float) -> dict[str, float]:
    pool, seed = evaluation.first_run.split.pool, evaluation.first_run.settings.seed
    resplits = draw_resplits(pool, seed, count=NEW_SAMPLES, calibration_size=NEW_LABELS)
    anew = curves(replace(evaluation.first_scored, resplits=resplits), [alpha])
    low, high = np.quantile(anew.coverage, BAND)
    return {"anew": anew.coverage.mean(), "anew_size": anew.size.mean(), "low": low, "high": high}


def risk_controls(evaluation: Evaluation) -> tuple[RiskControl, list[RiskControl]]:
    """Return the risk control of the whole pool, and of each re-split's calibration nodes.

    All of them try the same cuts.
    """
    resplits, example = evaluation.first_scored.resplits, evaluation.first_split
    sure = example.probabilities.max(axis=1)[resplits.pool]
    wrong = (example.top != evaluation.graph.labels)[resplits.pool]
    each = [RiskControl(sure[one], wrong[one], sure) for one in resplits.calibrates]
    return RiskControl(sure, wrong, sure), each


def two_cuts(
    pool: RiskControl, each: Sequence[RiskControl], max_error: float, confidence: float
) -> dict[str, pd.DataFrame]:
    """The share of the pool that is decided on each re-split, and the error among those.

    "naive" takes the lowest cut whose calibration error is within the bound, and "tested" is Learn
    then Test.
    """

    def naive(control: RiskControl) -> float:
        nodes, errors = control.tallies
        return float(control.cuts[(nodes > 0) & (errors <= max_error * nodes)].min(initial=np.inf))

    def outcomes(cuts: list[float]) -> pd.DataFrame:
        decided = pool.confidences >= np.array(cuts)[:, None]
        error = (decided & pool.wrong).sum(axis=1) / np.maximum(decided.sum(axis=1), 1)
        return pd.DataFrame({"share": decided.mean(axis=1), "error": error})

    tested = [control.cut(max_error, 1 - confidence) for control in each]
    return {"naive": outcomes(list(map(naive, each))), "tested": outcomes(tested)}
