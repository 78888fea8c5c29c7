"""Finding a node by its name or id."""

import streamlit as st

from rcp_core.data.graph import Graph
from ui.jobs import resources
from ui.shell import controls
from ui.text import literal

MOST_MATCHES = 5


def box() -> None:
    """Draw the box that sets the control `node`."""
    hint, icon = "Find by name or id", ":material/search:"
    controls.draw("node", label_visibility="collapsed", width=190, placeholder=hint, icon=icon)


def other_matches(graph: Graph) -> None:
    """Draw a button for each further node that the typed text may mean, or say that none does."""
    found = resources.matches(graph, typed := controls.value("node"))
    if typed and not len(found):
        st.warning(f"No node has the name or id {literal(typed)}.")
    if len(found) > 1:
        with st.container(key="matches", horizontal=True, vertical_alignment="center"):
            st.caption("Other matches:", width="content")
            for node in found[1 : 1 + MOST_MATCHES].tolist():
                title, change = (
                    resources.node_title(graph, node),
                    {"node": str(graph.node_ids[node])},
                )
                st.button(literal(title), f"match-{node}", on_click=controls.assign, args=[change])
