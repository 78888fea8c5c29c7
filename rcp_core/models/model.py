"""A trained model: named weights, and the way to apply them to a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, portion, silent
from rcp_core.data.columns import listing
from rcp_core.data.graph import Graph
from rcp_core.data.sealing import seal
from rcp_core.data.spelling import positions
from rcp_core.data.split import Part, Split, blank_targets, split_of_parts
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings
from rcp_core.tasks import Task, task_of


@dataclass(frozen=True, eq=False)
class FittedNodes:
    """The nodes of the graph at the fit. Some methods read their labels again when they predict."""

    ids: np.ndarray | None  # None if they are a later graph's first rows, as after an edit
    parts: np.ndarray  # each node's `Part` of the split
    labels: np.ndarray  # their classes' positions, or their values

    @classmethod
    def of_split(cls, graph: Graph, split: Split) -> "FittedNodes":
        """Return a run's nodes, without ids and without the labels of the pool."""
        parts = split.parts(graph.labels, np.ones(len(split.pool), bool))
        return cls(None, parts, split.without_pool(graph.targets))

    def rows_in(self, graph: Graph) -> np.ndarray:
        """Return each fitted node's position in the graph, or −1 where it is gone."""
        if self.ids is None:
            return np.arange(len(self.parts))
        return pd.Index(graph.node_ids).get_indexer(self.ids)

    def known_in(self, graph: Graph, settings: Settings) -> tuple[Split, np.ndarray, np.ndarray]:
        """Locate the train and correction nodes in a graph that may have changed since the fit.

        Returns their split, labels for them alone, and their rows in the order of training.
        """
        rows, at_fit = self.rows_in(graph), split_of_parts(self.parts)
        if METHODS[settings.method].cross_validates:
            at_fit = at_fit.without_validation()
        present = at_fit.known[rows[at_fit.known] >= 0]
        parts = np.full(graph.num_nodes, Part.NEW)
        labels = blank_targets(self.labels, graph.num_nodes)
        parts[rows[present]], labels[rows[present]] = self.parts[present], self.labels[present]
        split = split_of_parts(parts).without_validation()
        return split, labels, rows[at_fit.shuffled_known(settings.seed)]


@dataclass(frozen=True, eq=False)
class Model:
    """One stage's settings and weights. With its earlier stage, it predicts for any graph."""

    KIND: ClassVar[str] = "trained"  # what a saved predictor calls this class

    settings: Settings
    nodes: FittedNodes
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    start: "Model | None" = None  # the model whose output this one reads

    @property
    def task(self) -> Task:
        """The kind of target that it was trained on."""
        return task_of(self.nodes.labels)

    @property
    def stages(self) -> list["Model"]:
        """The models that lead to this one, from the first stage to this one itself."""
        return [*(self.start.stages if self.start else ()), self]

    @property
    def is_whole(self) -> bool:
        """Whether every stage has its weights. A stored result may lack them."""
        method = METHODS[self.settings.method]
        has_start = self.start.is_whole if self.start else method.starts_from is None
        return has_start and bool(self.weights or not method.has_weights)

    def with_nodes(self, nodes: FittedNodes) -> "Model":
        """The same model, with these as the fitted nodes of every stage."""
        return replace(self, nodes=nodes, start=self.start and self.start.with_nodes(nodes))

    def predict(
        self, graph: Graph, progress: Progress = silent, device: str = "auto"
    ) -> np.ndarray:
        """Return the float64 probabilities or estimates, without reading the graph's labels.

        `device` is auto, cpu or cuda, whichever device the model was trained on.
        """
        logits, _ = self._moved_to(device).output(graph, progress)
        if not self.task.are_usable(logits, graph):
            nothing = f"they give no {self.task.words.region}s"
            raise RcpError(f"The predictor's weights are damaged: {nothing}. Fit again.")
        return self.task.outputs(logits)

    def output(self, graph: Graph, progress: Progress) -> tuple[np.ndarray, np.ndarray | None]:
        """Compute the logits, and any evidence for a later stage, on the settings' device."""
        from rcp_core.models.learning.devices import on_device
        from rcp_core.models.learning.inputs import BatchMember, GraphTensors
        from rcp_core.models.learning.trainer import apply_weights

        split, labels, order = self.nodes.known_in(graph, self.settings)
        member = BatchMember(self.settings, split, labels, np.empty(0), order=order)
        if self.start:
            logits, evidence = self.start.output(graph, portion(progress, 0, 0.5))
            member = replace(member, start=logits, evidence=evidence)
        progress(f"applying {self.settings.method}", 0.5 if self.start else 0)
        (output,) = on_device(
            self.settings.device,
            lambda device: [apply_weights(GraphTensors(graph, device), member, self.weights)],
        )
        return output.logits, output.evidence

    def _moved_to(self, device: str) -> "Model":
        start = self.start and self.start._moved_to(device)
        return replace(self, settings=replace(self.settings, device=device), start=start)

    def adopt(self, graph: Graph, class_names: tuple[str, ...]) -> Graph:
        """Return the graph with this model's classes and without labels."""
        if self.start:
            return self.start.adopt(graph, class_names)
        blank = blank_targets(graph.labels, graph.num_nodes)
        return replace(graph, class_names=class_names, labels=blank)


class GivenModel(Model):
    """A user's own model. It has no weights, because its output comes with each graph."""

    KIND: ClassVar[str] = "given"

    @property
    def is_whole(self) -> bool:
        """Always true, since there are no weights to lack."""
        return True

    def predict(
        self, graph: Graph, progress: Progress = silent, device: str = "auto"
    ) -> np.ndarray:
        """Return the output that the graph holds."""
        if graph.own_output is None:
            raise RcpError(
                "This predictor was fitted on your own model's output. Give that model's "
                "output for the current nodes."
            )
        return graph.own_output

    def output(self, graph: Graph, progress: Progress) -> tuple[np.ndarray, None]:
        """Return the graph's own output as a learner would, and no evidence."""
        return self.task.logits(self.predict(graph)), None

    def adopt(self, graph: Graph, class_names: tuple[str, ...]) -> Graph:
        """Also put the columns of the graph's probabilities in the order of `class_names`."""
        probabilities, classes = self.predict(graph), positions(graph.class_names, class_names)
        if not class_names:
            return super().adopt(graph, class_names)
        if sorted(classes) != list(range(len(class_names))):
            raise RcpError(
                f"The predictor's classes are {listing(class_names)}, and {graph.name} has columns "
                f"for {listing(graph.class_names)}."
            )
        aligned = replace(graph, own_output=seal(probabilities[:, classes.argsort()]))
        return super().adopt(aligned, class_names)
