"""Traces of training on the plane, from the cache or from the worker."""

from collections.abc import Sequence

from rcp_core.base.errors import RcpError
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.graph import Graph
from rcp_core.models.settings import Settings
from ui.jobs import polling, resources
from ui.jobs.memory import by_content, remembered_once_found
from ui.traces.recording import recording
from ui.traces.trace import TrainingTrace, load_trace


def plane(layout: str) -> Graph:
    """Return the plane's graph in this layout."""
    return resources.graph(resources.origin("plane", DatasetParams(layout=layout)))


stored = remembered_once_found(load_trace, by_content)


def trace(graph: Graph, settings: Settings) -> TrainingTrace:
    """Return a trace that is `ready`."""
    if not (found := stored(graph, settings)):
        raise RcpError("A recorded training has left the cache. Reload the page.")
    return found


def ready(graph: Graph, wanted: Sequence[Settings]) -> bool:
    """Whether all these traces are stored. If not, ask the worker, and draw its progress."""
    if all(stored(graph, one) for one in wanted):
        return True
    polling.follow("recording", recording(graph, wanted))
    return False
