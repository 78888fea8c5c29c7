"""The paper's 32 settings of τ, λ and κ, each trained to its early stop."""

import torch

from benchmarks import ours
from benchmarks.timing import race
from rcp_core import Graph, Settings, load_graph
from rcp_core.base.progress import silent
from rcp_core.evaluation.selection import PAPER_GRID, grid
from rcp_core.models.learning.inputs import GraphTensors
from rcp_core.models.learning.trainer import train_group


def compare(graph: Graph, device: torch.device) -> None:
    """Both ways end by copying their results to the host, so a GPU's work is all counted."""
    tensors = GraphTensors(graph, device)
    members = ours.members(graph, grid(Settings(device=device.type), PAPER_GRID))

    def batched() -> None:
        list(train_group(tensors, len(members), members.__getitem__, silent))

    def one_by_one() -> None:
        for member in members:
            list(train_group(tensors, 1, [member].__getitem__, silent))

    race(graph.name, batched, {"one by one": one_by_one}, rounds=3)


def main() -> None:
    for name in ("cora", "cora-ml"):
        compare(load_graph(name), ours.CPU)
