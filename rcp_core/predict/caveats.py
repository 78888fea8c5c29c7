"""What must be said beside a set of predictions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rcp_core.conformal.intervals import wilson
from rcp_core.conformal.threshold import BEYOND_ANY_GRAPH, fewest_calibration_nodes, shortage
from rcp_core.data.split import UNLABELLED
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.prediction import Prediction

SHORTFALL = 0.3  # below the coverage asked for; classes always differ by somewhat less
FEWEST_NODES = 5  # to judge a class or a tie by
NEARLY_ALL = 0.9
WASTED = 1 / 4  # of α: coverage that ties add, and that is worth a word
MOST_NAMED = 5
TOO_SMALL_TO_DRAW_FROM = 1e-9  # APS scales its draw by the class's probability


def caveat(
    prediction: Conformalized, alpha: float, labels_needed: Callable[[int], int] | None = None
) -> str | None:
    """Say why the sets have no guarantee or rule too little out, if that is so.

    `labels_needed` says exactly how many labels give a number of calibration nodes, if that is
    known.
    """
    if not prediction.rule.calibrated:
        return "No guarantee: these sets are not calibrated, and may cover less than asked."
    have, needed = len(prediction.calibration_nodes), fewest_calibration_nodes(alpha)
    words = prediction.task.words
    if too_few := shortage(have, alpha, f"{words.region} {words.unbounded}"):
        if needed > BEYOND_ANY_GRAPH:
            return f"{too_few} Raise α."
        labelled = np.count_nonzero(prediction.graph.labels != UNLABELLED)
        if labels_needed and (enough := labels_needed(needed)) <= prediction.graph.num_nodes:
            return f"{too_few} Raise α, or label {enough:,} nodes; {labelled:,} are labelled now."
        return f"{too_few} {shortage_advice('Raise α', prediction, needed - have)}"
    if rare := np.isinf(prediction.thresholds(alpha)).sum():
        return (
            f"Classes with fewer than {needed:,} calibration nodes are in every set: "
            f"{rare} of {prediction.graph.num_classes} here."
        )
    return None


def shortage_advice(
    ask_less: str, prediction: Conformalized, lacking: int, among: np.ndarray | None = None
) -> str:
    """Advise asking for less or labelling more nodes, when `lacking` calibration nodes are missing.

    Only a share of the labels calibrates, so more nodes must be labelled than are lacking. `among`
    marks the nodes that would help, if not all do.
    """
    unlabelled = prediction.graph.labels == UNLABELLED
    left = np.count_nonzero(unlabelled if among is None else unlabelled & among)
    more = math.ceil(lacking / prediction.calibrating_share)
    if more > left:
        return f"{ask_less}: there are not enough nodes left to label."
    if prediction.calibrating_share == 1:
        return f"{ask_less}, or label at least {more:,} more of the nodes."
    return (
        f"{ask_less}, or label more nodes. Only {prediction.calibrating_share:.0%} of the labels "
        f"calibrate, so it takes about {more:,} more, at the least."
    )


def warnings_of(prediction: Conformalized, alpha: float) -> list[str]:
    """Return the caveat, then the failures that an average hides. It needs no test node.

    The calibration and test nodes judge coverage together, and every node's set counts for size.
    """
    said = [*filter(None, [caveat(prediction, alpha)])]
    if not isinstance(prediction, Prediction):
        return said
    tested = prediction.is_test & (prediction.graph.labels != UNLABELLED)
    judged = np.union1d(prediction.calibration_nodes, np.flatnonzero(tested))
    sets, labels = prediction.sets(alpha), prediction.graph.labels[judged]
    at_cut = prediction.scores[judged, labels] == prediction.thresholds(alpha)[labels]
    events = (None, sets[judged, labels], at_cut & (prediction.adjusted_p_values is None))
    nodes, covered, tied = (np.bincount(labels, one, sets.shape[1]) for one in events)
    counts = ClassCounts(nodes, covered, tied, float(sets.all(axis=1).mean()))
    return said + failures(counts, prediction, alpha)


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """How some sets did on each true class. The arrays count nodes, and may hold means."""

    nodes: np.ndarray
    covered: np.ndarray
    tied: np.ndarray  # those whose score is exactly their threshold
    full_share: float  # of the sets


def failures(
    counts: ClassCounts, prediction: Prediction, alpha: float, quote: Callable[[str], str] = repr
) -> list[str]:
    """A sentence for each failure that mean coverage hides. `quote` sets off a class's name."""
    if prediction.rule.calibrated and shortage(len(prediction.calibration_nodes), alpha):
        return []  # the caveat has said it all
    found = [
        _rarely_covered(counts, prediction, alpha, quote),
        _full_sets(counts.full_share, prediction.graph.num_classes),
        _ties(counts, prediction, alpha),
    ]
    return list(filter(None, found))


def _rarely_covered(
    counts: ClassCounts, prediction: Prediction, alpha: float, quote: Callable[[str], str]
) -> str | None:
    nodes, rule, names = counts.nodes, prediction.rule, prediction.graph.class_names
    judged = np.flatnonzero(nodes.round() >= FEWEST_NODES)
    coverage = np.minimum(counts.covered[judged] / nodes[judged], 1)
    # Among many classes one always looks bad, so the intervals widen with their number.
    _, at_best = wilson(coverage, nodes[judged], 0.05 / max(len(judged), 1))
    short = (coverage < 1 - alpha - SHORTFALL) & (at_best < 1 - alpha)
    rare = sorted(zip(coverage[short], judged[short], strict=True))
    if not rare:
        return None
    listed = ", ".join(f"{quote(names[one])} ({share:.0%})" for share, one in rare[:MOST_NAMED])
    if more := len(rare[MOST_NAMED:]):
        listed += f" and {more} more"
    said = (
        f"Coverage is far below the {100 * (1 - alpha):.6g}% asked for in the "
        f"{'classes' if rare[1:] else 'class'} {listed}."
    )
    if rule.calibrated and not rule.by_class:
        said += " Calibrate each class (class-conditional) to give each its own guarantee."
    return said


def _full_sets(share: float, classes: int) -> str | None:
    if share < NEARLY_ALL:
        return None
    if share == 1:
        return f"Every set holds all {classes} classes, so the sets rule nothing out."
    which = "Over 99%" if share > 0.99 else f"{share:.0%}"
    return f"{which} of the sets hold all {classes} classes, so they rule little out."


def _ties(counts: ClassCounts, prediction: Prediction, alpha: float) -> str | None:
    rule, nodes = prediction.rule, counts.nodes.sum()
    # Each threshold is some node's score, which is no tie.
    tied = counts.tied.sum() - (np.count_nonzero(counts.tied) if rule.by_class else 1)
    surplus = counts.covered.sum() - (1 - alpha) * nodes
    if not rule.calibrated or tied < FEWEST_NODES or min(tied, surplus) < WASTED * alpha * nodes:
        return None
    calibrating = prediction.calibration_nodes
    least = prediction.probabilities[calibrating, prediction.graph.labels[calibrating]].min()
    advised = "aps" if least > TOO_SMALL_TO_DRAW_FROM and rule.score != "aps" else "saps"
    return (
        f"Ties: {counts.tied.sum() / nodes:.1%} of the held-out nodes score exactly the "
        "threshold, so the sets cover more than asked, and are larger for it. The score "
        f"{advised.upper()} breaks ties at random."
    )
