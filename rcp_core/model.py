"""A trained model: named weights, and the way to apply them to a graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from rcp_core.errors import RcpError
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import UNLABELLED, Part, Split, split_of_parts
from rcp_core.progress import Progress, portion, silent
from rcp_core.result import probabilities_of
from rcp_core.settings import Settings


@dataclass(frozen=True, eq=False)
class FittedNodes:
    """The nodes of the graph at the fit. Some methods read their labels again when they predict."""

    ids: np.ndarray
    parts: np.ndarray  # of Part
    labels: np.ndarray

    def rows_in(self, graph: Graph) -> np.ndarray:
        """Each one's position in the graph, or −1 where it is gone."""
        return pd.Index(graph.node_ids).get_indexer(self.ids)

    def known_in(self, graph: Graph, seed: int) -> tuple[Split, np.ndarray, np.ndarray]:
        """Its train and correction nodes, their labels alone, and their order in training."""
        rows, then = self.rows_in(graph), split_of_parts(self.parts)
        present = then.known[rows[then.known] >= 0]
        parts = np.full(graph.num_nodes, Part.NEW)
        labels = np.full(graph.num_nodes, UNLABELLED)
        parts[rows[present]], labels[rows[present]] = self.parts[present], self.labels[present]
        return split_of_parts(parts), labels, rows[then.shuffled_known(seed)]


@dataclass(frozen=True, eq=False)
class Model:
    KIND: ClassVar[str] = "trained"  # what a saved predictor calls this class

    settings: Settings
    nodes: FittedNodes
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    start: "Model | None" = None  # the model whose output this one reads

    @property
    def stages(self) -> list["Model"]:
        """From the first to this one."""
        return [*(self.start.stages if self.start else ()), self]

    def predict(
        self, graph: Graph, progress: Progress = silent, device: str = "auto"
    ) -> np.ndarray:
        """(nodes, classes) float64 probabilities. It reads none of the graph's own labels.

        `device` is auto, cpu or cuda, whichever device the model was trained on.
        """
        logits, _ = self._moved_to(device).output(graph, progress)
        shape = graph.num_nodes, graph.num_classes
        if logits.shape != shape or not np.isfinite(logits.max(axis=1)).all():
            raise RcpError("The predictor's weights are damaged: they give no sets. Fit again.")
        return probabilities_of(logits)

    def output(self, graph: Graph, progress: Progress) -> tuple[np.ndarray, np.ndarray | None]:
        """The logits, and the evidence that a later stage may read, on its settings' device."""
        from rcp_core.learning.devices import on_device
        from rcp_core.learning.inputs import Member, Structure
        from rcp_core.learning.trainer import apply_weights

        split, labels, order = self.nodes.known_in(graph, self.settings.seed)
        member = Member(self.settings, split, labels, np.empty(0), order=order)
        if self.start:
            logits, evidence = self.start.output(graph, portion(progress, 0, 0.5))
            member = replace(member, start=logits, evidence=evidence)
        progress(f"applying {self.settings.method}", 0.5 if self.start else 0)
        (output,) = on_device(
            self.settings.device,
            lambda device: [apply_weights(Structure(graph, device), member, self.weights)],
        )
        return output.logits, output.evidence

    def _moved_to(self, device: str) -> "Model":
        start = self.start and self.start._moved_to(device)
        return replace(self, settings=replace(self.settings, device=device), start=start)

    def adopt(self, graph: Graph, class_names: tuple[str, ...]) -> Graph:
        """The graph with this model's classes, and no label."""
        if self.start:
            return self.start.adopt(graph, class_names)
        return replace(graph, class_names=class_names, labels=np.full(graph.num_nodes, UNLABELLED))
