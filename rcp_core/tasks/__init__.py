"""What depends on the kind of target: the loss, the scores, the regions and their measures."""

from rcp_core.data.graph import Graph
from rcp_core.tasks.classification import Classification
from rcp_core.tasks.task import Task


def task_of(graph: Graph | None) -> Task:
    """The task that a graph's targets pose. Every graph has classes so far."""
    return Classification()
