"""What can be measured of a node without its label. The test for shift compares these traits.

No trait may depend on whether a node calibrates, or the test would find a shift where none is.
"""

import itertools

import numpy as np
import pandas as pd

from rcp_core.data import measures
from rcp_core.data.encoding import Encoder
from rcp_core.data.feature_names import blank_cells, features_of
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED, Part
from rcp_core.predict.conformalized import Conformalized

MOST_FEATURES = 150  # compared one by one; more are compared by their size alone
EXTREME = 5  # times the span of a feature's middle 80%, beyond either end of it


def covariates(prediction: Conformalized) -> pd.DataFrame:
    """A row for every node: its degree, and a few numbers on what the model says of it."""
    return pd.DataFrame(_degrees(prediction.graph) | prediction.covariates())


def _degrees(graph: Graph) -> dict[str, np.ndarray]:
    return {"log degree": np.log1p(measures.degrees(graph))}


def model_traits(prediction: Conformalized, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """The covariates of these nodes, and what else is predicted of them."""
    traits = {name: one.to_numpy()[nodes] for name, one in covariates(prediction).items()}
    return traits | prediction.predicted_traits(nodes)


def graph_traits(prediction: Conformalized, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """The degree of these nodes, and the targets of their neighbours that trained the model."""
    graph = prediction.graph
    trained = (prediction.parts < Part.CALIBRATION) & (graph.labels != UNLABELLED)
    traits = {name: one[nodes] for name, one in _degrees(graph).items()}
    return traits | prediction.neighbour_traits(nodes, trained)


def feature_traits(
    graph: Graph, encoder: Encoder | None, nodes: np.ndarray
) -> dict[str, np.ndarray]:
    """The features of these nodes in the user's units, and whether they are blank or extreme."""
    if not (features := features_of(encoder)):
        return {}
    rows = graph.features[nodes][:, : len(features)]
    if len(features) <= MOST_FEATURES:
        columns = zip(features, rows.toarray().T, strict=True)
        values = {feature.name: feature.decode(column) for feature, column in columns}
    else:
        values = {
            "sum of the absolute feature values": abs(rows).sum(axis=1),
            "largest absolute feature value": abs(rows).max(axis=1).toarray(),
        }
    traits = dict(values)
    for name, numbers in values.items():
        low, high = np.quantile(numbers, (0.1, 0.9))
        if margin := EXTREME * (high - low):
            is_extreme = (numbers < low - margin) | (numbers > high + margin)
            traits[f"share with an extreme {name}"] = is_extreme
    for name, is_blank in itertools.islice(blank_cells(graph, encoder), MOST_FEATURES):
        traits[f"share with {name!r} blank"] = is_blank[nodes]
    return traits
