"""The time and memory of the default fit for a number: beside RCP-Plus, and at arxiv's shape."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.auto_cost import fitted
from benchmarks.shapes import ARXIV


def main() -> None:
    auto = fitted("counties, auto", "--dataset=counties")
    plus = fitted("cora-ml, rcp-plus", "--dataset=cora-ml", "--method=rcp-plus")
    print(f"    auto takes {auto.seconds / plus.seconds:.2f} times as long", flush=True)
    arrays = ARXIV.arrays()
    noise = np.random.default_rng(0).standard_normal(ARXIV.nodes)
    arrays["labels"] = np.sin(arrays["labels"]) + arrays["features"][:, 0] / 2 + noise / 4
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "graph.npz"), **arrays)
        fitted(f"{ARXIV.nodes:,} nodes", "--graph", path, "--value-column=labels")
