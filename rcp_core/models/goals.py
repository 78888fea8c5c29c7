"""Goals other than small sets on average, and the costs that pursue them with no training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.data.columns import listing
from rcp_core.models.settings import Settings, used_values

CHOSEN_AT = 0.05  # the α of the validation sets that choose a class; at 0.1 few sets hold two
CONTROL = "cost-weighted"
NAMED = ("goal_class", "goal_other")


@dataclass(frozen=True)
class Goal:
    """Small sets for the nodes of class `own` or, given `other`, that class kept out of them."""

    own: int
    other: int | None = None

    @property
    def classes(self) -> list[int]:
        """The goal's class, followed by the class to keep out if there is one."""
        return [self.own] if self.other is None else [self.own, self.other]

    def counted(self, sets: np.ndarray) -> np.ndarray:
        """Return what the goal minimises for each set: its size, or whether it holds `other`."""
        return sets.sum(axis=-1) if self.other is None else sets[..., self.other]

    def costs(self, probabilities: np.ndarray, weight: float) -> np.ndarray:
        """Return (nodes, classes) costs of being in a set, higher where `own` is likelier."""
        costs = np.ones_like(probabilities)
        charged = slice(None) if self.other is None else [self.other]
        costs[:, charged] += weight * probabilities[:, [self.own]]
        return costs

    def as_weights(self) -> dict[str, np.ndarray]:
        """Return the goal as an array to store among a model's weights."""
        return {"goal": np.array(self.classes)}


def goal_in(weights: Mapping[str, np.ndarray]) -> Goal | None:
    """Return the goal that is stored among a model's weights, if there is one."""
    return Goal(*map(int, weights["goal"])) if "goal" in weights else None


def weighted_probabilities(
    probabilities: np.ndarray, settings: Settings, weights: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Return the probabilities to score, divided by the goal's costs if the method has any."""
    if settings.method == CONTROL and (goal := goal_in(weights)):
        return probabilities / goal.costs(probabilities, settings.lambda_)
    return probabilities


def by_position(settings: Settings, class_names: tuple[str, ...]) -> dict[str, Any]:
    """Return `used_values` with class positions for class names, which no cache or worker sees."""
    values = used_values(settings)
    named = {field: values[field] for field in NAMED if values.get(field)}
    placed = {field: str(_position(name, class_names)) for field, name in named.items()}
    if len(set(placed.values())) < len(placed):
        raise RcpError("The goal's class and the class to keep out must differ.")
    return values | placed


def _position(name: str, class_names: tuple[str, ...]) -> int:
    if name in class_names:
        return class_names.index(name)
    alike = [at for at, one in enumerate(class_names) if one.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise RcpError(f"The goal names no class: {name!r}. There are {listing(class_names, 30)}.")
    return alike[0]


def choose_goal(
    settings: Settings, class_names: tuple[str, ...], probabilities: np.ndarray, labels: np.ndarray
) -> Goal | None:
    """Return the goal that the settings ask for, or None if it is the average set size.

    A class that they leave blank is taken from the commonest confusion among the given nodes.
    """
    if settings.goal == "size":
        return None
    own, other = map(by_position(settings, class_names).get, NAMED)
    scores, classes = 1 - probabilities, np.eye(len(class_names))
    cut = conformal_threshold(scores[np.arange(len(labels)), labels], CHOSEN_AT)
    # counts[i, j] is how many sets of class i's nodes hold j. The probabilities break ties.
    counts = classes[labels].T @ ((scores <= cut) + 1e-9 * probabilities)
    if settings.goal == "class":
        return Goal(int(own or (counts * (1 - classes)).sum(axis=1).argmax()))
    allowed = classes == 0
    if own:
        allowed &= classes[:, [int(own)]] == 1
    if other:
        allowed &= classes[[int(other)]] == 1
    return Goal(*divmod(int(np.where(allowed, counts, -1).argmax()), len(classes)))
