"""Our training, taken apart so that one epoch can be timed. An epoch includes its validation."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch

from benchmarks.timing import Within
from rcp_core import Graph, Settings, train
from rcp_core.data.split import split_of_parts
from rcp_core.data.splitter import Splitter
from rcp_core.models.learning import base, corrector
from rcp_core.models.learning.devices import repeatable_arithmetic
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import (
    OptimizerState,
    Schedule,
    Step,
    Weights,
    as_batch,
    batch_of_one,
)
from rcp_core.models.settings import with_method

CPU = torch.device("cpu")


def members(graph: Graph, wanted: Sequence[Settings]) -> list[BatchMember]:
    starts = [train(graph, with_method(settings, "base")) for settings in wanted]
    return [
        BatchMember(settings, start.split, start.split.without_pool(graph.labels), start.logits)
        for settings, start in zip(wanted, starts, strict=True)
    ]


def base_epoch(graph: Graph, device: torch.device = CPU) -> Within:
    settings, split = Settings(method="base"), split_of_parts(Splitter(graph, Settings()).split())
    member = BatchMember(settings, split, split.without_pool(graph.labels), np.empty(0))
    weights, step = base.prepare(GraphTensors(graph, device), member, split.train)
    return _epoch(as_batch(weights), batch_of_one(step), settings.weight_decay)


def corrector_epoch(graph: Graph, settings: Settings) -> Within:
    tensors, batch = GraphTensors(graph, CPU), members(graph, [settings])
    step = corrector.steps_of(tensors, batch)([0])
    return _epoch(corrector.first_weights(tensors, batch), step, 0)


def _epoch(weights: Weights, step: Step, decay: float) -> Within:
    optimizer, numbers = (
        OptimizerState(weights, Schedule(10**9, 10**9, 0.01, decay)),
        itertools.count(),
    )

    return Within(repeatable_arithmetic, lambda: optimizer.advance(step, next(numbers)))
