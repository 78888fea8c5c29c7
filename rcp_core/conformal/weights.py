"""Estimated weights that make calibration nodes resemble other nodes. They are never exact."""

import numpy as np

WIDEST_LOG_ODDS = 20
LEAST_CLASS_WEIGHT = 0.01  # a class that seems gone may only be rare


def covariate_weights(
    traits: np.ndarray, calibrating: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """(nodes,) the odds of being a target and not a calibration node, by a logistic model."""
    from sklearn.linear_model import LogisticRegression  # a slow import
    from sklearn.preprocessing import StandardScaler

    rows = np.concatenate([calibrating, targets])
    scaled = StandardScaler().fit(traits[rows]).transform(traits)
    model = LogisticRegression(class_weight="balanced")
    model.fit(scaled[rows], np.arange(len(rows)) >= len(calibrating))
    return np.exp(model.decision_function(scaled).clip(-WIDEST_LOG_ODDS, WIDEST_LOG_ODDS))


def label_weights(
    labels: np.ndarray, predicted: np.ndarray, predicted_now: np.ndarray, classes: int
) -> np.ndarray:
    """(classes,) how much commoner each class has become (Lipton, Wang and Smola 2018).

    A class with no calibration node gets 1.
    """
    from scipy.optimize import nnls

    joint = np.bincount(predicted * classes + labels, minlength=classes**2) / len(labels)
    shares = np.bincount(predicted_now, minlength=classes) / len(predicted_now)
    weights, _ = nnls(joint.reshape(classes, classes), shares)
    return np.where(np.bincount(labels, minlength=classes), weights.clip(LEAST_CLASS_WEIGHT), 1)


def effective_count(weights: np.ndarray) -> float:
    """How many nodes of equal weight would tell as much (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum())
