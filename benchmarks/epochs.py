"""A base epoch (update and validation) of a two-layer GCN, 64 wide. Both sides have every core."""

import math

import torch

from benchmarks import ours
from benchmarks.peers import PygGcn, on_threads, pyg_at_its_best, pyg_data
from benchmarks.shapes import ARXIV
from benchmarks.timing import Contestant, race
from rcp_core import Graph, load_graph
from rcp_core.base import cores
from rcp_core.models.learning.constant import DenseMatrix
from rcp_core.models.learning.inputs import GraphTensors
from rcp_core.models.learning.patterns import Patterns

WIDTH = 64


def limits(graph: Graph) -> dict[str, Contestant]:
    """The first layer's two products alone, as work that the machine does at its peak.

    They have so many multiplications, and read the features twice. A ratio of 1 is the limit.
    """
    tensors = GraphTensors(graph, ours.CPU)
    features = tensors.patterns("l2") or tensors.features("l2")
    entries, is_sparse = math.prod(features.shape), not isinstance(features, DenseMatrix)
    if isinstance(features, Patterns):
        entries = features.shown.nnz + features.columns.nnz
    elif is_sparse:
        entries = graph.features.nnz
    square = torch.rand(2 * [round((2 * entries * WIDTH) ** (1 / 3))])
    stored = torch.rand(2 * entries if is_sparse else entries)  # values, and their columns
    return {
        "limit: as much arithmetic": on_threads(cores.available(), lambda: square @ square),
        "limit: as much reading": on_threads(
            cores.available(), lambda: stored.sum() + stored.sum()
        ),
    }


def compare(title: str, graph: Graph, usual: bool) -> None:
    data, epoch = pyg_data(graph), ours.base_epoch(graph)
    form, best = pyg_at_its_best(data, cores.available())
    peers = {f"PyG at its best ({form})": best}
    if usual:
        peers["usual PyG script"] = on_threads(cores.available(), PygGcn(data, best=False).epoch)
    race(title, epoch, peers | limits(graph))


def main() -> None:
    for name in ("cora-ml", "photo", "computers"):
        compare(name, load_graph(name), usual=True)
    compare("arxiv's shape", ARXIV.graph(), usual=False)
