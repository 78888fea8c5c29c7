"""`rcp predict` beside `rcp fit` for RCP-Plus on physics, each a whole command from nothing."""

import tempfile

from benchmarks.commands import measure
from rcp_core import load_graph


def main() -> None:
    load_graph("physics")  # so that a missing file is explained
    with tempfile.TemporaryDirectory() as folder:
        graph, saved = "--dataset=physics", f"{folder}/a.rcp"
        fitting = measure("rcp fit", "fit", graph, "--method=rcp-plus", "--save", saved)
        predicting = measure("rcp predict", "predict", saved, graph, "--out", f"{folder}/sets.csv")
    print(f"  predicting takes {predicting.seconds / fitting.seconds:.2f} of the time")
