"""Reading a DataFrame beside reading its CSV file, and what `explore` sends to the browser."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import race
from rcp_core import Settings, explore, fit, load_graph, read_graph

NODES, EDGES = 200_000, 2_000_000


def reading(kind: str, ids: np.ndarray) -> None:
    random = np.random.default_rng(0)
    nodes = pd.DataFrame({"id": ids, "class": random.choice(list("abcde"), NODES)})
    edges = pd.DataFrame(ids[random.integers(NODES, size=(EDGES, 2))], columns=["source", "target"])
    with tempfile.TemporaryDirectory() as folder:
        paths = {"nodes": Path(folder, "nodes.csv"), "edges": Path(folder, "edges.csv")}
        nodes.to_csv(paths["nodes"], index=False)
        edges.to_csv(paths["edges"], index=False)
        peers = {"the same from CSV files": lambda: read_graph(**paths)}
        race(f"ids as {kind}", lambda: read_graph(nodes=nodes, edges=edges), peers, rounds=3)


def main() -> None:
    reading("numbers", np.arange(NODES))
    reading("text", np.array([f"n{number}" for number in range(NODES)], object))
    graph = load_graph("physics")
    state = explore(graph, fit(graph, Settings(method="base")).predict(graph)).get_state()
    sent = sum(len(one if isinstance(one, bytes) else json.dumps(one)) for one in state.values())
    print(f"  explore sends {sent / 1e6:.1f} MB on physics")
