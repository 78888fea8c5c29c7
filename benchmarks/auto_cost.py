"""The time and memory of the default fit: beside RCP-Plus, and as the graph grows."""

import os
import tempfile
from pathlib import Path

from benchmarks.auto_quality import user_file
from benchmarks.commands import Measured, measure
from benchmarks.shapes import ARXIV
from rcp_core.models.applicable import AUTO_FIT

SAME_LABELS = ("--method=rcp-plus", "--score=thr", f"--train-share={AUTO_FIT['train_share']}")


def fitted(title: str, *words: object) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["RCP_CACHE_DIR"] = cache
        return measure(title, "fit", *words, "--save", Path(cache, "a.rcp"))


def main() -> None:
    nodes, edges = user_file("tolokers/nodes.tsv"), user_file("tolokers/edges.csv.gz")
    tolokers = ("--nodes", nodes, "--edges", edges, "--label-column=banned")
    for name, graph in (("dblp", ("--dataset=dblp",)), ("Tolokers", tolokers)):
        auto, plus = fitted(f"{name}, auto", *graph), fitted("rcp-plus", *graph, *SAME_LABELS)
        print(f"    auto takes {auto.seconds / plus.seconds:.2f} times as long", flush=True)
    with tempfile.TemporaryDirectory() as folder:  # neither has trees, as there are 40 classes
        small, large = (
            fitted(f"{shape.nodes:,} nodes", "--graph", shape.saved(Path(folder, "graph.npz")))
            for shape in (ARXIV.tenth(), ARXIV)
        )
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    print(f"    time grows {time:.1f}x, and memory {memory:.1f}x")
