"""Lists of the nodes that seem to have one class, with a promise on recall or on false entries."""

import numpy as np

from rcp_core.conformal.calibration import Calibration


def with_recall(members: np.ndarray, probabilities: np.ndarray, recall: float) -> np.ndarray:
    """Mark the nodes to list, so that on average the list holds a share `recall` of the class.

    `members` are the probabilities for the class of the calibration nodes that have it.
    """
    return Calibration(-members).p_values(-probabilities) > round(1 - recall, 12)


def selection_p_values(
    held_out: np.ndarray, is_member: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """Return each node's p-value for "it lacks the class" (Jin and Candès 2023).

    `held_out` are the calibration nodes' probabilities for the class, and `is_member` says which
    have it.
    """
    return Calibration(np.where(is_member, -np.inf, held_out)).p_values(probabilities)


def with_few_false(p_values: np.ndarray, max_error: float) -> np.ndarray:
    """Mark the nodes to list, so that on average at most a share `max_error` of the list is false.

    This is the procedure of Benjamini and Hochberg.
    """
    return least_errors(p_values) <= max_error * (1 + 1e-12)


def least_errors(p_values: np.ndarray) -> np.ndarray:
    """Return for each node the lowest maximum error at which it is listed."""
    from scipy.stats import false_discovery_control  # slow to import

    return false_discovery_control(p_values) if len(p_values) > 1 else p_values
