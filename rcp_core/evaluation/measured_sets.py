"""Which sets are measured: the paper's plain ones, or any that a predictor can give."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rcp_core.base.options import YES_OR_NO, option
from rcp_core.data.split import Part
from rcp_core.evaluation.resplits import Resplits
from rcp_core.predict.adjustments import adjusted, node_groups
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.groupings import Groups
from rcp_core.predict.policy import Adjustments


@dataclass(frozen=True, kw_only=True)
class MeasuredSets(Adjustments):
    """A predictor's adjustments, and whether its sets are safe too."""

    safe: bool = option(
        False,
        YES_OR_NO,
        "Safe sets",
        "Measure a prediction's sets, which keep the top class and a floor for every class.",
    )

    @property
    def is_plain(self) -> bool:
        """Whether these are the paper's sets."""
        return not (self.safe or self.is_adjusted)


PLAIN_SETS = MeasuredSets()


@dataclass(frozen=True, eq=False)
class SetMaker:
    """Makes one model's sets for any choice of calibration nodes, by a predictor's own code."""

    plain: Conformalized
    sets: MeasuredSets

    def prediction(self, parts: np.ndarray, alpha: float) -> tuple[Conformalized, list[str]]:
        """Return the prediction with the nodes in these parts, and its warnings."""
        plain = replace(self.plain, parts=parts, safe=self.plain.safe or self.sets.safe)
        return adjusted(plain, self.sets, alpha, self._groups)

    def predictions(self, resplits: Resplits, alpha: float) -> Iterator[Conformalized]:
        """Yield each re-split's prediction. α only helps to choose clusters."""
        for calibrates in resplits.calibrates:
            parts = np.full(self.plain.graph.num_nodes, Part.UNUSED)
            parts[resplits.pool] = np.where(calibrates, Part.CALIBRATION, Part.TEST)
            yield self.prediction(parts, alpha)[0]

    @cached_property
    def _groups(self) -> Groups | None:
        return node_groups(self.plain, self.sets)
