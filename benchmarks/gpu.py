"""The GPU beside the CPU. `python -m benchmarks.gpu` needs only the engine's libraries."""

import sys

import torch

from benchmarks import batching, ours
from benchmarks.timing import race
from rcp_core import Graph, RcpError, load_graph
from rcp_core.models.learning.devices import choose_device


def compare_epochs(graph: Graph, device: torch.device) -> None:
    epoch = ours.base_epoch(graph, device)
    race(
        f"base epoch, {graph.num_nodes:,} nodes",
        lambda: (epoch(), torch.cuda.synchronize()),
        {"the CPU": ours.base_epoch(graph)},
    )


def main() -> None:
    try:
        device = choose_device("cuda")
    except RcpError as error:
        sys.exit(str(error))
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    for graph in (load_graph("cora"), load_graph("synthetic", size=100_000)):
        compare_epochs(graph, device)
    print(batching.__doc__)
    batching.compare(load_graph("cora"), device)


if __name__ == "__main__":
    main()
