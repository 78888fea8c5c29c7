"""Export's predictor: the worker fits it when it is asked for, and the page hands it over."""

import numpy as np
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.data.split import PARTS, Part
from rcp_core.evaluation.reports.recipe import fit_command, predict_command
from rcp_core.models.applicable import as_fitted, settings_read
from rcp_core.models.settings import Settings
from rcp_core.predict.file_format import to_bytes
from rcp_core.predict.predictor import Predictor
from rcp_core.training.fitting import Fitting
from rcp_core.training.jobs import specs
from rcp_core.training.store import load_run
from ui.jobs import polling
from ui.jobs.memory import remembered
from ui.shell.page import download
from ui.shell.result import Result

FILE = "predictor.rcp"


def show(result: Result, rule: Rule, alpha: float) -> None:
    """Offer the predictor's file, or a button to fit it, and the same as commands."""
    fitting = _fitting(result.graph, result.settings)
    st.markdown(
        "One file that makes sets on a newer graph, under **Your data** or with `rcp predict`. "
        f"{_own_split(fitting.graph)} Its sets may therefore differ from those above."
    )
    run = load_run(fitting.split_graph, fitting.stages[-1])
    if run and run.model.is_whole:
        _offer(fitting.predictor_of(run, rule))
    elif st.session_state.get("fit-asked") == (asked := (result.graph, result.settings)):
        polling.follow("training", specs.training(fitting.split_graph, fitting.stages))
    else:
        polling.Poller("training").withdraw()
        st.button("Fit a predictor", on_click=st.session_state.update, args=[{"fit-asked": asked}])
    st.caption("The same in a terminal. Give the second line the graph as it is by then.")
    fit = fit_command(result.origin, fitting.settings, rule, FILE)
    st.code(f"{fit}\n{predict_command(FILE, result.origin, alpha)}", "bash", wrap_lines=True)


@remembered
def _fitting(graph: Graph, settings: Settings) -> Fitting:
    graph = as_fitted(graph, settings)
    return Fitting(graph, Settings(**settings_read(graph, settings)))


def _own_split(graph: Graph) -> str:
    if graph.given_parts is not None:
        return (
            "It follows your split column, and takes any part that the column lacks from its train "
            "rows."
        )
    if graph.times is not None:
        return "It is trained afresh on the earliest labels, and all later ones set its threshold."
    return (
        "It is trained afresh on a random part of the labels, and all the others set its threshold."
    )


def _offer(predictor: Predictor) -> None:
    counts = np.bincount(predictor.model.nodes.parts, minlength=len(PARTS))[: Part.TEST]
    parts = ", ".join(f"{n:,} {part}" for part, n in zip(PARTS, counts, strict=False) if n)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Predictor", lambda: to_bytes(predictor), FILE, type="primary")
        st.caption(f"Nodes: {parts}. The file holds every node's id, and these nodes' labels.")
    if predictor.split_caveat and predictor.rule.calibrated:
        st.warning(predictor.split_caveat)
