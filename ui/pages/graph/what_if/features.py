"""Which of a graph's features a person can edit, and what they are called."""

import re

from rcp_core.data.editing import EditedNode
from rcp_core.data.encoding import AdjacencyEncoder
from rcp_core.data.feature_names import Feature, features_of
from rcp_core.data.graph import Graph
from ui.jobs.memory import remembered


@remembered
def editable(graph: Graph) -> list[Feature]:
    """Return the features in their order. A graph that was given none has none."""
    return [Feature(word, word) for word in graph.vocabulary] or features_of(graph.encoder)


@remembered
def are_flags(graph: Graph) -> bool:
    """Whether each feature is simply present or absent, as a word is."""
    return bool((graph.features.data == 1).all()) and not any(one.scale for one in editable(graph))


def blank_node(graph: Graph) -> EditedNode:
    """Return a new node with no link, and with only the column of ones that every node may have."""
    width = 0 if isinstance(graph.encoder, AdjacencyEncoder) else graph.features.shape[1]
    ones = dict.fromkeys(range(len(editable(graph)), width), 1.0)
    return EditedNode(graph.num_nodes).with_values(ones)


def words_in(graph: Graph, text: str) -> list[int]:
    """Return the features of the words in this text that the graph knows."""
    typed = set(re.findall(r"\w+", text.casefold()))
    return [at for at, word in enumerate(graph.vocabulary) if word in typed]
