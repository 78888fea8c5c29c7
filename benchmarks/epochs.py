"""A base epoch (update and validation) of a two-layer GCN, 64 wide. We use one thread."""

import os

from benchmarks import ours
from benchmarks.peers import PygGcn, on_threads, pyg_at_its_best, pyg_data
from benchmarks.timing import race
from rcp_core import load_graph


def main() -> None:
    cores = os.cpu_count() or 1
    for name in ("cora-ml", "photo", "computers"):
        graph = load_graph(name)
        data = pyg_data(graph)
        peers = {"usual PyG script": on_threads(1, PygGcn(data, best=False).epoch)}
        for threads in sorted({1, cores}):
            form, epoch = pyg_at_its_best(data, threads)
            peers[f"PyG at its best ({form}), threads: {threads}"] = epoch
        race(name, ours.base_epoch(graph), peers, rounds=5)
