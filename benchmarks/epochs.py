"""A base epoch (update and validation) of a two-layer GCN, 64 wide. We use one thread."""

import os

from benchmarks import ours
from benchmarks.peers import PygGcn, on_threads, pyg_data
from benchmarks.timing import race
from rcp_core import load_graph


def main() -> None:
    cores = os.cpu_count() or 1
    for name in ("cora-ml", "photo", "computers"):
        graph = load_graph(name)
        data = pyg_data(graph)
        usual, best = PygGcn(data, best=False), PygGcn(data, best=True)
        peers = {
            "usual PyG script": on_threads(1, usual.epoch),
            "PyG at its best": on_threads(1, best.epoch),
            f"PyG at its best, on {cores} threads": on_threads(cores, best.epoch),
        }
        race(name, ours.base_epoch(graph), peers, rounds=5)
