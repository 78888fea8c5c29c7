"""What training leaves behind."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import silent
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED, Split
from rcp_core.models import goals
from rcp_core.models.methods import METHODS
from rcp_core.models.model import FittedNodes, GivenModel, Model
from rcp_core.models.settings import Settings
from rcp_core.tasks import REGRESSION


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """One seed's split, and the output of the model that was trained on it. `train` makes one.

    Example:
        >>> from rcp_core import load_graph, train
        >>> run = train(load_graph("synthetic", size=100))
        >>> run.probabilities.shape, len(run.split.pool)
        ((100, 5), 53)
    """

    model: Model  # internal: it can predict for an edited graph
    split: Split
    logits: np.ndarray  # (nodes, classes) float32; for a number, the same as `outputs`
    history: pd.DataFrame  # a row for each epoch of the last stage; row 0 is before any update
    chosen_epoch: int
    device: str  # where it was trained
    evidence: np.ndarray | None = None  # internal: what a later stage reads, beside the logits
    exact: np.ndarray | None = None  # internal: a user's own output, to the last digit
    trained_on: str = ""  # internal: see `training_mark`

    @property
    def settings(self) -> Settings:
        """The settings as really used: those that the method ignores are at their defaults."""
        return self.model.settings

    @cached_property
    def outputs(self) -> np.ndarray:
        """Internal: the probabilities or, for a number, the columns of `Estimates`."""
        return self.model.task.outputs(self.logits) if self.exact is None else self.exact

    @property
    def probabilities(self) -> np.ndarray:
        """Every node's class probabilities, as a (nodes, classes) float64 array."""
        if self.model.task is REGRESSION:
            raise RcpError("A number has no probabilities. For its intervals, use fit and predict.")
        return self.outputs

    @property
    def weighted_probabilities(self) -> np.ndarray:
        """Internal: the probabilities, divided by the method's costs if it has any."""
        return goals.weighted_probabilities(self.probabilities, self.settings, self.model.weights)

    def __repr__(self) -> str:
        return f"Run({self.settings.method!r}, seed {self.settings.seed})"


def given_run(graph: Graph, settings: Settings, split: Split) -> Run:
    """The run of a user's own model, whose output the graph holds. Nothing is trained."""
    model = GivenModel(settings, FittedNodes.of_split(graph, split))
    (logits, _), mark = model.output(graph, silent), training_mark(graph, split)
    exact = model.predict(graph)
    return Run(model, split, logits, pd.DataFrame(), 0, "cpu", exact=exact, trained_on=mark)


def labels_used(graph: Graph, run: Run) -> int:
    """How many labels were fitted on the way to this run's probabilities.

    Labels that only stopped training or chose a setting do not count. For a user's own model, the
    rows that are marked as having trained it do.
    """
    method = METHODS[run.settings.method]
    nodes = np.concatenate([getattr(run.split, part) for part in method.fitted_on])
    if graph.own_output is not None and not method.conformal:
        # Only conformal training reads train nodes that the user's model did not.
        nodes = np.setdiff1d(nodes, run.split.train)
    return len(np.union1d(nodes, np.flatnonzero(graph.in_own_model)))


def training_mark(graph: Graph, split: Split) -> str:
    """Hash what a run saw: the graph, which nodes have labels, and the labels outside the pool."""
    targets = graph.targets.copy()
    targets[split.pool] = np.where(graph.labels[split.pool] == UNLABELLED, UNLABELLED, 0)
    return graph.fingerprint_with(targets)
