"""The controls of a Policy, which Decide and Predict share."""

from collections.abc import Collection

import streamlit as st

from rcp_core.base.options import options_of
from rcp_core.data.graph import Graph
from rcp_core.predict.groupings import BUILT_IN, offered_columns
from rcp_core.predict.policy import BY_CLASSES, Policy
from ui.shell import controls
from ui.shell.options import CONTROLS


def draw_groups(graph: Graph, label: str, without: Collection[str] = ()) -> str:
    """Draw the choice of groups, and return it.

    A link's value stays among the choices, so that the engine can say what is wrong with it.
    """
    now, columns = str(controls.value("group_by")), offered_columns(graph)
    usual = [one for one in ("", *BY_CLASSES, *BUILT_IN) if one not in without]
    choices = list(dict.fromkeys([*usual, *columns, now]))
    titles = {"": "No groups", "class": "Class", "cluster": "Cluster of classes"}
    titles |= {one: one.capitalize() for one in BUILT_IN}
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


def draw(graph: Graph) -> Policy:
    """Draw every choice of `rcp predict`, and return them as a Policy."""
    deciding, grouping, shifting = st.columns(3, gap="medium")
    with deciding:
        decides = controls.draw("decide")
        controls.draw("max_error", disabled=not decides)
        controls.draw("despite_shift", disabled=not decides)
    with grouping:
        pac = controls.draw("pac")
        controls.draw("confidence", disabled=not (decides or pac))
    with shifting, st.container(gap="xsmall"):
        draw_groups(graph, CONTROLS["group_by"].label)
        with st.container(horizontal=True):
            controls.draw("reweight")
            controls.draw("calibrate_on")
    chosen = {field: controls.value(field) for field in options_of(Policy)}
    if not decides:
        chosen["max_error"] = None
    return Policy(**chosen)
