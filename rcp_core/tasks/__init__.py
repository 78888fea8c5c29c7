"""What depends on the kind of target: its methods, its loss, its figures and its words."""

import numpy as np

from rcp_core.data.graph import Graph
from rcp_core.data.split import are_values
from rcp_core.tasks.classification import Classification
from rcp_core.tasks.regression import Regression
from rcp_core.tasks.task import Task

__all__ = ["CLASSIFICATION", "REGRESSION", "Task", "task_of"]

CLASSIFICATION, REGRESSION = Classification(), Regression()


def task_of(targets: Graph | np.ndarray) -> Task:
    """Return the task that a graph, or its `targets`, pose."""
    is_number = are_values(targets.targets if isinstance(targets, Graph) else targets)
    return REGRESSION if is_number else CLASSIFICATION
