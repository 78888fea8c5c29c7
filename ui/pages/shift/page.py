"""Shift: label nodes up to some time, and see what becomes of the guarantee afterwards."""

from dataclasses import replace
from functools import partial

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis import drift
from rcp_core.io.export.spreadsheet import to_csv
from ui.jobs import resources
from ui.live.frames import ALPHA, View
from ui.live.parts import drawn_at, following
from ui.pages.shift.view import over_time
from ui.shell import controls, menu, status, widgets
from ui.shell.options import CONTROLS, OWN
from ui.shell.page import download, only_classes, warn_of_formulas
from ui.shell.result import Request, Upload
from ui.text import count, literal


def page() -> None:
    """Train on the early labels, and draw what happens to the later nodes."""
    request = Request.from_controls()
    if resources.download_for(request.dataset) or request.graph()[0].times is None:
        _invitation()
        return
    (graph, origin), line = request.graph(), st.container(key="status")
    if not graph.class_names:
        only_classes()
        return
    with st.container(key="result"):
        finding, until = st.container(), _until(graph)
        early = Upload(resources.early_graph(graph, until), origin)
        with line:
            if not (result := status.obtain(replace(request, dataset=OWN, upload=early, runs=1))):
                return
            about = DATASETS[request.dataset].description if request.dataset in DATASETS else ""
            st.caption(
                f"{result.describe()} · {graph.num_nodes:,} nodes, {graph.num_edges:,} edges. "
                f"{about}"
            )
        rule = replace(controls.chosen(Rule), class_conditional=False)
        alpha = controls.value("alpha")
        shifted = resources.drift(graph, until, result.chosen(rule))
        repair = controls.draw_tabs("remedy", label_visibility="visible")
        show = following(View(over_time, (shifted, repair), (ALPHA,)), alpha=alpha)
        with finding:
            show("finding")
        show("evidence")
        with st.container(key="prose"):
            for warning in resources.repair_warnings(shifted, repair, alpha):
                st.warning(literal(warning))
        show("repairs")
        st.subheader("Could the change be noticed without later labels?", anchor=False)
        show("alarm")
        _sample(shifted)
        drawn_at(alpha=alpha)


def _invitation() -> None:
    st.header("Does the promise hold next year?", anchor=False)
    st.markdown(
        "Label nodes up to some time, watch the coverage of those that came later, and try the "
        "repairs. That takes a time for each node, which the chosen graph lacks."
    )
    label, change = f"Use {DATASETS[drift.OPENING_GRAPH].title}", {"dataset": drift.OPENING_GRAPH}
    st.button(label, type="primary", on_click=controls.assign, args=(change,))
    st.page_link(
        menu.page_of("data"), label="Upload a time column", icon=":material/arrow_forward:"
    )


def _until(graph: Graph) -> float:
    """A time that does not suit this graph gives way to one that does."""
    option, now = CONTROLS["until"], float(controls.value("until"))
    stops, spelled = drift.stops(graph), partial(drift.spelled_time, graph)
    suits = now in stops if graph.is_dated else stops[0] <= now <= stops[-1]
    now = now if suits else stops[len(stops) // 2]
    if not stops[1:]:
        st.caption(
            f"{option.label} {spelled(now)}, the only time with enough labels on both sides."
        )
        return now
    st.select_slider(
        option.label,
        sorted({*stops, now}),
        now,
        format_func=spelled,
        help=option.help,
        **widgets.showing("until", now, lambda new: controls.assign({"until": new})),
    )
    return now


def _sample(shifted: drift.Drift) -> None:
    rows = shifted.to_label()
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Sample to label", lambda: to_csv(rows), "to-label.csv", type="primary")
        st.caption(
            f"{count(len(rows), 'later node')}, drawn at random. Fit a predictor under Your "
            "data first. Then add their labels, upload both, and calibrate on the new labels."
        )
    warn_of_formulas(rows["node"].tolist())


try:
    page()
except RcpError as error:
    st.error(literal(str(error)))
