"""The nodes as a table, whose selection is the canvas's."""

import numpy as np
import streamlit as st

from rcp_core.evaluation.diagnosis.nodes import NodeSets
from ui.shell import controls
from ui.shell.page import table

KEY = "nodes"
ORDER = ("node", "size", "outcome", "label", "set", "prediction", "part", "change")


def show(nodes: NodeSets, listed: np.ndarray, selected: int | None, hidden: np.ndarray) -> None:
    """Draw the table. A node chosen elsewhere comes first, because code cannot scroll it."""
    state, rows = st.session_state, np.flatnonzero(listed)
    if selected != state.get("table-pick"):
        state["table-first"] = selected
    first = state.get("table-first")
    if first is not None and first < len(listed):
        rows = np.concatenate([[first], rows[rows != first]])
    state[KEY] = {"selection": {"rows": np.flatnonzero(rows == selected).tolist()}}

    def pick() -> None:
        for row in state[KEY]["selection"]["rows"]:
            state["table-pick"] = int(rows[row])
            controls.assign({"node": str(nodes.after.graph.node_ids[rows[row]])})

    looks = {"column_order": ORDER, "row_height": 28, "height": 340}
    shown, whole = nodes.table_hiding(hidden).iloc[rows], nodes.table.iloc[rows]
    table(shown, KEY, whole, on_select=pick, selection_mode="single-row", **looks)
