"""What may be asked of a prediction beyond plain sets. None of it trains anything."""

from dataclasses import dataclass

from rcp_core.base.errors import RcpError
from rcp_core.base.options import YES_OR_NO, Number, option, validate

SHARE = Number(0, 1, exclusive=True)
REWEIGHTINGS = {
    "none": "No weights",
    "covariates": "Weights by degree and confidence",
    "labels": "Weights by class shares",
    "neighbourhood": "Calibrate within two links",
}
BY_CLASSES = ("class", "cluster")


@dataclass(frozen=True, kw_only=True)
class Adjustments:
    """Ways to calibrate other than with one threshold: by group, with weights, or more surely."""

    confidence: float = option(
        0.9,
        SHARE,
        "Confidence C",
        "How sure you want to be that the limit on errors, or the extra margin, holds.",
    )
    pac: bool = option(
        False,
        YES_OR_NO,
        "Extra margin (PAC)",
        "Usually coverage is 1 − α on average over choices of calibration nodes. These larger sets "
        "reach it with your own calibration nodes, with the confidence C.",
    )
    group_by: str = option(
        "",
        None,
        "A threshold for each",
        "Keep the promise, and the limit on errors, within each group. The groups can be: class; "
        "cluster, which joins classes that are about equally hard; degree; community; agreement, "
        "the share of neighbours with the same prediction; or a column of yours. For a number, "
        "prediction and width take the place of those on classes.",
    )
    reweight: str = option(
        "none",
        REWEIGHTINGS,
        "Reweight",
        "Give more weight to the calibration nodes that resemble the nodes to predict. It is "
        "approximate.",
    )

    def __post_init__(self) -> None:
        validate(self)
        if self.pac and self.reweight != "none":
            raise RcpError("PAC sets are exact and weights are approximate: ask for one of them.")
        if self.reweight == "neighbourhood" and self.group_by:
            raise RcpError("A neighbourhood is a group already: ask for it or for groups.")

    @property
    def is_adjusted(self) -> bool:
        """Whether any adjustment is asked for."""
        return bool(self.group_by) or self.pac or self.reweight != "none"

    @property
    def by_classes(self) -> str:
        """The choice "class" or "cluster" if the classes are grouped, and otherwise ""."""
        by = self.group_by.strip().casefold()
        return by if by in BY_CLASSES else ""


@dataclass(frozen=True, kw_only=True)
class Policy(Adjustments):
    """All that a prediction can be asked for: its adjustments, and its decisions."""

    max_error: float | None = option(
        None,
        SHARE,
        "Maximum error E",
        "Decide as many nodes as can be decided with an error rate of at most this. For a class to "
        "find, it is the share of the list that may be false.",
        like=0.05,
    )
    find: str = option(
        "",
        None,
        "Class to find",
        "List the nodes that seem to have this class, in place of decisions.",
    )
    recall: float | None = option(
        None,
        SHARE,
        "Recall R",
        "The share of the class to find that the list should hold.",
        like=0.9,
    )
    calibrate_on: str = option(
        "fit",
        ("fit", "new"),
        "Calibrate on",
        "Set the threshold with the labels that are saved in the predictor, or only with labels "
        "that you have added since.",
    )
    despite_shift: bool = option(
        False,
        YES_OR_NO,
        "Decide despite shift",
        "Decide, or list a class, although the nodes to predict are unlike the calibration nodes. "
        "Nothing then limits their errors.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.recall and not self.find:
            raise RcpError("A recall is that of one class. Name it with --find.")
        if self.find and bool(self.recall) == bool(self.max_error):
            raise RcpError("To find a class, give either --recall or --max-error.")
        if self.find and self.is_adjusted:
            raise RcpError("A list of one class takes no groups, no weights and no --pac.")

    @property
    def decision_error(self) -> float | None:
        """The maximum error of decisions, or None if none are asked for."""
        return None if self.find else self.max_error


PLAIN = Policy()
