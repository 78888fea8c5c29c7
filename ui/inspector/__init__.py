"""One node, beside the graph: its set, the reasons for it, and its surroundings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.scores import SCORES
from rcp_core.diagnosis.inspection import class_table, times_covered
from rcp_core.diagnosis.nodes import NodeSets
from rcp_core.graphs.measures import degrees, neighbourhood
from rcp_core.graphs.split import PARTS, TRAINING_PARTS
from rcp_core.methods import METHODS
from ui import controls
from ui.charts import node as charts
from ui.inspector import digit
from ui.inspector.reasons import reasons
from ui.plot import chart
from ui.result import Result
from ui.text import count, literal

EXPLAINED = ("thr", "aps", "rank")
MOST_NEIGHBOURS = 40


def heading(nodes: NodeSets, node: int) -> None:
    graph, part = nodes.after.graph, PARTS[nodes.after.example.parts[node]]
    with st.container(horizontal=True):
        with st.container(gap="xxsmall"):
            st.subheader(f"Node {literal(graph.node_ids[node])} :gray-badge[{part}]", anchor=False)
            with st.container(key="node-set"):
                st.markdown(f"**Set:** {_members(class_table(nodes.after, node, nodes.alpha))}")
            st.markdown(_truth(nodes, node, part))
        if graph.name == "digits":
            digit.show(node)


def _members(classes: pd.DataFrame) -> str:
    names = classes.loc[classes["in_set"], "class"].tolist()
    more = len(names) - charts.MOST_CLASSES
    shown = ", ".join(map(literal, names[: charts.MOST_CLASSES]))
    return (shown or "empty") + (f" and {more} more" if more > 0 else "")


def _truth(nodes: NodeSets, node: int, part: str) -> str:
    graph = nodes.after.graph
    if part == "unlabelled":
        return (
            "**True class:** unknown. The guarantee needs the labelled nodes to be a random sample."
        )
    truth = f"**True class:** {literal(graph.class_names[graph.labels[node]])}"
    if part in TRAINING_PARTS:
        return f"{truth}  \n:gray[Its label went into training, so no coverage figure counts it.]"
    holds = nodes.sets[node, graph.labels[node]]
    covered, tested = times_covered(nodes.after, node, nodes.alpha)
    return (
        f"{truth} {':blue-badge[✓ covered]' if holds else ':red-badge[✕ missed]'}  \n"
        f":gray[Covered in {covered} of the {count(tested, 're-split')} that test it.]"
    )


def why(result: Result, nodes: NodeSets, node: int) -> None:
    rule, alpha = nodes.after.rule, nodes.alpha
    shown = class_table(nodes.after, node, alpha).head(charts.MOST_CLASSES)
    stages = {
        (METHODS[name].title, palette.of_method(name)): one.example.probabilities[node, shown.index]
        for name, one in result.evaluate(rule).items()
    }
    chart(charts.probabilities(shown, stages), "node-probabilities")
    for score in dict.fromkeys([rule.score, *EXPLAINED]):
        classes = class_table(result.chosen(replace(rule, score=score)), node, alpha)
        with st.expander(f"**{SCORES[score].title}:** {_members(classes)}", score == rule.score):
            st.markdown(reasons(classes, score))


def as_alpha_moves(result: Result, nodes: NodeSets, node: int) -> None:
    score, classes = nodes.after.rule.score, class_table(nodes.after, node, nodes.alpha)
    colour = palette.of_score(score)
    chart(charts.alpha_strip(classes, nodes.alpha, colour), "node-strip")
    chart(charts.scores_against_threshold(classes, SCORES[score].title, colour), "node-scores")


def neighbours(result: Result, nodes: NodeSets, node: int) -> None:
    graph, degree = result.graph, int(degrees(result.graph)[node])
    local = neighbourhood(graph, node, MOST_NEIGHBOURS)
    members = np.array(local)

    def walk(clicked: list[int]) -> None:
        controls.assign({"node": str(graph.node_ids[clicked[0]])})

    figure = charts.neighbourhood(local, nodes.table.iloc[members], graph.labels[members])
    chart(figure, "neighbourhood", walk)
    shown = f" The first {MOST_NEIGHBOURS} are drawn." if degree > MOST_NEIGHBOURS else ""
    st.caption(
        f"{count(degree, 'neighbour')}, coloured by true class; click one to walk there.{shown} "
        "A cross is a miss, and a ring a label used in training."
    )


PANES = {"why": why, "alpha": as_alpha_moves, "neighbours": neighbours}
