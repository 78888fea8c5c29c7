"""Peak memory of a whole `rcp run`, and how it and an epoch grow with the graph."""

from benchmarks import ours
from benchmarks.commands import measure
from benchmarks.timing import race
from rcp_core import Settings, load_graph

SMALL, LARGE = 30_000, 300_000
# More epochs take no more memory.
BRIEF_RUN = ("run", "--dataset=synthetic", "--epochs=20", "--corrector-epochs=20")


def main() -> None:
    load_graph("physics")  # so that a missing file is explained
    measure("physics", "run", "--dataset=physics")
    low, high = (
        measure(f"{size:,} nodes", *BRIEF_RUN, f"--size={size}") for size in (SMALL, LARGE)
    )
    print(f"  memory grows {high.megabytes / low.megabytes:.1f}x")
    small, large = (load_graph("synthetic", size=size) for size in (SMALL, LARGE))
    race(f"base epoch at {SMALL:,}", ours.base_epoch(small), {f"{LARGE:,}": ours.base_epoch(large)})
    first, second = (ours.corrector_epoch(graph, Settings(epochs=20)) for graph in (small, large))
    race(f"corrector epoch at {SMALL:,}", first, {f"{LARGE:,}": second})
