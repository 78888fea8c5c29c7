"""Training a predictor. Its runs go through the same plan and cache as any other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rcp_core.conformal.rule import Rule
from rcp_core.execution.plan import starting_point
from rcp_core.execution.training import train_all
from rcp_core.graphs.dealing import split_caveat
from rcp_core.graphs.encoding import MatrixEncoder
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import UNLABELLED, Part
from rcp_core.methods import SPLIT
from rcp_core.model import FittedNodes, Model
from rcp_core.own_model import check_method, dealer, default_settings, model_kind, needs_training
from rcp_core.predictor import Predictor
from rcp_core.progress import Progress, silent
from rcp_core.result import Run
from rcp_core.scoring import check_score
from rcp_core.settings import Settings, changed
from rcp_core.shift.baseline import Baseline


def fit(
    graph: Graph,
    settings: Settings | None = None,
    *,
    score: str = Rule.score,
    never_empty: bool = False,
    class_conditional: bool = False,
    progress: Progress = silent,
) -> Predictor:
    """Train a model to keep, and calibrate it on every held-out label.

    A node's part follows from its id and the seed, so adding labels moves no other node.

    Args:
        graph: The graph as it is today.
        settings: The method, its settings and the seed. By default, RCP-GNN's defaults.
        score: The score's name.
        never_empty: It changes nothing here, since a predictor always keeps the top class.
        class_conditional: One threshold for each class.
        progress: Called now and then with what is being done, and the finished share.

    Returns:
        A predictor, to `predict` with on this graph or a later one, or to `save`.

    Example:
        >>> from rcp_core import load_graph
        >>> fit(load_graph("synthetic", size=200), Settings(method="same-labels"), score="thr")
        Predictor('same-labels', 'thr')
    """
    rule = Rule(score=score, never_empty=never_empty, class_conditional=class_conditional)
    check_score(graph, rule.score)
    return Fitting(graph, settings or default_settings(graph)).predictor(rule, progress)


@dataclass(frozen=True, eq=False)
class Fitting:
    """The app has its worker train `stages` on `dealt`, and then asks for the predictor."""

    graph: Graph
    settings: Settings

    @cached_property
    def _parts(self) -> np.ndarray:
        check_method(self.graph, self.settings.method)
        first = starting_point(self.graph, self.settings) or self.settings
        return dealer(self.graph, first, by_id=True).deal()

    @cached_property
    def dealt(self) -> Graph:
        """The graph with the split written into it, since the cache knows no ids."""
        return replace(self.graph, given_parts=self._parts, times=None)

    @cached_property
    def stages(self) -> list[Settings]:
        last = changed(self.settings, {field: getattr(Settings, field) for field in SPLIT})
        return [*filter(None, [starting_point(self.dealt, last)]), last]

    def predictor(self, rule: Rule, progress: Progress = silent) -> Predictor:
        return self.predictor_of(train_all(self.dealt, self.stages, progress), rule)

    def predictor_of(self, runs: Sequence[Run], rule: Rule) -> Predictor:
        """From the runs of `stages`. It trains nothing."""
        graph, parts = self.graph, self._parts
        labels = np.where(parts <= Part.CALIBRATION, graph.labels, UNLABELLED)
        nodes, model = FittedNodes(graph.node_ids, parts, labels), None
        for run in runs:
            model = model_kind(graph, run.settings)(run.settings, nodes, run.weights, model)
        assert isinstance(model, Model)
        encoder = graph.encoder or MatrixEncoder(graph.features.shape[1])
        read = encoder if needs_training(graph, self.stages[0]) else None
        return Predictor(
            graph.class_names,
            model,
            read,
            rule,
            graph.read_with,
            split_caveat(graph, tested=True),
            Baseline.of(graph, read, parts, runs[-1].probabilities),
        )
