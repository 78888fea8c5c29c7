"""What all visitors share: the worker, and the graphs and results that are in memory."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from rcp_core.base.cache import mark_used
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES, SNAPS_SIMILAR
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.datasets.catalogue import DATASETS, load_graph, params_of
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.data.graph import Graph
from rcp_core.data.names import find_nodes, node_names
from rcp_core.data.similarity import similar_path
from rcp_core.evaluation.diagnosis import chance, confusion, groups
from rcp_core.evaluation.diagnosis.drift import Drift, labelled_up_to
from rcp_core.evaluation.diagnosis.examples import example_nodes
from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.evaluation.diagnosis.selective import SelectiveEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports.recipe import Origin
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings
from rcp_core.predict.policy import Policy
from rcp_core.predict.prediction import Prediction
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.queue import JobQueue
from rcp_core.training.jobs.specs import JobSpec
from rcp_core.training.store import load_run, result_path
from ui.jobs.memory import by_content, remembered, remembered_once_found


@st.cache_resource(show_spinner=False, on_release=JobQueue.close)
def job_queue() -> JobQueue:
    """Return the one queue that all visitors share."""
    return JobQueue()


def ticket(purpose: str) -> tuple[str, str]:
    """This visitor's place in the queue for one purpose."""
    return st.session_state.setdefault("visitor", uuid.uuid4().hex), purpose


def origin(name: str, params: DatasetParams) -> Origin:
    """Return the call that loads this built-in dataset."""
    used = {field: getattr(params, field) for field in params_of(name)}
    return Origin("load_graph", {"name": name, **used})


def download_for(dataset: str) -> JobSpec | None:
    """What the worker must fetch before this dataset can be loaded."""
    source = DATASETS[dataset].source if dataset in DATASETS else None
    if isinstance(source, PublishedFile) and not source.local_path():
        return specs.download(source)
    return None


def needs_search(of: Graph, score: str) -> bool:
    """Whether the worker must search for similar nodes before this score can be computed."""
    if "similar" not in SCORES[score].reads:
        return False
    mark_used(path := similar_path(of, SNAPS_SIMILAR))
    return not path.exists()


def graph(of: Origin) -> Graph:
    """Return the graph that this call loads, from memory if it is there."""
    return _graph(*of.arguments.items())


@remembered
def _graph(*arguments: tuple[str, Any]) -> Graph:
    return load_graph(**dict(arguments))


def run(of: Graph, settings: Settings) -> Run | None:
    """Return the stored run for these settings, or None if it is not trained yet."""
    mark_used(result_path(of, settings))  # also when it comes from memory
    return _run(of, settings)


_run = remembered_once_found(load_run, by_content)


def runs(of: Graph, wanted: Sequence[Settings]) -> tuple[Run, ...] | None:
    """Return all of these runs, or None while any is still to be trained."""
    found = tuple(filter(None, (run(of, settings) for settings in wanted)))
    return found if len(found) == len(wanted) else None


@remembered
def evaluation(of: Graph, trained: tuple[Run, ...], rule: Rule) -> Evaluation:
    """Return the evaluation of these runs under this rule, shared by all visitors."""
    return Evaluation(of, trained, rule)


node_sets: Callable[[Evaluation, Evaluation, float], NodeSets] = remembered(NodeSets)
group_table = remembered(groups.Grouped.table)
reliability = remembered(confusion.reliability)
shuffles = remembered(chance.shuffle)
selective: Callable[[Evaluation, Policy], SelectiveEvaluation] = remembered(SelectiveEvaluation)
decisions = remembered(SelectiveEvaluation.table)
drift: Callable[[Graph, float, Evaluation], Drift] = remembered(Drift)
early_graph = remembered(labelled_up_to)


@remembered
def repair_warnings(of: Drift, repair: str, alpha: float) -> list[str]:
    """Return the warnings that come with one repair of a shift."""
    return of.report(repair, alpha).adjustment_warnings


@remembered
def grouped(of: Evaluation, by: str, column: str) -> groups.Grouped:
    """Group the nodes by a built-in grouping or, if `by` is none, by the user's `column`."""
    return groups.Grouped(of, groups.GROUPINGS.get(by) or groups.by_column(column))


@remembered
def shortlisted(of: SelectiveEvaluation, max_error: float, alpha: float, pac: bool) -> Prediction:
    """Return the prediction that holds shortlists for the nodes left for review."""
    return of.shortlists(of.used, max_error, alpha, pac)[0]


examples = remembered(example_nodes)
matches = remembered(find_nodes)
names = remembered(node_names)


def position(of: Graph, text: str) -> int | None:
    """Return the node that this id or name most likely means, if any."""
    return next(map(int, matches(of, text)), None)


def node_title(of: Graph, node: int) -> str:
    """Return a node's name or, if that is only a number, "Node 17"."""
    name = str(names(of)[node])
    return f"Node {name}" if name.isdecimal() else name
