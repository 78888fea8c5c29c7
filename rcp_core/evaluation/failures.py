"""The failures that an evaluation's averages hide, over all its runs and re-splits."""

from collections.abc import Callable

import numpy as np

from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.predict.caveats import NEARLY_ALL, ClassCounts, failures


def hidden_failures(
    evaluation: Evaluation, alpha: float, quote: Callable[[str], str] = repr
) -> list[str]:
    """Describe each failure that mean coverage hides, with the figures of the table by class."""
    if not evaluation.graph.class_names:
        return []
    nodes, covered, tied = np.mean([_tally(scored, alpha) for scored in evaluation.scored], axis=0)
    # Counting full sets is the costly part, and a small mean size rules them out.
    may_be_full = evaluation.summary(alpha)["size"] >= NEARLY_ALL * evaluation.graph.num_classes
    full_share = float(evaluation.size_shares(alpha)[-1]) if may_be_full else 0.0
    counts = ClassCounts(nodes, covered, tied, full_share)
    return failures(counts, evaluation.first_split, alpha, quote)


def all_warnings(evaluation: Evaluation, alpha: float) -> list[str]:
    """Return the caveat, the alarm for shift and the hidden failures, where there are any."""
    said = [evaluation.caveat(alpha), evaluation.alarm(), *hidden_failures(evaluation, alpha)]
    return list(filter(None, said))


def _tally(scored: ResplitScores, alpha: float) -> np.ndarray:
    """Return the counts of `ClassCounts` as (3, classes), as if every node were tested once."""
    pool, tested = scored.resplits.pool, ~scored.resplits.calibrates
    labels = scored.labels[pool]
    is_tied = not scored.maker and scored.set_scores[pool, labels] == scored.own_cuts(alpha)
    events = (tested, tested & scored.covered(alpha), tested & is_tied)
    sums = [np.bincount(labels, event.sum(axis=0), scored.scores.shape[1]) for event in events]
    return np.asarray(np.stack(sums) * len(labels) / max(tested.sum(), 1))
