"""Fit on a random 60% of a graph, and cover the other 40%, whose labels are withheld. α = 0.1."""

from dataclasses import replace

import numpy as np

from rcp_core import Graph, Settings, fit, load_graph
from rcp_core.conformal.intervals import over_runs

SEEDS, FITTED_SHARE, ALPHA = 10, 0.6, 0.1


def trial(graph: Graph, settings: Settings, with_features: bool) -> tuple[float, float]:
    """Coverage and mean size on the new nodes."""
    order = np.random.default_rng(settings.seed).permutation(graph.num_nodes)
    old, new = np.split(order, [int(FITTED_SHARE * graph.num_nodes)])
    labels = graph.labels.copy()
    labels[new] = -1
    later = replace(graph, labels=labels)
    early = later.reordered(old)
    if not with_features:
        early, later = map(featureless, (early, later))
    table = fit(early, settings).answer(later, ALPHA).table
    sets = table.filter(like="p_value:").to_numpy()[new] > ALPHA
    return sets[np.arange(len(new)), graph.labels[new]].mean(), sets.sum(axis=1).mean()


def featureless(graph: Graph) -> Graph:
    edges = np.column_stack(graph.adjacency.nonzero())
    names = {"class_names": graph.class_names, "node_ids": graph.node_ids}
    return Graph.from_edges(edges, graph.labels, **names)


def main() -> None:
    for name, with_features in (("cora", True), ("cora", False), ("dblp", True)):
        graph, title = load_graph(name), name + " without features" * (not with_features)
        for method in ("rcp-gnn", "same-labels", "rcp-plus"):
            wanted = [Settings(method=method, seed=seed) for seed in range(SEEDS)]
            coverages, sizes = np.array([trial(graph, one, with_features) for one in wanted]).T
            coverage = over_runs(coverages)
            print(
                f"  {title}, {method}: coverage {coverage.mean:.3f} ({coverage.low:.3f} to "
                f"{coverage.high:.3f}), size {sizes.mean():.2f}",
                flush=True,
            )
