"""Densely linked groups of nodes, by the Louvain method."""

import numpy as np
from scipy import sparse

from rcp_core.graphs.graph import Graph


def communities(graph: Graph) -> np.ndarray:
    """(nodes,) each node's community. They are numbered from 0, by falling size."""
    from sknetwork.clustering import Louvain

    order = np.argsort(graph.node_ids, kind="stable")  # so that the rows' order decides nothing
    found = np.arange(graph.num_nodes)
    if graph.num_edges:
        search = Louvain(random_state=0, return_probs=False, return_aggregate=False)
        found[order] = search.fit_predict(sparse.csr_matrix(graph.adjacency[order][:, order]))
    return found
