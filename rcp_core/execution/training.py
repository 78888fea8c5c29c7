"""Graph and settings in, runs out: from the cache where they are there, else by training."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rcp_core.errors import RcpError
from rcp_core.execution.plan import stages, starting_point
from rcp_core.execution.store import RunStore
from rcp_core.goals import by_position
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import split_of_parts
from rcp_core.own_model import check_method, dealer, default_settings, given_run
from rcp_core.progress import Progress, portion, silent
from rcp_core.result import Run, training_mark
from rcp_core.settings import Settings, effective, used_values

if TYPE_CHECKING:
    from rcp_core.learning.inputs import Member, Structure
    from rcp_core.learning.learner import Fitted

Store = RunStore | dict[Settings, Run]
Runner = Callable[[Graph, Sequence[Settings], Progress], Iterator[Run]]

# Members of one batch may differ in these, and in nothing else.
PER_MEMBER = ("tau", "lambda_", "kappa", "seed")


def train(graph: Graph, settings: Settings | None = None, *, progress: Progress = silent) -> Run:
    """Train one run to measure, or read it from the cache. To keep a model for use, see `fit`.

    Args:
        graph: The graph.
        settings: The method, its settings and the seed. By default, RCP-GNN's defaults.
        progress: Called now and then with what is being done, and the finished share.

    Returns:
        The run: its split, and every node's probabilities.

    Example:
        >>> from rcp_core import load_graph
        >>> train(load_graph("synthetic", size=100), Settings(method="base", seed=3))
        Run('base', seed 3)
    """
    (run,) = train_all(graph, [settings or default_settings(graph)], progress)
    return run


def train_all(graph: Graph, wanted: Sequence[Settings], progress: Progress = silent) -> list[Run]:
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


def batches(todo: Iterable[Settings]) -> list[list[Settings]]:
    groups = defaultdict(list)
    for settings in todo:
        shared = used_values(settings) | dict.fromkeys(PER_MEMBER)
        groups[json.dumps(shared)].append(settings)
    return list(groups.values())


def _train(graph: Graph, store: Store, todo: list[Settings], progress: Progress) -> Iterator[Run]:
    if not todo:
        return
    progress("loading PyTorch", 0)
    from rcp_core.learning.devices import on_device
    from rcp_core.learning.inputs import Structure

    structure_on, finished = cache(partial(Structure, graph)), set[Settings]()

    def unfinished(group: list[Settings], share: Progress, device: object) -> Iterator[Run]:
        rest = [settings for settings in group if settings not in finished]
        for run in _train_group(graph, store, structure_on(device), rest, share):
            finished.add(run.settings)
            yield run

    groups = batches(todo)
    ends = np.cumsum([0, *map(len, groups)]) / len(todo)
    for group, (start, stop) in zip(groups, itertools.pairwise(ends.tolist()), strict=True):
        share = portion(progress, start, stop)
        yield from on_device(group[0].device, partial(unfinished, group, share))


def _train_group(
    graph: Graph, store: Store, structure: "Structure", group: list[Settings], progress: Progress
) -> Iterator[Run]:
    from rcp_core.learning.inputs import Member
    from rcp_core.learning.trainer import train_group

    def member_at(index: int) -> Member:
        settings = group[index]
        if not (start := starting_point(graph, settings)):
            split = split_of_parts(dealer(graph, settings).deal())
            return Member(settings, split, split.without_pool(graph.labels), np.empty(0))
        if not (earlier := given_run(graph, start) or store.get(start)):
            # It was planned first, so another process has removed it.
            raise RcpError("The cache was cleared during training. Try again.")
        return Member.after(earlier, graph, settings)

    for member, fitted in train_group(structure, len(group), member_at, progress):
        run = store[member.settings] = run_of(graph, member, fitted, structure.device.type)
        yield run


def run_of(graph: Graph, member: "Member", fitted: "Fitted", device: str) -> Run:
    return Run(
        member.settings,
        member.split,
        np.ascontiguousarray(fitted.output.logits),
        pd.DataFrame(fitted.history.measures).rename_axis("epoch"),
        fitted.history.chosen_epoch,
        device,
        fitted.output.evidence,
        fitted.weights | (member.goal.as_weights() if member.goal else {}),
        training_mark(graph, member.split),
    )
