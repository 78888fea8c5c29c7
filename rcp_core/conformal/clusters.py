"""Clustered calibration (Ding et al. 2023): classes whose scores look alike share a threshold."""

import numpy as np

from rcp_core.conformal.threshold import fewest_calibration_nodes

LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9)
NODES_PER_CLUSTER = 150
RARE = -1  # the cluster of classes with too few nodes to tell; they too share a threshold


def cluster_classes(
    scores: np.ndarray, labels: np.ndarray, classes: int, alpha: float, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's cluster, and which nodes are left to calibrate: the rest chose the clusters.

    The share that chooses and the number of clusters follow the authors' rule. As in their code,
    fewer than two clusters are not worth the nodes that chose them: all classes are then RARE.
    """
    from sklearn.cluster import KMeans  # a slow import

    fewest, counts = fewest_calibration_nodes(alpha), np.bincount(labels, minlength=classes)
    smallest = max(counts.min(), fewest)
    common = np.count_nonzero(counts >= smallest)
    share = common / (NODES_PER_CLUSTER / 2 + common)
    chooses, clusters = draws < share, np.full(classes, RARE)
    seen = np.bincount(labels[chooses], minlength=classes)
    clustered = np.flatnonzero(seen >= max(fewest, 1))
    levels = sorted({*LEVELS, 1 - alpha})
    quantiles = np.array([np.quantile(scores[chooses & (labels == k)], levels) for k in clustered])
    count = min(int(share * smallest / 2), len({*map(tuple, quantiles)}))
    if count < 2:
        return clusters, np.ones(len(labels), bool)
    k_means = KMeans(count, n_init=10, random_state=0)
    clusters[clustered] = k_means.fit_predict(quantiles, sample_weight=np.sqrt(seen[clustered]))
    return clusters, ~chooses
