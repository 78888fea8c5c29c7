"""The choice of groups for a Policy, which the two pages that decide share."""

from collections.abc import Collection

import streamlit as st

from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis.groups import OF_INTERVALS
from rcp_core.predict.groupings import offered_columns
from rcp_core.predict.policy import BY_CLASSES
from ui.shell import controls
from ui.shell.options import CONTROLS


def draw_groups(graph: Graph, label: str, without: Collection[str] = ()) -> str:
    """Draw the choice of groups, and return it.

    A link's value stays among the choices, so that the engine can say what is wrong with it.
    """
    now, columns = str(controls.value("group_by")), offered_columns(graph)
    built_in = (
        (*BY_CLASSES, "degree", "community", "agreement") if graph.class_names else OF_INTERVALS
    )
    usual = [one for one in ("", *built_in) if one not in without]
    choices = list(dict.fromkeys([*usual, *columns, now]))
    titles = {one: one.capitalize() for one in built_in}
    titles |= {"": "No groups", "cluster": "Cluster of classes"}
    titles |= {one: f"Column {one}" for one in columns}
    st.selectbox(
        label,
        choices,
        choices.index(now),
        lambda one: titles.get(one, one),
        help=CONTROLS["group_by"].help,
        **controls.bound("group_by"),
    )
    return now
