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
from rcp_core.predict.prediction import Prediction

MOST_FEATURES = 150  # compared one by one; more are compared by their size alone
EXTREME = 5  # times the span of a feature's middle 80%, beyond either end of it


def covariates(prediction: Prediction) -> pd.DataFrame:
    """A row for every node: its degree, top probability, and agreement with its neighbours."""
    graph = prediction.graph
    agreement = measures.same_class_share(graph, prediction.top)
    return pd.DataFrame(
        {
            "log degree": np.log1p(measures.degrees(graph)),
            "top probability": prediction.probabilities.max(axis=1),
            "agreement with the neighbours": np.nan_to_num(agreement),
        }
    )


def model_traits(prediction: Prediction, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """The covariates of these nodes, and their predicted class."""
    traits = {name: one.to_numpy()[nodes] for name, one in covariates(prediction).items()}
    for at, name in enumerate(prediction.graph.class_names):
        traits[f"share predicted as {name!r}"] = prediction.top[nodes] == at
    return traits


def graph_traits(prediction: Prediction, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """The degree of these nodes, and the classes of their neighbours that trained the model."""
    graph = prediction.graph
    trained = (prediction.parts < Part.CALIBRATION) & (graph.labels != UNLABELLED)
    links, traits = graph.adjacency[nodes], {"log degree": np.log1p(measures.degrees(graph))[nodes]}
    for at, name in enumerate(graph.class_names):
        traits[f"share beside a trained {name!r}"] = links @ (trained & (graph.labels == at)) > 0
    return traits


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
