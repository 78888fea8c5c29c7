"""What one run of RCP-Plus costs beside one of RCP-GNN, each from nothing."""

from functools import partial

from benchmarks.timing import race
from rcp_core import Graph, Settings, load_graph
from rcp_core.execution.training import stream_runs


def uncached(graph: Graph, method: str) -> None:
    list(stream_runs(graph, [Settings(method=method)], store={}))


def main() -> None:
    for name in ("cora", "cora-ml", "citeseer", "dblp", "photo"):
        run = partial(uncached, load_graph(name))
        peers = {"rcp-plus": partial(run, "rcp-plus")}
        race(f"{name}, rcp-gnn", partial(run, "rcp-gnn"), peers, rounds=3)
