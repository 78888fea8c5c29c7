"""The choices that turn probabilities into sets."""

from dataclasses import dataclass

import numpy as np

from rcp_core.base.options import YES_OR_NO, option, validate
from rcp_core.conformal.scores import SCORE, SCORES


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The choices, other than α, that turn probabilities into sets."""

    score: str = option(SCORE.default, SCORE.allowed, SCORE.label, SCORE.help)
    never_empty: bool = option(
        False, YES_OR_NO, "Never empty", "Always keep the top class, which can only add coverage."
    )
    class_conditional: bool = option(
        False,
        YES_OR_NO,
        "Calibrate each class",
        "One threshold for each class, so that the guarantee holds for every class alone.",
    )

    def __post_init__(self) -> None:
        validate(self)

    @property
    def calibrated(self) -> bool:
        """Whether the score uses calibration nodes, and so carries a guarantee."""
        return SCORES[self.score].calibrated

    @property
    def by_class(self) -> bool:
        """Whether each class really has a threshold of its own."""
        return self.class_conditional and self.calibrated

    def always_kept(self, probabilities: np.ndarray) -> np.ndarray | None:
        """(nodes,) the class that is in each set whatever its score, if there is one."""
        return probabilities.argmax(axis=1) if self.never_empty or not self.calibrated else None
