"""Which nodes can take their likeliest class with a bounded error, and which need a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rcp_core.conformal.floor import losses_allowed
from rcp_core.conformal.risk import RiskControl, nodes_needed
from rcp_core.conformal.threshold import spelled
from rcp_core.data.columns import listing
from rcp_core.predict.caveats import shortage_advice
from rcp_core.predict.groupings import Groups
from rcp_core.predict.prediction import Prediction


@dataclass(frozen=True, eq=False)
class Decider:
    """Decides as many nodes as a bound on the error rate allows, the surest first.

    With `groups`, the bound holds in all of them at once, so they share the chance of failing.
    """

    prediction: Prediction
    confidence: float
    groups: Groups | None = None

    @cached_property
    def certainty(self) -> np.ndarray:
        """Each node's top probability, as (nodes,)."""
        return np.asarray(self.prediction.probabilities.max(axis=1))

    def cuts(self, max_error: float) -> np.ndarray:
        """Return, for each group, the least top probability that is decided.

        The search stops before any class loses too many of its nodes. Every cut on the way has
        passed its test, so stopping early keeps the bound.
        """
        surplus, ceilings = self._surplus(max_error), np.full(self._codes.max() + 1, -np.inf)
        np.maximum.at(ceilings, self._codes[surplus], self.certainty[surplus])
        cuts = np.full(len(ceilings), np.inf)
        for code, passing in self._passing(max_error).items():
            cuts[code] = passing[passing > ceilings[code]].min(initial=np.inf)
        return cuts

    def decided(self, max_error: float) -> np.ndarray:
        """Return a (nodes,) mask of the nodes at or above their group's cut."""
        return np.asarray(self.certainty >= self.cuts(max_error)[self._codes])

    def class_losses(self, max_error: float) -> dict[str, tuple[int, int]]:
        """Count each class's calibration nodes: those decided as another class, and all.

        The class that loses the largest share comes first.
        """
        graph, counts = self.prediction.graph, self._class_counts
        lost = self._mistaken[self.decided(max_error)[self._mistaken]]
        losses = np.bincount(graph.labels[lost], minlength=len(counts))
        order = np.argsort(-losses / np.maximum(counts, 1), kind="stable")
        return {
            graph.class_names[at]: (int(losses[at]), int(counts[at])) for at in order if counts[at]
        }

    def warnings(self, max_error: float) -> list[str]:
        """Say why nothing is decided somewhere, or less than the bound alone would allow."""
        failed = [code for code, cuts in self._passing(max_error).items() if not len(cuts)]
        fewest = nodes_needed(0, max_error, self._level)
        few = [code for code in failed if len(self._controls[code].wrong) < fewest]
        bound, said = f"an error rate of at most {100 * max_error:.6g}%", []
        if few:
            have = sum(len(self._controls[code].wrong) for code in few)
            lacking, among = fewest * len(few) - have, np.isin(self._codes, few)
            there = " in each group" if self.groups else f", and there are {have:,}"
            said.append(
                f"Nothing is decided{self._among(few)}. Even for a model that never errs, showing "
                f"{bound} takes at least {spelled(fewest)} calibration nodes{there}. "
                + shortage_advice("Allow a larger error", self.prediction, lacking, among)
            )
        if erring := [code for code in failed if code not in few]:
            nodes, errors = np.sum([self._first_tally(code, max_error) for code in erring], axis=0)
            said.append(
                f"Nothing is decided{self._among(erring)}. The model gets {errors:,} of its "
                f"{nodes:,} surest calibration nodes wrong, which does not show {bound}. Allow a "
                "larger error, or improve the model."
            )
        if len(surplus := self._surplus(max_error)):
            graph = self.prediction.graph
            spared = (graph.class_names[at] for at in np.unique(graph.labels[surplus]))
            said.append(
                "Fewer nodes are decided than the maximum error alone would allow, because too "
                f"many nodes of {listing(spared, 5)} would be given another class."
            )
        return said

    @cached_property
    def _codes(self) -> np.ndarray:
        return self.groups[0] if self.groups else np.zeros(len(self.certainty), int)

    @cached_property
    def _controls(self) -> dict[int, RiskControl]:
        prediction, calibrating = self.prediction, self.prediction.calibration_nodes
        held_out = np.concatenate([calibrating, prediction.to_predict])
        held_out = held_out[np.argsort(self._codes[held_out], kind="stable")]
        codes, starts = np.unique(self._codes[held_out], return_index=True)
        calibrates = np.isin(np.arange(len(self.certainty)), calibrating)
        wrong, controls = prediction.top != prediction.graph.labels, {}
        for code, members in zip(codes.tolist(), np.split(held_out, starts[1:]), strict=False):
            own = members[calibrates[members]]
            controls[code] = RiskControl(self.certainty[own], wrong[own], self.certainty[members])
        return controls

    @property
    def _level(self) -> float:
        return (1 - self.confidence) / max(len(self._controls), 1)

    def _passing(self, max_error: float) -> dict[int, np.ndarray]:
        return {code: one.passing(max_error, self._level) for code, one in self._controls.items()}

    def _first_tally(self, code: int, max_error: float) -> np.ndarray:
        """Count the calibration nodes above the first cut that is tried, and the wrong ones."""
        control = self._controls[code]
        return np.array(control.tallies)[:, control.first_cut(max_error, self._level)]

    @cached_property
    def _class_counts(self) -> np.ndarray:
        graph = self.prediction.graph
        labels = graph.labels[self.prediction.calibration_nodes]
        return np.bincount(labels, minlength=graph.num_classes)

    @cached_property
    def _mistaken(self) -> np.ndarray:
        """The calibration nodes whose top class is wrong: class by class, the surest first."""
        nodes, labels = self.prediction.calibration_nodes, self.prediction.graph.labels
        nodes = nodes[self.prediction.top[nodes] != labels[nodes]]
        return np.asarray(nodes[np.lexsort((-self.certainty[nodes], labels[nodes]))])

    def _surplus(self, max_error: float) -> np.ndarray:
        """The calibration nodes that the bound alone would take from a class beyond its cap."""
        lowest = np.full(self._codes.max() + 1, np.inf)
        for code, passing in self._passing(max_error).items():
            lowest[code] = passing.min(initial=np.inf)
        lost = self._mistaken[self.certainty[self._mistaken] >= lowest[self._codes[self._mistaken]]]
        labels = self.prediction.graph.labels[lost]
        place_in_class = np.arange(len(lost)) - np.searchsorted(labels, labels)
        return lost[place_in_class >= losses_allowed(self._class_counts, max_error)[labels]]

    def _among(self, codes: Iterable[int]) -> str:
        return f" for {listing((self.groups[1][at] for at in codes), 5)}" if self.groups else ""
