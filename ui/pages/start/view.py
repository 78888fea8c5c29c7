"""Start: a few nodes with their sets, what was promised and reached, and the graph."""

import numpy as np
from markupsafe import Markup

from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.view import chips
from rcp_core.view.colours import colouring
from ui.jobs import resources
from ui.live.blocks import Dots, Slots, caption, fold, heading, notice, text
from ui.text import count, percent, plural
from ui.wording import Nouns

COMPARED = ("thr", "aps", "rank")


def start(evaluation: Evaluation, examples: tuple[int, ...], nouns: Nouns, alpha: float) -> Slots:
    """Return the opening words, the examples with the figures above them, and the canvas."""
    graph, score = evaluation.graph, evaluation.rule.score
    everyone = np.ones(graph.num_nodes, bool)
    colours = colouring("prediction", NodeSets(evaluation, evaluation, alpha), ~everyone)
    return {
        "lead": [heading(f"Which {nouns.label} is it? Get a set of answers"), text(_lead(nouns))],
        "examples": [
            notice(evaluation.caveat(alpha)),
            text(_outcome(evaluation, nouns, alpha)),
            _table(evaluation, examples, nouns, alpha),
            caption(
                "The score is the rule that decides what gets into a set. "
                f"**{SCORES[score].title}:** {SCORES[score].description}"
            ),
            fold("How were these examples chosen?", caption(_rule(nouns))),
        ],
        "canvas": [
            Dots(alpha, colours.codes, everyone, colours.legend(everyone), score),
            caption(
                f"Each of the {graph.num_nodes:,} dots is one {nouns.node}, coloured by its "
                f"likeliest {nouns.label}. Hollow ones trained the network, and lines are links. "
                "Click a dot, or press *Sets* to zoom in on their sets."
            ),
        ],
    }


def by_score(
    evaluations: tuple[Evaluation, ...],
    examples: tuple[int, ...],
    nouns: Nouns,
    alpha: float,
    score: str,
) -> Slots:
    """Return `start` for the static site, where the score is a control like α."""
    return start(evaluations[COMPARED.index(score)], examples, nouns, alpha)


def _lead(nouns: Nouns) -> str:
    return (
        f"A neural network guesses the {nouns.label} of each {nouns.described or nouns.node}, and "
        "one guess can be wrong. "
        f"So we give a **set**: all the {plural(nouns.label)} that are likely enough. "
        "**Drag α**, the share of sets that may miss. Fewer misses need larger sets."
    )


def _outcome(evaluation: Evaluation, nouns: Nouns, alpha: float) -> str:
    now, asked = evaluation.summary(alpha), percent(1 - alpha)
    is_promised = evaluation.rule.calibrated and evaluation.is_promised
    opening = "The promise is that, on average," if is_promised else "You asked that"
    return (
        f"{opening} **{asked}** of the sets hold the true {nouns.label}; any one set can miss. On "
        f"{count(evaluation.first_scored.resplits.test_size, f'test {nouns.node}')}, "
        f"we measured **{now['coverage']:.1%}**, with **{now['size']:.2f}** {plural(nouns.label)} "
        "per set."
    )


def _table(evaluation: Evaluation, nodes: tuple[int, ...], nouns: Nouns, alpha: float) -> Markup:
    graph, shown, rows = evaluation.graph, evaluation.first_split, []
    for node in nodes:
        members, label = shown.p_values[node] > alpha, int(graph.labels[node])
        truth = chips.chip(graph.class_names, label) + " " + chips.outcome(members[label])
        own = chips.set_chips(graph.class_names, members, shown.probabilities[node])
        rows.append((chips.node_button(node, resources.node_title(graph, node)), own, truth))
    return chips.node_rows((nouns.node.capitalize(), "Its set", f"True {nouns.label}"), rows)


def _rule(nouns: Nouns) -> str:
    nodes = plural(nouns.node)
    return (
        f"They are test {nodes}, so the network never saw their {plural(nouns.label)}. With THR at "
        f"α = 0.1 we looked for a set of one {nouns.label}, of two and of three, and for a set "
        f"that misses. Of each kind we took the {nouns.node} with the most links, from a "
        f"{nouns.label} that had no example yet. The figures above them are means over many random "
        f"choices of the test {nodes}."
    )
