"""`rcp predict` beside `rcp fit` for RCP-Plus on physics, each a whole command from nothing."""

import tempfile
import time

from benchmarks.memory import peak_megabytes
from rcp_core import load_graph


def measure(*words: str) -> float:
    start, megabytes = time.perf_counter(), peak_megabytes(*words, "--dataset=physics")
    seconds = time.perf_counter() - start
    print(f"  rcp {words[0]}: {seconds:.1f} s, {megabytes:,.0f} MB", flush=True)
    return seconds


def main() -> None:
    load_graph("physics")  # so that a missing file is explained
    with tempfile.TemporaryDirectory() as folder:
        fitting = measure("fit", "--method=rcp-plus", "--save", f"{folder}/a.rcp")
        predicting = measure("predict", f"{folder}/a.rcp", "--out", f"{folder}/sets.csv")
    print(f"  predicting takes {predicting / fitting:.2f} of the time")
