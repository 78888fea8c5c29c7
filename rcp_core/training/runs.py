"""Graph and settings in, runs out: from the cache where they are there, else by training."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcp_core.base import notebook
from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, portion, silent
from rcp_core.data.graph import Graph
from rcp_core.data.split import split_of_parts
from rcp_core.data.splitter import Splitter
from rcp_core.io.reading import as_graph
from rcp_core.models.applicable import check_method, default_settings, for_task, is_given
from rcp_core.models.goals import by_position, choose_goal
from rcp_core.models.methods import METHODS
from rcp_core.models.model import FittedNodes, Model
from rcp_core.models.run import Run, training_mark
from rcp_core.models.settings import Settings, checked, effective, used_values
from rcp_core.tasks import task_of
from rcp_core.training.plan import stages, starting_point
from rcp_core.training.store import RunStore, load_run

if TYPE_CHECKING:
    from rcp_core.models.learning.inputs import BatchMember, GraphTensors
    from rcp_core.models.learning.learner import Trained

Store = RunStore | dict[Settings, Run]
Runner = Callable[[Graph, Sequence[Settings], Progress], Iterator[Run]]

# Members of one batch may differ in these, and in nothing else.
PER_MEMBER = ("tau", "lambda_", "kappa", "seed")


def train(graph: Any, settings: Settings | None = None, *, progress: Progress = silent) -> Run:
    """Train one run to measure, or read it from the cache. To keep a model for use, see `fit`.

    Args:
        graph: The graph: a `Graph`, PyG's `Data` or a networkx graph.
        settings: The method, its settings and the seed. The default method is RCP-GNN for
            classes, and CF-GNN for a number.
        progress: Called now and then with what is being done, and the finished share.

    Returns:
        The run: its split, and every node's probabilities.

    Example:
        >>> from rcp_core import load_graph
        >>> train(load_graph("synthetic", size=100), Settings(method="base", seed=3))
        Run('base', seed 3)
    """
    graph = as_graph(graph)
    with notebook.shown(progress) as report:
        settings = for_task(graph, checked(settings) or default_settings(graph))
        (run,) = train_all(graph, [settings], report)
    return run


def train_all(graph: Graph, wanted: Sequence[Settings], progress: Progress = silent) -> list[Run]:
    """Return a run for each of the settings, in order, and train those that are not cached."""
    runs = {run.settings: run for run in stream_runs(graph, wanted, progress)}
    return [runs[effective(settings)] for settings in wanted]


def stream_runs(
    graph: Graph,
    wanted: Sequence[Settings],
    progress: Progress = silent,
    store: Store | None = None,
) -> Iterator[Run]:
    """Yield each distinct run once it is safely in the cache, the cached ones first."""
    store = RunStore(graph) if store is None else store
    asked = dict.fromkeys(map(effective, wanted))
    stored = set()
    for settings in asked:
        check_method(graph, settings.method)
        by_position(settings, graph.class_names)  # refuses a goal's unknown class at once
        if run := store.get(settings):
            stored.add(settings)
            yield run
    # What was found missing above must be trained, even if another process has stored it since.
    rounds = stages(
        graph, asked, lambda one: one in stored if one in asked else bool(store.get(one))
    )
    todo = list(itertools.chain(*rounds))
    yield from (run for run in _train(graph, store, todo, progress) if run.settings in asked)


def with_weights(
    graph: Graph, run: Run, progress: Progress = silent, store: Store | None = None
) -> Run:
    """Return the run with a model that can predict, retraining stages stored without weights."""
    if run.model.is_whole:
        return run
    todo = [stage.settings for stage in run.model.stages if not stage.is_whole]
    *_, whole = _train(graph, RunStore(graph) if store is None else store, todo, progress)
    return whole


def batches(todo: Iterable[Settings]) -> list[list[Settings]]:
    """Group the settings that can be trained together as one batch."""
    groups = defaultdict(list)
    for settings in todo:
        shared = used_values(settings) | dict.fromkeys(PER_MEMBER)
        groups[json.dumps(shared)].append(settings)
    return list(groups.values())


def _train(graph: Graph, store: Store, todo: list[Settings], progress: Progress) -> Iterator[Run]:
    if not todo:
        return
    progress("loading PyTorch", 0)
    from rcp_core.models.learning.devices import on_device
    from rcp_core.models.learning.inputs import GraphTensors

    tensors_on, finished = cache(partial(GraphTensors, graph)), set[Settings]()

    def unfinished(group: list[Settings], share: Progress, device: object) -> Iterator[Run]:
        rest = [settings for settings in group if settings not in finished]
        for run in _train_group(graph, store, tensors_on(device), rest, share):
            finished.add(run.settings)
            yield run

    groups = batches(todo)
    ends = np.cumsum([0, *map(len, groups)]) / len(todo)
    for group, (start, stop) in zip(groups, itertools.pairwise(ends.tolist()), strict=True):
        share = portion(progress, start, stop)
        yield from on_device(group[0].device, partial(unfinished, group, share))


def _train_group(
    graph: Graph, store: Store, tensors: "GraphTensors", group: list[Settings], progress: Progress
) -> Iterator[Run]:
    from rcp_core.models.learning.trainer import train_group

    starts: dict[Settings, Model | None] = {}

    def member_at(index: int) -> "BatchMember":
        start = start_of(graph, settings := group[index], store)
        starts[settings] = start.model if start else None
        return member_of(graph, settings, start)

    for member, trained in train_group(tensors, len(group), member_at, progress):
        start = starts.pop(member.settings)
        run = store[member.settings] = run_of(graph, member, start, trained, tensors.device.type)
        yield run


def start_of(graph: Graph, settings: Settings, store: Store) -> Run | None:
    """The stored run whose output these settings' method reads, if it reads any."""
    if not (first := starting_point(graph, settings)):
        return None
    if not (start := load_run(graph, first) if is_given(graph, first.method) else store.get(first)):
        # It was planned first, so another process has removed it.
        raise RcpError("The cache was cleared during training. Try again.")
    return with_weights(graph, start, store=store) if METHODS[settings.method].continues else start


def member_of(graph: Graph, settings: Settings, start: Run | None) -> "BatchMember":
    """Gather all that a learner is given for one run. The labels of the pool are removed here."""
    from rcp_core.models.learning.inputs import BatchMember

    split = start.split if start else split_of_parts(Splitter(graph, settings).split())
    labels, held_out = split.without_pool(graph.targets), split.validation
    if not start:
        return BatchMember(settings, split, labels, np.empty(0))
    probabilities = task_of(graph).outputs(start.logits[held_out])
    goal = choose_goal(settings, graph.class_names, probabilities, labels[held_out])
    inputs = split, labels, start.logits, start.evidence
    return BatchMember(settings, *inputs, start_weights=start.model.weights, goal=goal)


def run_of(
    graph: Graph, member: "BatchMember", start: Model | None, trained: "Trained", device: str
) -> Run:
    """Build a run from a learner's result. `start` is the model of its earlier stage."""
    weights = trained.weights | (member.goal.as_weights() if member.goal else {})
    return Run(
        Model(member.settings, FittedNodes.of_split(graph, member.split), weights, start),
        member.split,
        np.ascontiguousarray(trained.output.logits),
        pd.DataFrame(trained.history.measures).rename_axis("epoch"),
        trained.history.chosen_epoch,
        device,
        trained.output.evidence,
        trained_on=training_mark(graph, member.split),
    )
