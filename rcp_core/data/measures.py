"""Where a node stands in its graph."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from rcp_core.data.graph import Graph
from rcp_core.data.matrices import blocks_of
from rcp_core.data.split import UNLABELLED


def degrees(graph: Graph) -> np.ndarray:
    """(nodes,) each node's number of neighbours."""
    return np.diff(graph.adjacency.indptr)


def neighbours(graph: Graph, node: int) -> np.ndarray:
    """Return the positions of a node's neighbours."""
    return np.asarray(graph.adjacency[[node]].indices)


def same_class_share(graph: Graph, labels: np.ndarray) -> np.ndarray:
    """(nodes,) the share of labelled neighbours that have the node's class; NaN with none."""
    labelled, same = np.zeros((2, graph.num_nodes))
    for rows in blocks_of(graph.num_nodes, graph.adjacency.nnz // graph.num_nodes):
        own, (nodes, others) = labels[rows], graph.adjacency[rows].tocoo().coords
        labelled[rows] = np.bincount(nodes, labels[others] != UNLABELLED, len(own))
        same[rows] = np.bincount(nodes, labels[others] == own[nodes], len(own))
    return np.divide(same, labelled, out=np.full(graph.num_nodes, np.nan), where=labelled > 0)


def hops_from(graph: Graph, sources: np.ndarray) -> np.ndarray:
    """(nodes,) the distance to the nearest source; infinite where no path leads to one."""
    if not len(sources):
        return np.full(graph.num_nodes, np.inf)
    return np.asarray(dijkstra(graph.adjacency, indices=sources, unweighted=True, min_only=True))
