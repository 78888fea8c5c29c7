"""Whole commands at the shape of ogbn-arxiv, each from an empty cache."""

import os
import tempfile
from pathlib import Path

from benchmarks.commands import Measured, measure
from benchmarks.shapes import ARXIV

POLICIES = (
    ("--max-error=0.05", "--group-by=community"),
    ("--group-by=cluster", "--pac"),
    ("--reweight=covariates",),
    ("--reweight=neighbourhood",),
)


def run(graph: Path, method: str, score: str = "rank") -> Measured:
    os.environ["RCP_CACHE_DIR"] = str(graph.parent / f"{method}-{score}")
    words = ("run", "--graph", graph, "--method", method, "--score", score)
    measured = measure(f"{method}, {score}", *words)
    print(
        "    accuracy {accuracy:.4f}, coverage {coverage:.4f}, size {size:.4f}".format(
            **measured.result
        )
    )
    return measured


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        graph, saved = ARXIV.saved(Path(folder, "arxiv.npz")), Path(folder, "a.rcp")
        control, plus = run(graph, "same-labels"), run(graph, "rcp-plus")
        print(f"  rcp-plus takes {plus.seconds / control.seconds:.1f} times as long", flush=True)
        run(graph, "base", "snaps")
        measure("rcp fit, rcp-gnn", "fit", "--method=rcp-gnn", "--graph", graph, "--save", saved)
        for flags in POLICIES:
            measure(" ".join(("rcp predict", *flags)), "predict", saved, "--graph", graph, *flags)
        measure("rcp fit", "fit", "--graph", graph, "--save", saved)
        measure("rcp predict", "predict", saved, "--graph", graph, *POLICIES[0])
