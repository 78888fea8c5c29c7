"""A number for each node: the outputs are `Estimates`, and a region is an interval."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.conformal.estimates import Estimates
from rcp_core.data.graph import Graph
from rcp_core.tasks.task import Task, Words

if TYPE_CHECKING:
    from torch import Tensor

# The base network's quantiles are those of this α. Calibration then suits them to any other.
BASE_ALPHA = 0.1
DIGITS = 4
IN_OWN_UNITS = "Widths and errors are in the units of the number that is predicted."
NO_CLASSES = "a number has no classes"
# Why a choice has no meaning here, by its field.
MEANINGLESS = {
    "kappa": "it counts the classes that a set may hold for free",
    **dict.fromkeys(
        ("score", "train_score"),
        "THR, APS, RANK and the others score classes. An interval's score comes with its method",
    ),
    "size_loss": "it chooses how the classes in a set are counted",
    **dict.fromkeys(("never_empty", "safe"), "every interval holds its prediction already"),
    **dict.fromkeys(("find", "recall"), f"it lists the nodes of one class, and {NO_CLASSES}"),
    "max_error": "it bounds the share of nodes that are given a wrong class",
    **dict.fromkeys(
        ("class_conditional", "per_class", "listening", "goal", "goal_class", "goal_other"),
        NO_CLASSES,
    ),
}
DESCRIPTIONS = {
    "base": "A graph network predicts each value, with a low and a high quantile around it.",
    "cf-gnn": "A second network corrects the base model's quantiles, and is trained to make the "
    "intervals narrow.",
    "auto": (
        "A mix of boosted trees, a linear model and a small network, which also reads the known "
        "values nearby. It predicts the size of its own error, so its intervals widen where it is "
        "unsure."
    ),
}
ABOUT_CLASSES = {"group_by": ("class", "cluster"), "reweight": ("labels",)}
SIZES = ("size", "size_sd", "size_low", "size_high", "base_size", "validation_size")
PUBLIC_NAMES: dict[str, str | None] = {
    "accuracy": "mean_absolute_error",
    **{one: one.replace("size", "interval_width") for one in SIZES},
    **dict.fromkeys(("empty_share", "correct_singletons", "classes", "score", "never_empty")),
    **dict.fromkeys(("class_conditional", "safe", "goal", "max_error", "find", "recall", "found")),
    **dict.fromkeys(("despite_shift", "decided_share", "class_loss", "errors_to_expect", "kappa")),
}


def spell(number: float, sign: str = "") -> str:
    """Write a number in any units with about four digits, and with an exponent only if need be."""
    if not math.isfinite(number):
        return "unknown" if math.isnan(number) else "∞" if number > 0 else "−∞"
    if number and not 1e-4 <= abs(number) < 1e15:
        return f"{number:{sign}.{DIGITS}g}"
    decimals = max(DIGITS - 1 - math.floor(math.log10(abs(number))), 0) if number else 0
    return f"{number + 0.0:{sign},.{decimals}f}"


def target_name(graph: Graph) -> str:
    """Return the name of the number to predict, which may be a user's text."""
    return str(graph.read_with.get("value_column") or "value")


class Regression(Task):
    """The task of predicting a number."""

    words = Words("value", "group", "interval", "mean width", "", "is infinite", IN_OWN_UNITS)
    default_method = "cf-gnn"
    learners = MappingProxyType(
        {
            "base": "regression.quantiles.BASE",
            "cf-gnn": "regression.corrector.CORRECTOR",
            "auto": "regression.auto.AUTO",
        }
    )
    descriptions = DESCRIPTIONS
    unread = frozenset({*MEANINGLESS, "corrector", "corrector_learning_rate", "row_norm"})

    def check(self, choices: Mapping[str, Any]) -> None:
        """Refuse the choices that are about classes, and say why."""
        for field, value in choices.items():
            flag, why = f"--{field.replace('_', '-')}", MEANINGLESS.get(field)
            if str(value).strip().casefold() in ABOUT_CLASSES.get(field, ()):
                flag, why = f"{flag} {value}", NO_CLASSES
            if why:
                raise RcpError(f"Leave out {flag} when you predict a number: {why}.")

    def network_outputs(self, graph: Graph) -> int:
        """Three: the mean, a low quantile and a high one."""
        return 3

    def loss(self, outputs: "Tensor", targets: "Tensor") -> "Tensor":
        """Return the squared error of the mean, plus the pinball losses of the quantiles."""
        from rcp_core.tasks.regression.losses import quantile_loss

        return quantile_loss(outputs, targets, BASE_ALPHA)

    def outputs(self, logits: np.ndarray) -> np.ndarray:
        """A learner returns its estimates as they are."""
        return logits

    def logits(self, outputs: np.ndarray) -> np.ndarray:
        """A run stores the estimates as they are."""
        return outputs

    def are_usable(self, logits: np.ndarray, graph: Graph) -> bool:
        """Whether these are finite estimates, whose intervals grow with the threshold."""
        if logits.shape != (graph.num_nodes, len(Estimates._fields)):
            return False
        estimates = Estimates(*logits.T)
        return bool(np.isfinite(logits).all() and min(estimates.down.min(), estimates.up.min()) > 0)

    def accuracy(self, logits: np.ndarray, targets: np.ndarray) -> float:
        """Return the mean absolute error of the predictions."""
        return float(abs(Estimates(*logits.T).prediction - targets).mean())

    def signature(self, outputs: np.ndarray) -> np.ndarray:
        """Return each prediction's rank, as a share."""
        return pd.DataFrame(Estimates(*outputs.T).prediction).rank(pct=True).to_numpy()

    def describe(self, graph: Graph) -> str:
        """Say that it is a number."""
        return "a number to predict"

    def amount(self, size: float, sign: str = "") -> str:
        """Write a width in the target's own units."""
        return spell(size, sign)

    def with_size(self, size: float) -> str:
        """Say how wide the intervals are."""
        return "infinite intervals" if math.isinf(size) else f"a mean width of {spell(size)}"

    def public_name(self, figure: str) -> str | None:
        """A size is called `interval_width`, since `width` is a setting of the network."""
        return PUBLIC_NAMES.get(figure, figure)
