"""The controls that say what is wanted of a prediction: decisions, a list, or sets alone."""

from typing import Any

import streamlit as st

from rcp_core.base.options import options_of
from rcp_core.data.graph import Graph
from rcp_core.predict.policy import REWEIGHTINGS, Adjustments, Policy
from ui.shell import controls, policies, widgets
from ui.shell.options import CONTROLS

WISHES = {"decide": "Decide", "find": "Find one class", "sets": "Sets only"}
FOLDED = (*options_of(Adjustments), "calibrate_on")


def draw(graph: Graph, classes: tuple[str, ...], rarest: str) -> Policy:
    """Draw the choices of `rcp predict`, and return them. A search starts at the `rarest` class."""

    def wish_for(wish: str) -> None:
        controls.assign({"decide": wish != "sets", "find": rarest if wish == "find" else ""})

    now = "find" if controls.value("find") else "decide" if controls.value("decide") else "sets"
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        st.segmented_control(
            "What do you want?",
            WISHES,
            default=now,
            required=True,
            wrap=True,
            format_func=WISHES.__getitem__,
            **widgets.showing("wish", now, wish_for),
        )
        if now == "find":
            among = list(dict.fromkeys([*classes, controls.value("find")]))
            chosen = {"find": controls.draw("find", among=among, width=230)}
            limit = controls.draw("find_by", width=210)
            chosen[limit] = controls.draw(limit, width=200)
        else:
            chosen = {"max_error": controls.draw("max_error", width=300)} if now == "decide" else {}
    adjustments = _more(graph, adjusts=now != "find")  # a list takes no adjustments
    return Policy(**chosen, **adjustments, despite_shift=controls.value("despite_shift"))


def draw_for_number(graph: Graph) -> Policy:
    """Draw the choices that apply to intervals, and return them."""
    return Policy(**_more(graph, adjusts=True))


def _more(graph: Graph, *, adjusts: bool) -> dict[str, Any]:
    chosen, now = {}, controls.value("reweight")
    weights = [one for one in REWEIGHTINGS if graph.class_names or one != "labels" or one == now]
    with st.expander("More options", any(map(_is_changed, FOLDED))):
        sure, grouped, shifted = st.columns(3, gap="medium")
        if adjusts:
            with sure:
                chosen["pac"] = controls.draw("pac")
                chosen["confidence"] = controls.draw("confidence")
            with grouped:
                chosen["group_by"] = policies.draw_groups(graph, CONTROLS["group_by"].label)
                chosen["reweight"] = controls.draw("reweight", among=weights)
        with shifted:
            chosen["calibrate_on"] = controls.draw("calibrate_on")
    return chosen


def _is_changed(field: str) -> bool:
    return bool(controls.value(field) != controls.DEFAULTS[field])
