"""What a visitor has brought to the steps of Your data, and the predictor that comes of it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.reports.recipe import Origin
from rcp_core.models.applicable import (
    as_fitted,
    score_to_fit,
    settings_read,
    settings_to_fit,
    usable_methods,
)
from rcp_core.models.methods import AUTO
from rcp_core.models.settings import Settings
from rcp_core.predict.predictor import Predictor
from rcp_core.predict.scoring import check_score
from rcp_core.training.fitting import Fitting
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.applying import Applying
from rcp_core.training.memory_estimate import MOST_BYTES, peak_bytes
from rcp_core.training.store import load_run
from ui.jobs import polling, resources
from ui.shell import menu

FILE = "predictor.rcp"
LIGHTER = "same-labels"  # for a graph on which auto would pass the app's bound on memory


@dataclass(eq=False)
class Flow:
    """A graph with what to fit on it, or with a saved predictor. It stays in its session."""

    graph: Graph
    origin: Origin
    settings: Settings = field(default_factory=Settings)
    rule: Rule = field(default_factory=Rule)
    predictor: Predictor | None = None  # once it is fitted, or if it was uploaded
    saved_as: str = ""  # the name of an uploaded predictor
    key: Hashable = None  # of the upload and the choices that it was read from, if it was
    is_lighter: bool = False  # whether LIGHTER stands in for auto
    applying: Applying | None = None  # once the last step has been opened

    @classmethod
    def with_defaults(cls, graph: Graph, origin: Origin, key: Hashable) -> "Flow":
        """Return the flow that fits what `rcp fit` would with no flags, if the app can."""
        flow = cls(graph, origin, settings_to_fit(graph, Settings()), key=key)
        is_lighter = flow.settings.method == AUTO and peak_bytes(graph, flow.settings) > MOST_BYTES
        lighter = LIGHTER if LIGHTER in usable_methods(graph) else "base"
        flow.choose(lighter if is_lighter else flow.settings.method)
        flow.is_lighter = is_lighter
        return flow

    @property
    def file(self) -> str:
        """The predictor's name in a command."""
        return self.saved_as or FILE

    def choose(self, method: str) -> None:
        """Fit this method in place of the last one, with its own defaults."""
        self.settings = settings_to_fit(self.graph, Settings(method=method))
        self.rule = replace(Rule(), score=score_to_fit(self.settings))
        self.predictor, self.applying, self.is_lighter = None, None, False

    def fitting(self) -> Fitting:
        """Return what must be trained."""
        graph = as_fitted(self.graph, self.settings)
        return Fitting(graph, Settings(**settings_read(graph, self.settings)))


def current() -> Flow | None:
    """Return the visitor's flow, if there is one."""
    return st.session_state.get("flow")


def begin(flow: Flow | None) -> None:
    """Put this flow in place of the visitor's last one."""
    st.session_state["flow"] = flow


def fitted(flow: Flow) -> Predictor | None:
    """Return the flow's predictor, or draw the worker's progress and return None."""
    if flow.predictor:
        return flow.predictor
    check_score(flow.graph, flow.rule.score)
    fitting = flow.fitting()
    run = load_run(fitting.split_graph, fitting.stages[-1])
    if not (run and run.model.is_whole):
        polling.follow("training", specs.training(fitting.split_graph, fitting.stages))
    elif resources.needs_search(flow.graph, flow.rule.score):
        polling.follow("similar_nodes", specs.similar_nodes(flow.graph))
    else:
        flow.predictor = fitting.predictor_of(run, flow.rule)
    return flow.predictor


def invite(title: str, about: str) -> None:
    """Draw a later step while there is nothing to do it with."""
    st.header(title, anchor=False)
    st.markdown(f"{about} It needs your files, which are kept for one visit only.")
    st.page_link(menu.page_of("data"), label="Upload them", icon=":material/arrow_forward:")
