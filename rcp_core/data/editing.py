"""Changes to one node's links and features, to ask "what if" of a model that is already trained."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rcp_core.data.graph import Graph
from rcp_core.data.matrices import with_self_loops
from rcp_core.data.measures import neighbours
from rcp_core.data.sealing import seal
from rcp_core.data.split import UNLABELLED


@dataclass(frozen=True)
class EditedNode:
    """One node as a person has changed it. All else in the graph stays as it is."""

    node: int  # its position; the number of nodes stands for a new one
    links: tuple[int, ...] = ()  # the positions of all its neighbours
    values: tuple[tuple[int, float], ...] = ()  # each feature that is not 0, with its value

    @classmethod
    def of(cls, graph: Graph, node: int) -> "EditedNode":
        """Return a node of the graph before any change."""
        row = graph.features[[node]]
        values = zip(row.indices.tolist(), row.data.tolist(), strict=True)
        return cls(node, tuple(neighbours(graph, node).tolist()), tuple(sorted(values)))

    def linked(self, others: np.ndarray) -> "EditedNode":
        """Return the node with links to these others too. A node never links to itself."""
        links = {*self.links, *others.tolist()} - {self.node}
        return EditedNode(self.node, tuple(sorted(links)), self.values)

    def cut_from(self, others: np.ndarray) -> "EditedNode":
        """Return the node without its links to these others."""
        links = set(self.links) - set(others.tolist())
        return EditedNode(self.node, tuple(sorted(links)), self.values)

    def with_values(self, changes: dict[int, float]) -> "EditedNode":
        """Return the node with new values for these features."""
        values = sorted((dict(self.values) | changes).items())
        return EditedNode(self.node, self.links, tuple(one for one in values if one[1]))


def edited_graph(graph: Graph, edited: EditedNode, links_as_features: bool = False) -> Graph:
    """Return the graph with one node changed or added, and with no labels.

    With `links_as_features` the graph was given no features, so they follow the new links.
    """
    nodes, width = max(graph.num_nodes, edited.node + 1), graph.features.shape[1]
    others = sparse.eye_array(nodes, graph.num_nodes, dtype=np.float32, format="csr")
    others.data[others.indices == edited.node] = 0
    others.eliminate_zeros()
    own = _one_row(edited.node, dict.fromkeys(edited.links, 1), (nodes, nodes))
    adjacency = (others @ graph.adjacency @ others.T + own + own.T).sorted_indices()
    if links_as_features:
        features = with_self_loops(adjacency)[:, :width]
    else:
        features = others @ graph.features + _one_row(
            edited.node, dict(edited.values), (nodes, width)
        )
    arrays = seal(adjacency), seal(features.sorted_indices()), np.full(nodes, UNLABELLED)
    everyone = sparse.eye_array(nodes, graph.num_nodes, dtype=np.float32, format="csr")
    text = None if graph.text is None else everyone @ graph.text
    links = (
        None if graph.links is None else _relinked(everyone @ graph.links @ everyone.T, adjacency)
    )
    ids = np.arange(nodes).astype(str)
    return Graph(graph.name, *arrays, graph.class_names, ids, links=links, text=text)


def _relinked(links: sparse.csr_array, adjacency: sparse.csr_array) -> sparse.csr_array:
    """Keep the links that are left. A new one goes both ways, with the median weight."""
    kept = links.multiply(adjacency).tocsr()
    added = adjacency - (kept + kept.T).sign()
    return (kept + added * (np.median(links.data) if links.nnz else 1)).astype(np.float32)


def _one_row(row: int, values: dict[int, float], shape: tuple[int, int]) -> sparse.csr_array:
    places = np.full(len(values), row, np.int32), np.array(list(values), np.int32)
    return sparse.csr_array((np.array(list(values.values()), np.float32), places), shape=shape)
