"""Playground: watch conformal training move the sets, on points in a plane."""

import math
from typing import Any

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.data.datasets.plane import LAYOUTS
from rcp_core.data.graph import Graph
from rcp_core.models.settings import PRESETS, Settings
from ui.jobs import polling
from ui.live import parts
from ui.live.frames import View
from ui.pages.playground.view import playground
from ui.shell import controls, link
from ui.shell.options import MAIN_TRAINING
from ui.text import literal
from ui.traces import loading
from ui.traces.recording import recording
from ui.traces.trace import TRACE_ALPHA, TRACE_SCORE, TrainingTrace, config, control_of, opening_of
from ui.traces.view import EPOCH

MODEL = ("capacity", "plane_listening")
RUNS = 5  # that the link to Overview asks for


def page() -> None:
    """Draw the sidebar and the two planes, which stay on screen while new ones train."""
    layout, chosen = _sidebar()
    graph = loading.plane(layout)
    with st.container(key="recording"):
        found = _obtain(graph, [control_of(chosen), chosen])
        if found:
            st.session_state["playground"] = graph, *found
        elif "playground" in st.session_state:
            st.container(key="stale").caption(
                ":orange-badge[Earlier result] The page still shows your last setting."
            )
    if "playground" not in st.session_state:
        return
    with st.container(key="result"):
        epoch = st.session_state.get("playground-epoch", EPOCH.default)
        _, spec = st.session_state.get("playground-job", (None, None))
        stopped = bool(polling.Poller("recording", spec).stop)
        view = View(playground, (*st.session_state["playground"], stopped), (EPOCH,))
        show = parts.following(view, epoch=epoch)
        show("headline")
        parts.control(EPOCH, epoch, _keep_epoch)
        show("planes")
        _link_to_overview(layout, chosen)


def _sidebar() -> tuple[str, Settings]:
    with st.sidebar, st.container(gap="xsmall"):
        layout = controls.draw("layout")
        st.caption(LAYOUTS[layout].description)
        loss = {field: controls.draw(field) for field in ("lambda_", "tau", "kappa")}
        capacity, listening = map(controls.draw, MODEL)
        st.button("Defaults", on_click=controls.reset, args=("layout", *MAIN_TRAINING, *MODEL))
    return layout, config(capacity, listening=listening, **loss)


def _obtain(graph: Graph, wanted: list[Settings]) -> list[TrainingTrace] | None:
    """Return the whole traces or, while those are being recorded, their openings."""
    missing = [one for one in dict.fromkeys(wanted) if not loading.stored(graph, one)]
    found = [loading.stored(graph, one) or loading.stored(graph, opening_of(one)) for one in wanted]
    shown = list(filter(None, found)) if all(found) else None
    if shown and all(one.is_whole for one in shown):
        polling.Poller("recording").withdraw()
        st.session_state.pop("playground-job", None)
        return shown
    # The job stays the same while its parts arrive, or the worker would start again.
    held, spec = st.session_state.get("playground-job", (None, None))
    if held != (graph, wanted):
        spec = recording(graph, [*map(opening_of, missing), *missing])
        st.session_state["playground-job"] = (graph, wanted), spec
    try:
        openings = len(spec.arguments["settings"]) // 2
        polling.follow("recording", spec, math.inf if shown else openings)
    except RcpError as error:
        st.error(literal(str(error)))
    return shown


def _keep_epoch(epoch: Any) -> None:
    st.session_state["playground-epoch"] = epoch


def _link_to_overview(layout: str, chosen: Settings) -> None:
    fields = (*PRESETS["plane"], *MAIN_TRAINING, "width", "listening")
    state = {"dataset": "plane", "layout": layout, "alpha": TRACE_ALPHA, "score": TRACE_SCORE}
    state |= {field: getattr(chosen, field) for field in fields} | {"runs": RUNS}
    link.page_link(f"Is it luck? Measure this setting over {RUNS} runs", "overview", state)


page()
