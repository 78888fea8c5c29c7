"""The nodes as a table, whose selection is the canvas's."""

import numpy as np
import streamlit as st

from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.predict.set_table import as_lists
from ui.jobs import resources
from ui.shell import controls
from ui.shell.page import set_column, table

KEY = "nodes"
TITLES = {
    "node": "Node",
    "name": "Name",
    "set": "Set",
    "label": "True class",
    "outcome": "Outcome",
    "size": "Size",
    "prediction": "Likeliest class",
    "part": "Role",
    "change": "Change",
}


def show(nodes: NodeSets, listed: np.ndarray, selected: int | None, hidden: np.ndarray) -> None:
    """Draw the table. A node chosen elsewhere comes first, because code cannot scroll it."""
    state, rows, graph = st.session_state, np.flatnonzero(listed), nodes.after.graph
    if selected != state.get("table-pick"):
        state["table-first"] = selected
    first = state.get("table-first")
    if first is not None and first < len(listed):
        rows = np.concatenate([[first], rows[rows != first]])
    state[KEY] = {"selection": {"rows": np.flatnonzero(rows == selected).tolist()}}

    def pick() -> None:
        for row in state[KEY]["selection"]["rows"]:
            state["table-pick"] = int(rows[row])
            controls.assign({"node": str(graph.node_ids[rows[row]])})

    shown, whole = nodes.table_hiding(hidden).iloc[rows], nodes.table.iloc[rows]
    shown = shown.assign(set=as_lists(shown["set"]))
    if (names := resources.names(graph)) is not graph.node_ids:
        shown = shown.assign(name=names[rows])
    titles = TITLES | {"set": set_column("Set", graph.class_names)}
    looks = {"column_order": list(titles), "column_config": titles, "row_height": 28, "height": 340}
    table(shown, KEY, whole, on_select=pick, selection_mode="single-row", **looks)
