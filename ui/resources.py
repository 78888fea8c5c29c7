"""What all visitors share: the worker, and the graphs and results that are in memory."""

import dataclasses
import uuid
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import streamlit as st

from rcp_core.conformal.sets import Rule
from rcp_core.diagnosis import chance, groups
from rcp_core.diagnosis.nodes import NodeSets
from rcp_core.graphs.catalogue import DATASETS, load_graph
from rcp_core.graphs.embedded import Dials
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.published import PublishedFile
from rcp_core.progress import Progress
from rcp_core.runs.evaluation import Evaluation
from rcp_core.runs.jobs import JobQueue
from rcp_core.runs.result import Run
from rcp_core.runs.store import load_run
from rcp_core.settings import Settings


@st.cache_resource(show_spinner=False, on_release=JobQueue.close)
def job_queue() -> JobQueue:
    return JobQueue()


def ticket(purpose: str) -> tuple[str, str]:
    """This visitor's place in the queue for one purpose."""
    return st.session_state.setdefault("visitor", uuid.uuid4().hex), purpose


def graph(name: str, dials: Dials, progress: Progress) -> Graph:
    source = DATASETS[name].source
    if isinstance(source, PublishedFile) and not source.local_path():
        load_graph(name, progress=progress)  # outside the cache, which would replay the progress
    return _graph(name, dataclasses.asdict(dials) if name == "synthetic" else {})


@st.cache_resource(show_spinner=False, max_entries=12)
def _graph(name: str, dials: dict[str, float]) -> Graph:
    return load_graph(name, **dials)  # type: ignore[arg-type]  # no dial is called progress


def run(of: Graph, settings: Settings) -> Run | None:
    try:
        return _run(of, settings)
    except LookupError:
        return None


@lru_cache(maxsize=256)
def _run(of: Graph, settings: Settings) -> Run:
    if found := load_run(of, settings):
        return found
    raise LookupError  # unlike None, an exception is not remembered


def runs(of: Graph, wanted: Sequence[Settings]) -> tuple[Run, ...] | None:
    """All of them, or None while any is still to be trained."""
    found = tuple(filter(None, (run(of, settings) for settings in wanted)))
    return found if len(found) == len(wanted) else None


@lru_cache(maxsize=48)
def evaluation(of: Graph, trained: tuple[Run, ...], rule: Rule) -> Evaluation:
    return Evaluation(of, trained, rule)


node_sets = lru_cache(maxsize=16)(NodeSets)
group_table = lru_cache(maxsize=64)(groups.group_table)
shuffles = lru_cache(maxsize=64)(chance.shuffle)


def position(of: Graph, node_id: str) -> int | None:
    """An id is found as it is spelled or, failing that, without the spaces around it."""
    matches = [np.flatnonzero(of.node_ids == text) for text in (node_id, node_id.strip())]
    return next(map(int, np.concatenate(matches)), None)
