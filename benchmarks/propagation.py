"""Accuracy on a graph without features, beside label propagation from the same train nodes.

It takes the file flags of `rcp run`: python -m benchmarks.propagation --graph football.gml
"""

import argparse

import numpy as np
import torch
from torch_geometric.nn.models import LabelPropagation
from torch_geometric.utils import from_scipy_sparse_matrix

from rcp_core import Settings
from rcp_core.cli.inputs import add_graph_flags, chosen_origin, read
from rcp_core.evaluation.measuring import accuracy
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all

RUNS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_graph_flags(parser)
    graph = read(chosen_origin(parser.parse_args()))
    edges, labels = from_scipy_sparse_matrix(graph.adjacency)[0], torch.tensor(graph.labels)
    for method in ("base", "rcp-gnn"):
        runs = train_all(graph, over_seeds(Settings(method=method), RUNS))
        print(f"{method}: {np.mean([accuracy(graph, run) for run in runs]):.3f}")
    theirs = []
    for split in (run.split for run in runs):
        spread = LabelPropagation(50, 0.9)(labels.clamp(min=0), edges, torch.tensor(split.train))
        theirs.append((spread.argmax(dim=1) == labels).numpy()[split.pool].mean())
    print(f"label propagation: {np.mean(theirs):.3f}")


if __name__ == "__main__":
    main()
