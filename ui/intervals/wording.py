"""Sentences that the pages for a number share."""

from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.tasks.regression import target_name
from ui.text import count, literal, percent
from ui.wording import NOUNS, Nouns


def nouns_of(graph: Graph) -> Nouns:
    """Return what the nodes and their number are called. An upload's name is never a dataset's."""
    return NOUNS.get(graph.name) or Nouns(label=f"value of {literal(target_name(graph))}")


def outcome(evaluation: Evaluation, alpha: float) -> str:
    """State what was promised, and what was measured on the test nodes."""
    now, node = evaluation.summary(alpha), nouns_of(evaluation.graph).node
    opening = "The promise is that, on average," if evaluation.is_promised else "You asked that"
    tested = count(evaluation.first_scored.resplits.test_size, f"test {node}")
    return (
        f"{opening} **{percent(1 - alpha)}** of the intervals hold the true value; any one can "
        f"miss. On {tested}, we measured **{now['coverage']:.1%}**, with "
        f"**{evaluation.task.with_size(now['size'])}**."
    )
