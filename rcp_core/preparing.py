"""A later graph, read the way that the fit read its own: the same nodes, classes and features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rcp_core.columns import listing
from rcp_core.graphs.encoding import Encoder
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.sealing import seal
from rcp_core.graphs.split import UNLABELLED, Part
from rcp_core.model import Model


@dataclass(frozen=True, eq=False)
class Prepared:
    """A graph as a predictor reads it. Only running the model on `ordered` needs torch."""

    given: Graph
    labelled: Graph  # with the classes and labels of the fit, whatever its own say
    labels_now: np.ndarray  # its own labels among the fit's classes; another class is no label
    parts: np.ndarray
    warnings: list[str]
    ordered: Graph  # in the order of the ids, so that no sum is rounded by the order of the rows
    back: np.ndarray | slice  # each node's row in `ordered`


def prepare(
    graph: Graph, model: Model, encoder: Encoder | None, class_names: tuple[str, ...]
) -> Prepared:
    """Find the fitted nodes in `graph`, and make its features as the fit made them."""
    nodes, current = model.nodes, model.adopt(graph, class_names)
    rows = nodes.rows_in(graph)
    parts, labels = np.full(graph.num_nodes, Part.NEW, np.uint8), current.labels.copy()
    parts[rows[rows >= 0]] = nodes.parts[rows >= 0]
    labels[rows[rows >= 0]] = nodes.labels[rows >= 0]
    position = pd.Index(class_names).get_indexer(graph.class_names)
    now = np.append(position, UNLABELLED)[graph.labels]
    said = _label_warnings(graph, now, labels)
    if encoder:
        features, on_features = encoder.encode(graph)
        current, said = replace(current, features=seal(features)), on_features + said
    # Short ids first, so that numbered nodes are in order as they come, and need no copy.
    order = np.lexsort((graph.node_ids, np.strings.str_len(graph.node_ids)))
    in_order = (np.diff(order) == 1).all()
    ordered = (current, slice(None)) if in_order else (current.reordered(order), order.argsort())
    return Prepared(graph, replace(current, labels=labels), now, parts, said, *ordered)


def _label_warnings(graph: Graph, now: np.ndarray, fitted: np.ndarray) -> list[str]:
    given, said = graph.labels != UNLABELLED, []
    if (unknown := given & (now < 0)).any():
        names = [graph.class_names[label] for label in np.unique(graph.labels[unknown])]
        said.append(
            f"{unknown.sum():,} nodes have a class that the predictor does not know: "
            f"{listing(names, 5)}. No set can hold it, so fit again."
        )
    if changed := np.count_nonzero(given & (fitted != UNLABELLED) & (now != fitted)):
        said.append(
            f"{changed:,} nodes have another label than at the fit, whose labels are used. If "
            "these are other nodes under the same ids, there is no guarantee."
        )
    return said
