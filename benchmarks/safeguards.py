"""What decisions, groups and the test for shift add to a prediction, and how that grows."""

import time
from dataclasses import replace

import numpy as np

from rcp_core import Graph, Settings, fit, load_graph
from rcp_core.predict.policy import Policy
from rcp_core.predict.report import PredictionReport


def seconds_added(graph: Graph) -> dict[str, float]:
    """Half of the labels are withheld. How long the model trained does not matter here."""
    labels = np.where(np.arange(graph.num_nodes) % 2, graph.labels, -1)
    given = replace(graph, labels=labels)
    plain = fit(given, Settings(method="base", epochs=5)).answer(given, 0.1).report.plain
    seconds = {}
    for by in ("degree", "community"):
        report, start = (
            PredictionReport(plain, 0.1, Policy(max_error=0.05, group_by=by)),
            time.perf_counter(),
        )
        report.facts()
        seconds[by] = time.perf_counter() - start
    print(
        f"  {graph.name}, {graph.num_nodes:,} nodes: "
        + ", ".join(f"by {k} {s:.2f} s" for k, s in seconds.items())
    )
    return seconds


def main() -> None:
    physics = load_graph("physics")
    seconds_added(physics)
    small, large = (
        seconds_added(load_graph("synthetic", size=times * physics.num_nodes)) for times in (1, 10)
    )
    print("  growth: " + ", ".join(f"by {by} {large[by] / small[by]:.1f}x" for by in small))
