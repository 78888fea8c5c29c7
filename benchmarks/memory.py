"""Peak memory of a whole `rcp run`, and how it and an epoch grow with the graph."""

import subprocess
import sys

from benchmarks import ours
from benchmarks.timing import race
from rcp_core import Settings, load_graph

SMALL, LARGE = 30_000, 300_000
# More epochs take no more memory.
BRIEF_RUN = ("run", "--dataset=synthetic", "--epochs=20", "--corrector-epochs=20")
# A child's peak starts at its parent's size, so a small process launches the one that we measure.
LAUNCHER = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def peak_megabytes(*words: str) -> float:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "rcp_core", *words]
    return int(subprocess.check_output(command)) * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    load_graph("physics")  # so that a missing file is explained
    print(f"  physics: {peak_megabytes('run', '--dataset=physics'):,.0f} MB")
    low, high = (peak_megabytes(*BRIEF_RUN, f"--size={size}") for size in (SMALL, LARGE))
    print(
        f"  synthetic: {low:,.0f} MB at {SMALL:,}, {high:,.0f} MB at {LARGE:,}: {high / low:.1f}x"
    )
    small, large = (load_graph("synthetic", size=size) for size in (SMALL, LARGE))
    race(f"base epoch at {SMALL:,}", ours.base_epoch(small), {f"{LARGE:,}": ours.base_epoch(large)})
    first, second = (ours.corrector_epoch(graph, Settings(epochs=20)) for graph in (small, large))
    race(f"corrector epoch at {SMALL:,}", first, {f"{LARGE:,}": second})
