"""Fit: train a predictor on the visitor's graph, and say how good it is."""

import numpy as np
import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.data.split import PARTS, Part
from rcp_core.evaluation.reports.recipe import fit_command, predict_command
from rcp_core.models.applicable import description_of, title_of, usable_methods
from rcp_core.predict.file_format import to_bytes
from rcp_core.predict.predictor import Predictor
from ui.flow import state
from ui.flow.state import Flow
from ui.flow.terms import in_page_terms
from ui.live.parts import drawn_at
from ui.shell import controls, link, widgets
from ui.shell.page import download
from ui.text import count, literal

TOO_LARGE = (
    "The method Auto would take more memory on this graph than the app allows, so one plain "
    "network is fitted. The command `rcp fit` has no such bound."
)


def page(flow: Flow, alpha: float) -> None:
    """Draw the progress of the fit and then its report, with the way on above it."""
    if flow.saved_as:
        st.header("Nothing needs fitting", anchor=False)
        st.markdown(f"You uploaded the saved predictor {literal(flow.saved_as)}.")
        _next(flow)
        return
    main, method = st.container(), st.container(key="prose")
    with method:
        _method(flow)
    with main:
        if flow.is_lighter:
            st.info(TOO_LARGE)
        if predictor := state.fitted(flow):
            _show(flow, predictor, alpha)
        else:
            st.caption(
                f"Fitting on {literal(flow.graph.name)}, which has "
                f"{count(flow.graph.num_nodes, 'node')}. The report follows by itself."
            )


def _next(flow: Flow) -> None:
    label = "Decide or find" if flow.graph.class_names else "Get the intervals"
    if st.button(label, type="primary", icon=":material/arrow_forward:"):
        link.go("predict")


def _method(flow: Flow) -> None:
    now, methods = flow.settings.method, usable_methods(flow.graph)
    if methods[1:]:
        st.selectbox(
            "Method",
            methods,
            methods.index(now),
            lambda name: title_of(flow.graph, name),
            width=300,
            **widgets.showing("fit-method", now, flow.choose),
        )
        st.caption(description_of(flow.graph, now))


def _show(flow: Flow, predictor: Predictor, alpha: float) -> None:
    assert predictor.report
    report = predictor.report.at(alpha)
    st.header(report.headline(), anchor=False)
    with st.container(horizontal=True):
        _next(flow)
        about = "One file that predicts on a newer graph, here or with `rcp predict`."
        download("Predictor", lambda: to_bytes(predictor), state.FILE, help=about)
    with st.container(key="report"):
        if predictor.split_caveat and predictor.rule.calibrated:
            st.warning(predictor.split_caveat)
        words, classes = st.columns([4, 5], gap="large")
        words.markdown("\n".join(f"- {one}" for one in report.sentences(literal, notes=False)))
        for note in report.notes:
            words.info(
                literal(in_page_terms(note)) + (" That is in step 1." if "--" in note else "")
            )
        classes.dataframe(report.table(), key="classes", hide_index=True)
        st.caption(report.small_print())
    counts = np.bincount(predictor.model.nodes.parts, minlength=len(PARTS))[: Part.TEST]
    parts = ", ".join(f"{n:,} {part}" for part, n in zip(PARTS, counts, strict=False) if n)
    with st.expander("The same in a terminal"):
        fit = fit_command(flow.origin, flow.fitting().settings, flow.rule, state.FILE)
        lines = f"{fit}\n{predict_command(state.FILE, flow.origin, alpha)}"
        st.code(lines, "bash", wrap_lines=True)
    st.caption(
        f"Labelled nodes by their role: {parts}. The predictor's file holds these nodes' labels "
        "and every node's id."
    )


with st.container(key="result"):
    try:
        if current := state.current():
            page(current, controls.value("alpha"))
        else:
            state.invite("Fit a predictor", "This step trains a model, and says how good it is.")
    except RcpError as error:
        st.error(literal(str(error)))
    drawn_at(alpha=controls.value("alpha"))
