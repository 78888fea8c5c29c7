"""Training a predictor. Its runs go through the same plan and cache as any other."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rcp_core.base import notebook
from rcp_core.base.options import off_default
from rcp_core.base.progress import Progress, silent
from rcp_core.conformal.rule import Rule
from rcp_core.data.encoding import MatrixEncoder
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part, blank_targets
from rcp_core.data.splitter import Splitter, split_caveat
from rcp_core.io.reading import as_graph
from rcp_core.models.applicable import check_method, is_given, score_to_fit, settings_to_fit
from rcp_core.models.methods import METHODS
from rcp_core.models.model import FittedNodes
from rcp_core.models.run import Run
from rcp_core.models.setting_groups import IMPLIED, SPLIT
from rcp_core.models.settings import Settings, changed, checked
from rcp_core.predict.interval_report import IntervalReport
from rcp_core.predict.predictor import Predictor
from rcp_core.predict.scoring import check_score
from rcp_core.predict.set_report import SetReport
from rcp_core.predict.shift.baseline import Baseline
from rcp_core.tasks import task_of
from rcp_core.training.plan import starting_point
from rcp_core.training.runs import train, with_weights


def fit(
    graph: Any,
    settings: Settings | None = None,
    *,
    score: str | None = None,
    never_empty: bool = False,
    class_conditional: bool = False,
    progress: Progress = silent,
) -> Predictor:
    """Train a model to keep, and calibrate it on every held-out label.

    A node's part follows from its id and the seed, so adding labels moves no other node.

    Args:
        graph: The graph as it is today: a `Graph`, PyG's `Data` or a networkx graph.
        settings: The method, its settings and the seed. If they name no method, it is `auto`,
            unless they name a setting that only another method reads, which selects RCP-GNN,
            or CF-GNN for a number.
        score: The score's name. By default it is "thr" for `auto`, and "rank" for the others.
        never_empty: It changes nothing here, since a predictor always keeps the top class.
        class_conditional: One threshold for each class.
        progress: Called now and then with what is being done, and the finished share.

    Returns:
        A predictor, to `predict` with on this graph or a later one, or to `save`. Its `report`
        says how good it is.

    Example:
        >>> from rcp_core import load_graph
        >>> fit(load_graph("synthetic", size=200), Settings(seed=1))
        Predictor('auto', 'thr')
    """
    graph = as_graph(graph)
    settings = settings_to_fit(graph, checked(settings) or Settings())
    rule = Rule(never_empty=never_empty, class_conditional=class_conditional)
    task_of(graph).check(off_default(rule) | ({"score": score} if score else {}))
    rule = replace(rule, score=score or score_to_fit(settings))
    check_score(graph, rule.score)
    fitting = Fitting(graph, settings)
    with notebook.shown(progress) as report:
        run = train(fitting.split_graph, fitting.stages[-1], progress=report)
        return fitting.predictor_of(with_weights(fitting.split_graph, run, report), rule)


@dataclass(frozen=True, eq=False)
class Fitting:
    """What must be trained for a predictor: the `stages`, on the `split_graph`."""

    graph: Graph
    settings: Settings

    @cached_property
    def _parts(self) -> np.ndarray:
        check_method(self.graph, self.settings.method)
        first = starting_point(self.graph, self.settings) or self.settings
        in_two = METHODS[first.method].cross_validates
        return Splitter(self.graph, first, by_id=True, in_two=in_two).split()

    @cached_property
    def split_graph(self) -> Graph:
        """The graph with the split written into it. The split goes by ids, which no cache knows."""
        return replace(self.graph, given_parts=self._parts, times=None)

    @cached_property
    def stages(self) -> list[Settings]:
        """The settings of each stage, in the order of training."""
        last = changed(self.settings, {field: IMPLIED[field] for field in SPLIT})
        return [*filter(None, [starting_point(self.split_graph, last)]), last]

    def predictor_of(self, run: Run, rule: Rule) -> Predictor:
        """Build the predictor from the last stage's run, whose model must have all its weights."""
        graph, parts, encoder = self.graph, self._parts, None
        labels = np.where(parts <= Part.CALIBRATION, graph.targets, blank_targets(graph.targets, 1))
        if not is_given(graph, self.stages[0].method):
            encoder = graph.encoder or MatrixEncoder(graph.features.shape[1])
        return Predictor(
            graph.class_names,
            run.model.with_nodes(FittedNodes(graph.node_ids, parts, labels)),
            encoder,
            rule,
            graph.read_with,
            split_caveat(graph, tested=True),
            Baseline.of(graph, encoder, parts, run.outputs),
            graph.text_encoder if METHODS[run.settings.method].reads_all else None,
            (SetReport if graph.class_names else IntervalReport).of(graph, run, parts, rule),
        )
