"""Whether the nodes to predict are like the calibration nodes, as every guarantee assumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rcp_core.base.randomness import stream
from rcp_core.data.encoding import AdjacencyEncoder, Encoder
from rcp_core.data.split import Part
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.shift.fresh_labels import LabelCheck
from rcp_core.predict.shift.permutation import compare_samples
from rcp_core.predict.shift.traits import feature_traits, graph_traits, model_traits

MOST_NODES = 4000  # of each side; more would add time, and only alarms about trifles
ALARM = 0.01  # the level that all the tests share
MOST_NAMED = 3
BLIND_SPOT = "Without fresh labels, the test cannot see a shift in the labels alone."
# Each kind is tested on its own, or many ordinary nodes would hide a few unusual ones.
KINDS = {Part.NEW: "new", Part.UNLABELLED: "unlabelled", Part.TEST: "test"}


@dataclass(frozen=True, eq=False)
class Comparison:
    """One kind of nodes to predict, compared with the calibration nodes trait by trait."""

    nodes: str  # such as "40 new nodes"
    # A row for each trait, the most shifted first: `calibration`, `to_predict` and `p_value`.
    traits: pd.DataFrame

    @property
    def p_value(self) -> float:
        """The p-value of the trait that differs most."""
        return float(self.traits["p_value"].iloc[0])


@dataclass(frozen=True, eq=False)
class Shift:
    """All the tests of one prediction. Its p-values allow for their number (Bonferroni)."""

    comparisons: Sequence[Comparison]
    label_checks: Sequence[LabelCheck] = ()

    @property
    def p_value(self) -> float:
        """The smallest p-value of any test, times the number of tests."""
        tests: list[Comparison | LabelCheck] = [*self.comparisons, *self.label_checks]
        return min(self._tests * min(one.p_value for one in tests), 1)

    @property
    def is_alarming(self) -> bool:
        """Whether the p-value is small enough to raise the alarm."""
        return self.p_value <= ALARM

    @property
    def most_shifted(self) -> Comparison:
        """The kind of nodes that differs most, with p-values that allow for the other tests."""
        worst = min(self.comparisons, key=lambda one: one.p_value)
        p_values = (self._tests * worst.traits["p_value"]).clip(upper=1)
        return Comparison(worst.nodes, worst.traits.assign(p_value=p_values))

    def finding(self, quote: Callable[[str], str] = str) -> str:
        """Say what the tests found. `quote` sets off a trait, which may hold the user's text."""
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        if not self.is_alarming:
            checked = "The fresh labels agree." if self.label_checks else BLIND_SPOT
            return f"No shift is found in the nodes to predict ({p_value}). {checked}"
        level = ALARM / self._tests
        found = [one.finding for one in self.label_checks if one.p_value <= level]
        for one in self.comparisons:
            named = one.traits[one.traits["p_value"] <= level].head(MOST_NAMED)
            listed = ", ".join(
                f"{quote(name)} ({now:.3g} against {then:.3g})"
                for name, (then, now, _) in named.iterrows()
            )
            if listed:
                found.append(f"the {one.nodes} differ from the calibration nodes in {listed}")
        return f"Shift ({p_value}): {'; '.join(found)}."

    @property
    def _tests(self) -> int:
        return len(self.comparisons) + len(self.label_checks)


def shift_of(
    prediction: Conformalized,
    seed: int,
    encoder: Encoder | None = None,
    label_checks: Sequence[LabelCheck] = (),
) -> Shift | None:
    """Test each kind of node to predict. Return None without such nodes or calibration nodes.

    `encoder` made the features that the model read, if it read any.
    """
    comparisons = [
        _compare(prediction, kind, stream(seed, f"shift of {KINDS[kind]} nodes"), encoder)
        for kind in KINDS
        if kind in prediction.parts and len(prediction.calibration_nodes)
    ]
    return Shift(comparisons, label_checks) if comparisons else None


def _compare(
    prediction: Conformalized, kind: Part, random: np.random.Generator, encoder: Encoder | None
) -> Comparison:
    ids, is_new = prediction.graph.node_ids, prediction.is_new
    calibrating, targets = prediction.calibration_nodes, np.flatnonzero(prediction.parts == kind)
    if is_new is not None:
        calibrating = calibrating[is_new[calibrating] == (kind == Part.NEW)]
    then, now = (
        random.permutation(nodes[np.argsort(ids[nodes])])[:MOST_NODES]
        for nodes in (calibrating, targets)
    )
    nodes = np.concatenate([then, now])
    # Without features, only the nodes of the fit have weights of their own. The model then tells
    # old nodes from new ones even when nothing has shifted.
    if kind == Part.NEW and isinstance(encoder, AdjacencyEncoder):
        traits = graph_traits(prediction, nodes)
    else:
        traits = model_traits(prediction, nodes) | feature_traits(prediction.graph, encoder, nodes)
    table, is_now = pd.DataFrame(traits, dtype=float), np.arange(len(nodes)) >= len(then)
    p_values = compare_samples(table, is_now, random)
    means = {"calibration": table[~is_now].mean(), "to_predict": table[is_now].mean()}
    return Comparison(
        f"{len(targets):,} {KINDS[kind]} node{'' if len(targets) == 1 else 's'}",
        pd.DataFrame(means | {"p_value": p_values}).loc[p_values.index],
    )
