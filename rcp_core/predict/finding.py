"""Finding one class: which nodes to list, what that promises, and why a list is empty."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.conformal import selection
from rcp_core.conformal.threshold import fewest_calibration_nodes
from rcp_core.data.columns import listing
from rcp_core.data.spelling import positions
from rcp_core.predict.policy import Policy
from rcp_core.predict.prediction import Prediction


def class_to_find(names: tuple[str, ...], wanted: str) -> int:
    """Return the position of the class that the user named, whatever its letter case."""
    if (found := int(positions([wanted.strip()], names)[0])) < 0:
        raise RcpError(f"There is no class {wanted!r} to find. There are {listing(names, 30)}.")
    return found


@dataclass(frozen=True, eq=False)
class Finder:
    """Lists those of the `candidates`, a (nodes,) mask, that seem to have the policy's class."""

    prediction: Prediction
    policy: Policy
    candidates: np.ndarray

    @cached_property
    def label(self) -> int:
        """The position of the class to find."""
        return class_to_find(self.prediction.graph.class_names, self.policy.find)

    @cached_property
    def found(self) -> np.ndarray:
        """A (nodes,) mask of the nodes on the list."""
        found = np.zeros(len(self.candidates), bool)
        if not self.policy.recall:
            assert self.policy.max_error
            found[self.candidates] = selection.with_few_false(self._p_values, self.policy.max_error)
            return found
        for held_out, own in self._kinds():
            members = self._chances[held_out[self._is_member[held_out]]]
            found[own] = selection.with_recall(members, self._chances[own], self.policy.recall)
        return found

    @cached_property
    def _chances(self) -> np.ndarray:
        return self.prediction.probabilities[:, self.label]

    @cached_property
    def _is_member(self) -> np.ndarray:
        return np.asarray(self.prediction.graph.labels == self.label)

    def _kinds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Calibration nodes with their candidates. New nodes may have some of their own."""
        is_new, held_out = self.prediction.is_new, self.prediction.calibration_nodes
        for kind in [np.ones(len(self.candidates), bool)] if is_new is None else [is_new, ~is_new]:
            yield held_out[kind[held_out]], np.flatnonzero(self.candidates & kind)

    @cached_property
    def _p_values(self) -> np.ndarray:
        values = np.ones(len(self.candidates))
        for held_out, own in self._kinds():
            known = self._chances[held_out], self._is_member[held_out]
            values[own] = selection.selection_p_values(*known, self._chances[own])
        return values[self.candidates]

    def sentences(self, is_promised: bool, quote: Callable[[str], str] = repr) -> list[str]:
        """Say how long the list is and what holds for it, or what would fill an empty one."""
        name, policy = quote(self.prediction.graph.class_names[self.label]), self.policy
        if not (total := int(self.candidates.sum())):
            return ["Every node has a label already, so there is nothing to find."]
        said = [f"Found: {self.found.sum():,} of the {total:,} nodes without a label, as {name}."]
        if not self.found.any():
            return [*said, self._why_empty()]
        if not is_promised:
            return [*said, "They are listed despite the shift, so nothing is promised."]
        if policy.max_error:
            return [
                *said,
                f"On average, at most {100 * policy.max_error:.6g}% of such a list is false.",
            ]
        return [*said, *self._on_recall(name)]

    def _on_recall(self, name: str) -> list[str]:
        assert self.policy.recall
        held_out, recall = self.prediction.calibration_nodes, self.policy.recall
        have, needed = (
            self._is_member[held_out].sum(),
            fewest_calibration_nodes(round(1 - recall, 12)),
        )
        if have < needed:
            return [
                f"Every node is listed, because a recall of {100 * recall:.6g}% takes {needed:,} "
                f"calibration nodes of {name}, and there are {have:,}. Label more, or lower it."
            ]
        said = [
            f"On average, such a list holds {100 * recall:.6g}% or more of the nodes of {name}."
        ]
        alike = held_out[self._chances[held_out] >= self._chances[self.found].min()]
        if len(alike):
            false = 1 - self._is_member[alike].mean()
            said.append(f"Going by the calibration nodes, about {false:.0%} of it is false.")
        return said

    def _why_empty(self) -> str:
        if self.policy.recall:
            return "No node is as likely as the class's own calibration nodes. Raise the recall."
        errors = selection.least_errors(self._p_values)
        if (least := math.ceil(100 * errors.min()) / 100) >= 1:
            return "The model cannot tell this class from the others. Ask for a recall instead."
        return (
            f"The list is empty, because no list can be shown to have so few false entries. A "
            f"maximum error of {least:g} would list {np.sum(errors <= least):,}. More labels can "
            "help, and a recall always gives a list."
        )
