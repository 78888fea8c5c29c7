"""Densely linked groups of nodes, by the Leiden method (Traag, Waltman and van Eck, 2019)."""

import numpy as np
from graspologic_native import leiden_csr

from rcp_core.data.graph import Graph


def communities(graph: Graph) -> np.ndarray:
    """(nodes,) each node's community. They are numbered from 0, by falling size."""
    order = np.argsort(graph.node_ids, kind="stable")  # so that the rows' order decides nothing
    found = np.arange(graph.num_nodes)
    if graph.num_edges:
        links = graph.adjacency[order][:, order].sorted_indices()
        rows = links.indptr.astype(np.int64), links.indices.astype(np.int32), np.ones(links.nnz)
        _, community_of = leiden_csr(*rows, graph.num_nodes, seed=0)
        found[list(community_of)] = list(community_of.values())
    _, first_nodes, codes, sizes = np.unique(
        found, return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.argsort(np.lexsort((first_nodes, -sizes)))
    return numbers[codes][np.argsort(order)]
