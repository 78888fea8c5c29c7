"""One node, beside the graph: its set, the reasons for it, and its surroundings."""

from dataclasses import replace

import numpy as np
import streamlit as st

from rcp_core.conformal.scores import SCORES
from rcp_core.data.measures import degrees, neighbourhood
from rcp_core.data.split import PARTS, UNLABELLED
from rcp_core.evaluation.diagnosis.inspection import class_table, times_covered
from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.evaluation.reports import palette
from rcp_core.models.methods import METHODS
from ui.canvas import digit
from ui.live.plot import chart
from ui.pages.graph.inspector import charts, wording
from ui.shell import controls
from ui.shell.pin_view import GHOST
from ui.shell.result import Result
from ui.text import count, literal

EXPLAINED = ("thr", "aps", "rank")
MOST_NEIGHBOURS = 40


def heading(result: Result, nodes: NodeSets, node: int) -> None:
    """Draw the node's id, its set and its true class."""
    graph, part = nodes.after.graph, PARTS[nodes.after.first_split.parts[node]]
    members = wording.members(class_table(nodes.after, node, nodes.alpha))
    hidden = digit.hidden(result, node)[node]
    with st.container(horizontal=True):
        with st.container(gap="xxsmall"):
            st.subheader(f"Node {literal(graph.node_ids[node])} :gray-badge[{part}]", anchor=False)
            with st.container(key="node-set"):
                st.markdown(f"**Set:** {members}")
            st.markdown(wording.HIDDEN_TRUTH if hidden else _truth(nodes, node, part))
        if digit.is_digits(result):
            digit.show(node)


def _truth(nodes: NodeSets, node: int, part: str) -> str:
    label = nodes.after.graph.labels[node]
    name = None if label == UNLABELLED else nodes.after.graph.class_names[label]
    tally = times_covered(nodes.after, node, nodes.alpha)
    return wording.truth(name, part, nodes.sets[node, label], *tally)


def _note_cropping(result: Result) -> None:
    if (classes := result.graph.num_classes) > charts.MOST_CLASSES:
        st.caption(f"The {charts.MOST_CLASSES} likeliest of {classes:,} classes are drawn.")


def why(result: Result, nodes: NodeSets, node: int) -> None:
    """Draw the node's probabilities, and why each class is in or out under each score."""
    rule, alpha = nodes.after.rule, nodes.alpha
    shown = class_table(nodes.after, node, alpha).head(charts.MOST_CLASSES)
    stages = {
        (METHODS[name].title, palette.of_method(name)): one.first_split.probabilities[
            node, shown.index
        ]
        for name, one in result.evaluate(rule).items()
    }
    if result.pinned:
        stages[GHOST] = result.pinned.first_split.probabilities[node, shown.index]
    chart(charts.probabilities(shown, stages), "node-probabilities")
    _note_cropping(result)
    for score in dict.fromkeys([rule.score, *EXPLAINED]):
        other = replace(rule, score=score)
        classes = class_table(result.chosen(other), node, alpha)
        title = f"**{SCORES[score].title}:** {wording.members_in_brief(classes)}"
        with st.expander(title, score == rule.score):
            st.markdown(wording.reasons(classes, other))


def as_alpha_moves(result: Result, nodes: NodeSets, node: int) -> None:
    """Draw the α at which each class leaves the set, and its score against the threshold."""
    score, classes = nodes.after.rule.score, class_table(nodes.after, node, nodes.alpha)
    colour = palette.of_score(score)
    chart(charts.alpha_strip(classes, nodes.alpha, colour), "node-strip")
    chart(charts.scores_against_threshold(classes, SCORES[score].title, colour), "node-scores")
    _note_cropping(result)


def neighbours(result: Result, nodes: NodeSets, node: int) -> None:
    """Draw the node's neighbourhood. A click on a neighbour selects it."""
    graph, degree = result.graph, int(degrees(result.graph)[node])
    local = neighbourhood(graph, node, MOST_NEIGHBOURS)
    members = np.array(local)

    def walk(clicked: list[int]) -> None:
        controls.assign({"node": str(graph.node_ids[clicked[0]])})

    hidden = digit.hidden(result, node)
    labels = np.where(hidden, UNLABELLED, graph.labels)[members]
    figure = charts.neighbourhood(local, nodes.table_hiding(hidden).iloc[members], labels)
    chart(figure, "neighbourhood", walk)
    shown = f" The first {MOST_NEIGHBOURS} are drawn." if degree > MOST_NEIGHBOURS else ""
    said = (
        f"{count(degree, 'neighbour')}, coloured by true class; click one to walk there.{shown} "
        "A cross is a miss, and a ring a node set aside for training."
    )
    if hidden[members[1:]].any():
        said += " To see the neighbours' digits, colour the graph by true class."
    st.caption(said)


PANES = {"why": why, "alpha": as_alpha_moves, "neighbours": neighbours}
