"""A visitor's edits. They live in that visitor's session alone, with a history for each node."""

from dataclasses import dataclass, field

import streamlit as st

from rcp_core.data.editing import EditedNode
from rcp_core.data.graph import Graph
from ui.pages.graph.what_if.features import blank_node


@dataclass
class History:
    """One node as it was, and then after each edit."""

    versions: list[EditedNode]
    done: list[str] = field(default_factory=list)  # each edit in words, as Markdown
    problem: str = ""  # why the last attempt changed nothing

    @property
    def now(self) -> EditedNode:
        """The node with all its edits."""
        return self.versions[-1]

    def add(self, edited: EditedNode, words: str) -> None:
        """Record an edit, unless it changes nothing."""
        self.problem = ""
        if edited != self.now:
            self.versions.append(edited)
            self.done.append(words)

    def keep(self, edits: int) -> None:
        """Take back all but so many edits, from the first."""
        del self.versions[edits + 1 :], self.done[edits:]
        self.problem = ""


def history_of(graph: Graph, node: int) -> History:
    """Return this visitor's edits of a node. The position after the last node is a new one."""
    histories = st.session_state.setdefault("edits", {})
    if (key := (graph.fingerprint, node)) not in histories:
        is_new = node == graph.num_nodes
        histories[key] = History([blank_node(graph) if is_new else EditedNode.of(graph, node)])
    return histories[key]
