"""Whether the nodes to predict resemble the calibration nodes. It needs no new label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rcp_core.graphs import measures
from rcp_core.graphs.split import UNLABELLED, Part
from rcp_core.policy import Policy
from rcp_core.prediction import Prediction
from rcp_core.randomness import stream

PERMUTATIONS, PERMUTATIONS_AT_ONCE = 999, 111
MOST_NODES = 4000  # of each side; more would add time, and only alarms about trifles
ALARM = 0.01
MOST_NAMED = 3
BLIND_SPOT = "The test reads no new label, so it cannot see a shift in the labels alone."


def covariates(prediction: Prediction) -> pd.DataFrame:
    """What is known of every node without its label."""
    graph = prediction.graph
    agreement = measures.same_class_share(graph, prediction.top)
    return pd.DataFrame(
        {
            "log degree": np.log1p(measures.degrees(graph)),
            "top probability": prediction.probabilities.max(axis=1),
            "agreement with the neighbours": np.nan_to_num(agreement),
        }
    )


def _model_traits(prediction: Prediction) -> pd.DataFrame:
    names = prediction.graph.class_names
    shares = {f"share predicted as {name!r}": prediction.top == at for at, name in enumerate(names)}
    return pd.concat([covariates(prediction), pd.DataFrame(shares)], axis=1)


def _graph_traits(prediction: Prediction) -> pd.DataFrame:
    """Degree, and the classes of the neighbours that trained the model."""
    graph = prediction.graph
    trained = (prediction.parts < Part.CALIBRATION) & (graph.labels != UNLABELLED)
    near = {
        f"share beside a trained {name!r}": graph.adjacency @ (trained & (graph.labels == at)) > 0
        for at, name in enumerate(graph.class_names)
    }
    return pd.DataFrame({"log degree": np.log1p(measures.degrees(graph)), **near})


@dataclass(frozen=True, eq=False)
class Shift:
    p_value: float
    # A row for each trait, the most shifted first: `calibration`, `to_predict` and `p_value`.
    traits: pd.DataFrame

    @property
    def is_alarming(self) -> bool:
        return self.p_value <= ALARM

    def warning(self, policy: Policy) -> str:
        advice = (
            "The new labels seem to be no random sample of them."
            if policy.calibrate_on == "new"
            else "Label a random sample of them, and calibrate on that."
        )
        named = self.traits[self.traits["p_value"] <= ALARM].head(MOST_NAMED)
        listed = "; ".join(
            f"{name}, {now:.2f} against {then:.2f}" for name, (then, now, _) in named.iterrows()
        )
        return (
            f"Shift (p = {self.p_value:.3f}): the nodes to predict differ from the calibration "
            f"nodes in {listed}. No guarantee applies to them, for sets or decisions. {advice} "
            + BLIND_SPOT
        )


def shift_of(prediction: Prediction, seed: int, *, by_model: bool = True) -> Shift | None:
    """A permutation test of the largest standardised gap in a trait. None if a side is empty.

    `by_model` is false where the model tells old nodes from new ones even when nothing has shifted.
    """
    random, ids = stream(seed, "shift"), prediction.graph.node_ids
    then, now = (
        random.permutation(nodes[np.argsort(ids[nodes])])[:MOST_NODES]
        for nodes in (prediction.calibration_nodes, prediction.to_predict)
    )
    if not (len(then) and len(now)):
        return None
    traits = (_model_traits if by_model else _graph_traits)(prediction)
    values = traits.iloc[np.concatenate([then, now])].to_numpy(float)
    scaled = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
    is_now = np.arange(len(values)) >= len(then)
    gaps = np.abs(is_now @ scaled)
    shuffles = np.broadcast_to(is_now, (PERMUTATIONS_AT_ONCE, len(is_now)))
    by_chance = np.concatenate(
        [
            np.abs(random.permuted(shuffles, axis=1) @ scaled).max(axis=1)
            for _ in range(PERMUTATIONS // PERMUTATIONS_AT_ONCE)
        ]
    )
    p_values = (1 + (by_chance[:, None] >= gaps - 1e-6).sum(axis=0)) / (1 + PERMUTATIONS)
    means = {"calibration": values[~is_now].mean(axis=0), "to_predict": values[is_now].mean(axis=0)}
    table = pd.DataFrame(means | {"p_value": p_values}, traits.columns)
    return Shift(float(p_values.min()), table.iloc[np.argsort(-gaps, kind="stable")])
