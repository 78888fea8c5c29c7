"""One run of RCP-Plus from nothing, beside the first release's, on the same seed and split."""

import json
import os
import subprocess
import sys
import tempfile

import numpy as np

from benchmarks.released import RELEASE, released_environment
from rcp_core import load_graph

ROUNDS = {"cora": 1, "cora-ml": 1, "citeseer": 1, "photo": 1, "dblp": 3}
RUN = """
import json, sys, time, rcp_core, rcp_core.learning.trainer
graph, start = rcp_core.load_graph(sys.argv[1]), time.perf_counter()
run = rcp_core.train(graph, rcp_core.Settings(method="rcp-plus", seed=int(sys.argv[2])))
seconds, measured = time.perf_counter() - start, rcp_core.evaluate(graph, run, score="thr")
print(json.dumps([seconds, measured["accuracy"], measured["size"]]))
"""


def run(name: str, seed: int, environment: dict[str, str]) -> list[float]:
    command = [sys.executable, "-c", RUN, name, str(seed)]
    with tempfile.TemporaryDirectory() as elsewhere:
        return json.loads(
            subprocess.check_output(command, env=os.environ | environment, cwd=elsewhere)
        )


def main() -> None:
    with released_environment() as released:
        for name, rounds in ROUNDS.items():
            load_graph(name)  # so that a missing file is explained
            pairs = np.array(
                [[run(name, at, one) for one in ({}, released)] for at in range(rounds)]
            )
            ours, theirs = (
                "{:.1f} s, accuracy {:.4f}, size {:.4f}".format(*one) for one in pairs.mean(axis=0)
            )
            ratio = np.median(pairs[:, 1, 0] / pairs[:, 0, 0])
            print(f"  {name}: {ours}; {RELEASE} {theirs}: {ratio:.2f}x", flush=True)
