"""The controls that edit one node. Each acts as soon as it is used."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from rcp_core.data.graph import Graph
from rcp_core.data.measures import degrees
from ui.jobs import resources
from ui.pages.graph.what_if import features
from ui.pages.graph.what_if.history import History
from ui.shell import widgets
from ui.text import count, literal

GROUP = 10  # how many nodes of a class are linked at once
MOST_LISTED = 10_000  # choices in one menu


def links(graph: Graph, history: History, classes: np.ndarray) -> None:
    """Draw the controls that cut and add links. `classes` is the (nodes,) class that is shown."""
    with st.container(horizontal=True, gap="xsmall"):
        _cut(graph, history, classes)
        _link_to_class(graph, history, classes)
        _link_by_name(graph, history)


def _cut(graph: Graph, history: History, classes: np.ndarray) -> None:
    others = np.array(history.now.links, int)
    labels, counts = np.unique(classes[others], return_counts=True)
    groups = {
        f"all {number:,} in {graph.class_names[label]}": others[classes[others] == label]
        for number, label in sorted(zip(counts, labels, strict=True), key=lambda one: -one[0])
        if number > 1
    }
    groups |= {f"all {count(len(others), 'neighbour')}": others} if len(others) > 1 else {}
    for other in others[:MOST_LISTED].tolist():
        title = resources.node_title(graph, other)
        groups[f"{title} ({graph.node_ids[other]})" if title in groups else title] = np.array(
            [other]
        )

    def cut(choice: str | None) -> None:
        if choice in groups:
            history.add(
                history.now.cut_from(groups[choice]), f"Cut the links to {literal(choice)}."
            )

    chosen = widgets.showing("cut-links", None, cut)
    st.selectbox("Cut links to", groups, None, placeholder="choose", **chosen)


def _link_to_class(graph: Graph, history: History, classes: np.ndarray) -> None:
    def link(name: str | None) -> None:
        if name not in graph.class_names:
            return
        members = np.flatnonzero(classes == graph.class_names.index(name))
        members = np.setdiff1d(members, [*history.now.links, history.now.node])
        best = members[np.argsort(-degrees(graph)[members], kind="stable")[:GROUP]]
        words = f"Added links to the {count(len(best), 'best-linked node')} in {literal(name)}."
        history.add(history.now.linked(best), words)

    chosen = widgets.showing("link-class", None, link)
    st.selectbox(
        f"Add {GROUP} links to", graph.class_names, None, placeholder="choose a class", **chosen
    )


def _link_by_name(graph: Graph, history: History) -> None:
    def link(typed: str) -> None:
        if (other := resources.position(graph, typed)) is None:
            history.problem = f"No node has the name or id {literal(typed)}."
            return
        title = literal(resources.node_title(graph, other))
        if other in (*history.now.links, history.now.node):
            history.problem = f"{title} is this node itself, or is linked to it already."
        else:
            history.add(history.now.linked(np.array([other])), f"Added a link to {title}.")

    chosen = widgets.showing("link-name", "", link)
    st.text_input("Add one link to", placeholder="a name or id", **chosen)


def values(graph: Graph, history: History) -> None:
    """Draw the controls that change the node's words or feature values, if the graph has any."""
    if not (every := features.editable(graph)):
        return
    present = [at for at, _ in history.now.values if at < len(every)]
    offered = sorted({*present, *range(min(len(every), MOST_LISTED))})
    if features.are_flags(graph):
        _flags(graph, history, present, offered)
    else:
        _numbers(graph, history, offered)


def typed_text(graph: Graph, history: History) -> None:
    """Draw a box whose text gives the node its words."""

    def read(typed: str) -> None:
        if found := features.words_in(graph, typed):
            edited = history.now.with_values(dict.fromkeys(found, 1.0))
            history.add(edited, f"Typed a text with {count(len(found), 'known word')}.")
        else:
            known = f"{len(graph.vocabulary):,} common English words"
            history.problem = f"The model knows {known}, and your text has none of them."

    chosen = widgets.showing("typed-text", "", read)
    st.text_input("Type its opening, and press Enter", placeholder="A jazz band from…", **chosen)


def _flags(graph: Graph, history: History, present: list[int], offered: list[int]) -> None:
    every = features.editable(graph)
    position = {every[at].title: at for at in offered}
    shown = tuple(every[at].title for at in present)

    def choose(titles: Sequence[str]) -> None:
        now = {every[at].title for at, _ in history.now.values if at < len(every)}
        for verb, changed in (("Removed", now - set(titles)), ("Added", set(titles) - now)):
            changes = {position[title]: float(verb == "Added") for title in changed}
            what = literal(min(changed)) if len(changed) == 1 else f"{len(changed):,} at once"
            history.add(history.now.with_values(changes), f"{verb} {what}.")

    label = "Its words: remove some, or type to add one" if graph.vocabulary else "Its features"
    st.multiselect(label, position, shown, **widgets.showing("flags", shown, choose))


def _numbers(graph: Graph, history: History, offered: list[int]) -> None:
    every = features.editable(graph)
    with st.container(horizontal=True, gap="xsmall"):
        at = st.selectbox("Feature", offered, format_func=lambda one: every[one].title)
        feature, encoded = every[at], dict(history.now.values).get(at, 0.0)
        now = float(f"{feature.decode(np.array([encoded]))[0]:.6g}")

        def change(value: float) -> None:
            edited = history.now.with_values({at: feature.encode(value)})
            history.add(edited, f"Set {literal(feature.title)} to {value:g}.")

        chosen = widgets.showing("feature-value", now, change)
        st.number_input("Its value", -1e15, 1e15, now, 1.0, "%g", **chosen)
