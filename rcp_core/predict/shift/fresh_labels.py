"""The promise, checked on nodes to predict whose labels have become known."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from rcp_core.conformal.law import covered_count_law
from rcp_core.data.split import is_known
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.prediction import Prediction, of_classes

STRATA = 10  # of the model's certainty, within which nodes are about equally hard


@dataclass(frozen=True)
class LabelCheck:
    """The result of one test of the promise on fresh labels."""

    p_value: float
    finding: str  # what the labels show, as a clause


def check_labels(
    plain: Conformalized,
    labels: np.ndarray,
    alpha: float,
    decided: np.ndarray | None = None,
    max_error: float | None = None,
) -> list[LabelCheck]:
    """Test the sets' coverage on fresh labels and, given `decided`, the decisions' errors too.

    `labels` holds every node's label as it is known now. A label beyond the model's classes is one
    that no set can hold.
    """
    fresh = plain.to_predict[is_known(labels[plain.to_predict])]
    checks = []
    if len(fresh) and plain.rule.calibrated:
        checks.append(_coverage(plain, fresh, labels[fresh], alpha))
    if decided is not None and max_error and len(chosen := fresh[decided[fresh]]):
        plain = of_classes(plain)
        checks.append(_errors(plain, decided, plain.top[chosen] != labels[chosen], max_error))
    return checks


def _coverage(
    plain: Conformalized, fresh: np.ndarray, labels: np.ndarray, alpha: float
) -> LabelCheck:
    """Test the sets with one threshold, so that no choice of groups or weights lifts the alarm."""
    one_threshold = replace(plain, rule=replace(plain.rule, class_conditional=False))
    covered, calibrating = one_threshold.covers(alpha, fresh, labels), plain.calibration_nodes
    covered_then = one_threshold.covers(alpha, calibrating, plain.graph.targets[calibrating])
    # The beta-binomial allows for the luck of the calibration set, which a binomial would not.
    against_promise = covered_count_law(len(calibrating), len(fresh), alpha)[: covered.sum() + 1]
    # People label the review queue first. Low coverage there is expected, and is no shift.
    certainty = plain.certainty
    against_equally_hard = _misses_within_strata(
        (certainty[fresh], ~covered),
        (certainty[calibrating], ~covered_then),
    )
    return LabelCheck(
        max(float(against_promise.sum()), against_equally_hard),
        f"the {plain.task.words.region}s cover {covered.mean():.1%} of the {len(fresh):,} nodes "
        f"with a fresh label, where {100 * (1 - alpha):.6g}% was asked for",
    )


def _misses_within_strata(
    fresh: tuple[np.ndarray, np.ndarray], calibration: tuple[np.ndarray, np.ndarray]
) -> float:
    """The Mantel-Haenszel p-value that fresh nodes are missed more than equally sure ones.

    Each side is its nodes' certainty, and whether they were missed.
    """
    certainty, missed = map(np.concatenate, zip(fresh, calibration, strict=True))
    is_fresh = np.arange(len(certainty)) < len(fresh[0])
    edges = np.quantile(fresh[0], np.linspace(0, 1, min(STRATA, len(fresh[0]) // STRATA) + 2)[1:])
    strata = np.searchsorted(edges, certainty)
    nodes, theirs, misses = (np.bincount(strata, one) for one in (None, is_fresh, missed))
    share = theirs / np.maximum(nodes, 1)
    variance = share * (1 - share) * misses * (nodes - misses) / np.maximum(nodes - 1, 1)
    if not variance.sum():
        return 1.0
    return float(ndtr((share @ misses - fresh[1].sum()) / np.sqrt(variance.sum())))


def _errors(
    plain: Prediction, decided: np.ndarray, wrong: np.ndarray, max_error: float
) -> LabelCheck:
    """Fisher's test against the calibration nodes' errors. One fit in ten may exceed the limit."""
    from scipy.stats import hypergeom  # a slow import

    before = plain.calibration_nodes[decided[plain.calibration_nodes]]
    errors = wrong.sum() + np.count_nonzero(plain.top[before] != plain.graph.labels[before])
    p_value = hypergeom.sf(wrong.sum() - 1, len(wrong) + len(before), errors, len(wrong))
    return LabelCheck(
        float(p_value) if wrong.mean() > max_error else 1.0,
        f"{wrong.mean():.1%} of the {len(wrong):,} decisions that a fresh label can check would be "
        f"wrong, where {100 * max_error:.6g}% was allowed",
    )
