"""One node, beside the graph: its set, the reasons for it, and its neighbours."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.measures import degrees, neighbours
from rcp_core.data.split import PARTS, UNLABELLED
from rcp_core.evaluation.diagnosis.inspection import class_table, times_covered
from rcp_core.evaluation.diagnosis.nodes import HIDDEN, NodeSets
from rcp_core.models.applicable import base_name
from rcp_core.view import chips
from ui.canvas import digit
from ui.jobs import resources
from ui.live import blocks, parts
from ui.live.bars import Bar, bars, how_many
from ui.live.blocks import caption, fold, text
from ui.pages.graph.inspector import wording
from ui.shell.result import Result
from ui.text import count

EXPLAINED = ("thr", "aps", "rank")
MOST_NEIGHBOURS = 50


def heading(result: Result, nodes: NodeSets, node: int) -> None:
    """Draw the node's name, its set and its true class."""
    graph, shown = result.graph, nodes.after.first_split
    members = chips.set_chips(graph.class_names, nodes.sets[node], shown.probabilities[node])
    title = Markup.escape(resources.node_title(graph, node))
    truth = _truth(nodes, node) if not digit.hidden(result, node)[node] else [text(wording.CURTAIN)]
    with st.container(horizontal=True):
        said = [blocks.heading(title, 3), text("**Set:**", members), *truth]
        parts.place("node-set", *said, preview=("title", node))
        if digit.is_digits(result):
            digit.show(node)


def _truth(nodes: NodeSets, node: int) -> list[Markup]:
    graph, part = nodes.after.graph, PARTS[nodes.after.first_split.parts[node]]
    if (label := int(graph.labels[node])) == UNLABELLED:
        return [text("**True class:** unknown."), caption(wording.UNLABELLED)]
    covered, tested = times_covered(nodes.after, node, nodes.alpha)
    outcome = [chips.outcome(nodes.sets[node, label])] if tested else []
    return [
        text("**True class:**", chips.chip(graph.class_names, label), *outcome),
        caption(wording.role(part, covered, tested)),
    ]


def why(result: Result, nodes: NodeSets, node: int) -> list[Markup]:
    """Return the node's probabilities, and why each class is in or out under each score."""
    rule, names = nodes.after.rule, result.graph.class_names
    classes = class_table(nodes.after, node, nodes.alpha)
    is_another = nodes.before.first_run is not nodes.after.first_run
    earlier = nodes.before.first_split.probabilities[node] if is_another else None
    whose = "the pinned result" if result.pinned else base_name(result.graph)
    key = wording.key(classes, rule, f"what {whose} gave" if is_another else "")
    said = [_explained(names, classes, rule, earlier), caption(key)]
    for score in (one for one in EXPLAINED if one != rule.score):
        other = replace(rule, score=score)
        classes = class_table(result.chosen(other), node, nodes.alpha)
        members = chips.chips(names, classes.index[classes["in_set"]])
        title = Markup("With {}: {}").format(SCORES[score].title, members)
        said.append(fold(title, _explained(names, classes, other)))
    return said


def _explained(
    names: chips.Names, classes: pd.DataFrame, rule: Rule, earlier: np.ndarray | None = None
) -> Markup:
    shown = classes.head(how_many(classes["in_set"].to_numpy()))
    rows = [
        Bar(
            label,
            row["probability"],
            f"{row['probability']:.1%}",
            row["in_set"],
            row["needed"],
            np.nan if earlier is None else earlier[label],
            wording.reason(row, rule),
        )
        for label, row in shown.to_dict("index").items()
    ]
    return bars(names, rows)


def as_alpha_moves(result: Result, nodes: NodeSets, node: int) -> list[Markup]:
    """Return the α at which each class leaves the set."""
    classes = class_table(nodes.after, node, nodes.alpha)
    classes = classes.sort_values("leaves_at", ascending=False, kind="stable")
    shown = classes.head(how_many((classes["leaves_at"] > 0.01).to_numpy()))
    rows = [
        Bar(row.Index, row.leaves_at, f"{row.leaves_at:.3f}", row.in_set, nodes.alpha)
        for row in shown.itertuples()
    ]
    key = (
        "A class stays in the set until α reaches the end of its bar. The upright line is your "
        f"α, {nodes.alpha:g}."
    )
    return [bars(result.graph.class_names, rows), caption(key)]


def around(result: Result, nodes: NodeSets, node: int) -> list[Markup]:
    """List the node's neighbours with their sets. A click on a name selects that neighbour."""
    graph, hidden = result.graph, digit.hidden(result, node)
    names, others = graph.class_names, neighbours(graph, node)
    others = others[np.argsort(-degrees(graph)[others], kind="stable")]
    labels = np.where(hidden, UNLABELLED, graph.labels)
    tally = pd.Series(labels[others][labels[others] != UNLABELLED]).value_counts()
    counts = [
        Markup('<span class="rcp-tally">{:,} {}</span>').format(number, chips.chip(names, label))
        for label, number in tally.head(chips.MOST_CHIPS).items()
    ]

    def row(other: int) -> tuple[Markup, Markup, str]:
        odds, unknown = nodes.after.first_split.probabilities[other], labels[other] == UNLABELLED
        return (
            chips.node_button(other, resources.node_title(graph, other)),
            chips.set_chips(names, nodes.sets[other], odds),
            (HIDDEN if hidden[other] else "unknown")
            if unknown
            else chips.chip(names, labels[other]),
        )

    said = [text(f"**{count(len(others), 'neighbour')}.**", *counts)]
    if len(others):
        rows = map(row, others[:MOST_NEIGHBOURS].tolist())
        said.append(chips.node_rows(("Neighbour", "Its set", "True class"), rows))
    if len(others) > MOST_NEIGHBOURS:
        said.append(caption(f"The {MOST_NEIGHBOURS} with the most links are listed."))
    if hidden[others].any():
        said.append(caption("To see the neighbours' digits, colour the graph by true class."))
    return said


PANES = {"why": why, "alpha": as_alpha_moves, "neighbours": around}
