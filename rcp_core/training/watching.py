"""A run of `conftr`, with the model's output at the epochs along the way."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rcp_core.base.progress import Progress, portion
from rcp_core.data.graph import Graph
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings
from rcp_core.training.plan import starting_point
from rcp_core.training.runs import member_of, run_of, start_of, stream_runs
from rcp_core.training.store import RunStore


def watch_training(
    graph: Graph, wider: Graph, settings: Settings, epochs: Sequence[int], progress: Progress
) -> tuple[Run, Sequence[np.ndarray]]:
    """Train and store a run. Give its logits on `wider` at these epochs, then at the best one.

    `wider` has the graph's nodes first, and others after them.
    """
    from rcp_core.models.learning.devices import on_device
    from rcp_core.models.learning.inputs import GraphTensors
    from rcp_core.models.learning.watching import train_watched

    store, first = RunStore(graph, must_save=True), starting_point(graph, settings)
    list(stream_runs(graph, [first] if first else [], portion(progress, 0, 0.2), store))
    start = start_of(graph, settings, store)
    member = member_of(graph, settings, start)

    def work(device: Any) -> Iterator[tuple[Run, Sequence[np.ndarray]]]:
        tensors = GraphTensors(graph, device), GraphTensors(wider, device)
        trained, logits = train_watched(*tensors, member, epochs, portion(progress, 0.2, 1))
        yield run_of(graph, member, start.model if start else None, trained, device.type), logits

    ((run, logits),) = on_device(settings.device, work)
    store[settings] = run
    return run, logits
