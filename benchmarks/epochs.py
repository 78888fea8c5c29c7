"""A base epoch (update and validation) of a two-layer GCN, 64 wide. Both sides have every core."""

from benchmarks import ours
from benchmarks.peers import PygGcn, on_threads, pyg_at_its_best, pyg_data
from benchmarks.shapes import ARXIV
from benchmarks.timing import race
from rcp_core import Graph, cores, load_graph


def compare(title: str, graph: Graph, usual: bool) -> None:
    data, epoch = pyg_data(graph), ours.base_epoch(graph)
    form, best = pyg_at_its_best(data, cores.available())
    peers = {f"PyG at its best ({form})": best}
    if usual:
        peers["usual PyG script"] = on_threads(cores.available(), PygGcn(data, best=False).epoch)
    race(title, epoch, peers, rounds=5)


def main() -> None:
    for name in ("cora-ml", "photo", "computers"):
        compare(name, load_graph(name), usual=True)
    compare("arxiv's shape", ARXIV.graph(), usual=False)
