"""What all visitors share: the worker, and the graphs and results that are in memory."""

import functools
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from rcp_core.cache import mark_used
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES, SNAPS_SIMILAR
from rcp_core.diagnosis import chance, confusion, groups
from rcp_core.diagnosis.drift import Drift, labelled_up_to
from rcp_core.diagnosis.nodes import NodeSets
from rcp_core.diagnosis.triage import Triage
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.execution import orders
from rcp_core.execution.jobs import JobQueue
from rcp_core.execution.orders import Order
from rcp_core.execution.store import load_run, result_path
from rcp_core.export.recipe import Origin
from rcp_core.graphs.built_in import Dials
from rcp_core.graphs.catalogue import DATASETS, dials_of, load_graph
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.published import PublishedFile
from rcp_core.graphs.similarity import similar_path
from rcp_core.policy import Policy
from rcp_core.prediction import Prediction
from rcp_core.result import Run
from rcp_core.settings import Settings
from ui.memory import by_content, remembered


@st.cache_resource(show_spinner=False, on_release=JobQueue.close)
def job_queue() -> JobQueue:
    return JobQueue()


def ticket(purpose: str) -> tuple[str, str]:
    """This visitor's place in the queue for one purpose."""
    return st.session_state.setdefault("visitor", uuid.uuid4().hex), purpose


def origin(name: str, dials: Dials) -> Origin:
    turned = {dial: getattr(dials, dial) for dial in dials_of(name)}
    return Origin("load_graph", {"name": name, **turned})


def download_for(dataset: str) -> Order | None:
    """What the worker must fetch before this dataset can be loaded."""
    source = DATASETS[dataset].source if dataset in DATASETS else None
    if isinstance(source, PublishedFile) and not source.local_path():
        return orders.download(source)
    return None


def needs_search(of: Graph, score: str) -> bool:
    """Whether the worker must search for similar nodes before this score can be computed."""
    if "similar" not in SCORES[score].reads:
        return False
    mark_used(path := similar_path(of, SNAPS_SIMILAR))
    return not path.exists()


def graph(of: Origin) -> Graph:
    return _graph(*of.arguments.items())


@remembered
def _graph(*arguments: tuple[str, Any]) -> Graph:
    return load_graph(**dict(arguments))


def run(of: Graph, settings: Settings) -> Run | None:
    mark_used(result_path(of, settings))  # also when it comes from memory
    try:
        return _run(of, settings)
    except LookupError:
        return None


@functools.partial(remembered, key=by_content)
def _run(of: Graph, settings: Settings) -> Run:
    if found := load_run(of, settings):
        return found
    raise LookupError  # unlike None, an exception is not remembered


def runs(of: Graph, wanted: Sequence[Settings]) -> tuple[Run, ...] | None:
    """All of them, or None while any is still to be trained."""
    found = tuple(filter(None, (run(of, settings) for settings in wanted)))
    return found if len(found) == len(wanted) else None


@remembered
def evaluation(of: Graph, trained: tuple[Run, ...], rule: Rule) -> Evaluation:
    return Evaluation(of, trained, rule)


node_sets: Callable[[Evaluation, Evaluation, float], NodeSets] = remembered(NodeSets)
group_table = remembered(groups.Grouped.table)
reliability = remembered(confusion.reliability)
shuffles = remembered(chance.shuffle)
triage: Callable[[Evaluation, Policy], Triage] = remembered(Triage)
decisions = remembered(Triage.table)
drift: Callable[[Graph, float, Evaluation], Drift] = remembered(Drift)
early_graph = remembered(labelled_up_to)


@remembered
def repair_warnings(of: Drift, repair: str, alpha: float) -> list[str]:
    return of.findings(repair, alpha).on_remedies


@remembered
def grouped(of: Evaluation, by: str, column: str) -> groups.Grouped:
    """By the user's `column`, unless `by` is one of the groupings."""
    return groups.Grouped(of, groups.GROUPINGS.get(by) or groups.by_column(column))


@remembered
def shortlisted(of: Triage, max_error: float, alpha: float, pac: bool) -> Prediction:
    return of.shortlists(of.used, max_error, alpha, pac)[0]


def position(of: Graph, node_id: str) -> int | None:
    """An id is found as it is spelled or, failing that, without the spaces around it."""
    matches = [np.flatnonzero(of.node_ids == text) for text in (node_id, node_id.strip())]
    return next(map(int, np.concatenate(matches)), None)
