"""The articles that the lessons follow, and tables of their sets."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup

from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.view import chips
from ui.jobs import resources
from ui.live.frames import Control

# Test articles of the default split, from a sure one to one that the network gets wrong.
TITLES = ("Charles Darwin", "Sun", "Rice", "Egypt", "Mona Lisa")
ARTICLE = Control("article", "Article", TITLES, TITLES[0], names=TITLES)


def position(graph: Graph, title: str) -> int:
    """Return the position of the article with this title."""
    return int(resources.matches(graph, title)[0])


def at_threshold(evaluation: Evaluation, threshold: float) -> Markup:
    """Return a table of the articles' sets, if this were the threshold."""
    nodes = {title: position(evaluation.graph, title) for title in TITLES}
    return sets_table(evaluation, "Article", nodes, {"Its set": threshold})


def sets_table(
    evaluation: Evaluation, noun: str, nodes: Mapping[str, int], thresholds: Mapping[str, float]
) -> Markup:
    """Return a row for each of the named nodes, with its set under each of the named thresholds."""
    graph, shown = evaluation.graph, evaluation.first_split

    def cell(node: int, threshold: float) -> Markup:
        members = np.asarray(shown.scores[node] <= threshold)
        if members.all():
            return Markup("<i>all {} classes</i>").format(len(members))
        own = chips.set_chips(graph.class_names, members, shown.probabilities[node])
        return own if members[graph.labels[node]] else own + " " + chips.outcome(covered=False)

    rows = [
        (name, *(cell(node, one) for one in thresholds.values())) for name, node in nodes.items()
    ]
    return chips.node_rows((noun, *thresholds), rows)
