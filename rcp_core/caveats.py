"""What must be said beside a set of predictions."""

from collections.abc import Callable

import numpy as np

from rcp_core.conformal.threshold import fewest_calibration_nodes, shortage
from rcp_core.graphs.graph import UNLABELLED
from rcp_core.prediction import Prediction


def caveat(
    prediction: Prediction, alpha: float, labels_needed: Callable[[int], int] | None = None
) -> str | None:
    """Why the sets have no guarantee, or rule too little out.

    `labels_needed` says how many labels give a number of calibration nodes. Without it, every
    further label calibrates.
    """
    if not prediction.rule.calibrated:
        return "No guarantee: these sets are not calibrated, and may cover less than asked."
    have, needed = len(prediction.calibration_nodes), fewest_calibration_nodes(alpha)
    if too_few := shortage(have, alpha):
        labelled = int((prediction.graph.labels != UNLABELLED).sum())
        enough = labels_needed(needed) if labels_needed else labelled + needed - have
        return f"{too_few} Raise α, or label {enough:,} nodes; {labelled:,} are labelled now."
    if rare := np.isinf(prediction.thresholds(alpha)).sum():
        return (
            f"Classes with fewer than {needed:,} calibration nodes are in every set: "
            f"{rare} of {prediction.graph.num_classes} here."
        )
    return None
