"""The size loss of `learning.losses` for one model, and its gradient. Arrays are (classes, nodes).

With A[k, j] = sigmoid((p_j − p_k) / τ), class k scores Σ_j A[k, j] for "rank", Σ_j A[k, j] p_j for
"aps", and 1 − p_k for "thr".
"""

import math
from dataclasses import dataclass

import numpy as np

from rcp_core.conformal.threshold import conformal_threshold


def _sigmoid_of_twice(halved: np.ndarray) -> np.ndarray:
    """In place. Unlike exp, tanh cannot overflow."""
    np.tanh(halved, out=halved)
    halved += 1
    halved *= 0.5
    return halved


@dataclass(frozen=True)
class Size:
    score: str
    alpha: float
    tau: float
    kappa: float

    def soft_sizes(self, calibration: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """(nodes,) of the calibration nodes' own sets."""
        scores, _ = self._soft(calibration, calibration)
        threshold, _, _ = self._threshold(scores[labels, np.arange(len(labels))])
        return self._soft_sets(threshold, scores).sum(axis=0)

    def sizes_and_slope(self, p: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first nodes have `labels`, and calibrate.

        Gives the others' soft sizes, and the gradient of their `penalty` with respect to p.
        """
        half = len(labels)
        true_scores, _ = self._soft(p[:, :half], p[labels, np.arange(half)][None])
        threshold, pair, shares = self._threshold(true_scores[0])
        # Of the calibration nodes, only the two around the threshold get a gradient.
        nodes = np.concatenate([pair, np.arange(half, p.shape[1])])
        moved = p.take(nodes, axis=1)
        scores, above = self._soft(moved, moved)
        sets = self._soft_sets(threshold, scores[:, 2:])
        sizes, by_score = sets.sum(axis=0), np.zeros_like(scores)
        by_score[:, 2:] = (sets - 1) * sets * (sizes > self.kappa) / (self.tau * sets.size)
        by_score[labels[pair], [0, 1]] = -by_score.sum() * shares
        slope = np.zeros_like(p)
        slope[:, nodes] = self._through_scores(by_score, moved, above)
        return sizes, slope

    def penalty(self, sizes: np.ndarray, classes: int) -> float:
        return float(np.maximum(sizes - self.kappa, 0).sum()) / (len(sizes) * classes)

    def hard_size(self, p: np.ndarray, labels: np.ndarray) -> float:
        half = len(labels)
        true_scores = self._hard(p[:, :half], p[labels, np.arange(half)][None])[0]
        inside = self._hard(p[:, half:], p[:, half:]) <= conformal_threshold(
            true_scores, self.alpha
        )
        return np.count_nonzero(inside) / inside.shape[1]

    def _soft(self, p: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores of the classes whose probabilities are `own`, and A."""
        if self.score == "thr":
            return 1 - own, np.empty(0)
        above = _sigmoid_of_twice(p * (0.5 / self.tau) - (own * (0.5 / self.tau))[:, None])
        return (above * p if self.score == "aps" else above).sum(axis=1), above

    def _hard(self, p: np.ndarray, own: np.ndarray) -> np.ndarray:
        if self.score == "thr":
            return 1 - own
        above = p > own[:, None]
        if self.score == "aps":
            return (above * p).sum(axis=1) + own / 2
        return above.sum(axis=1, dtype=p.dtype) + 1 - own

    def _through_scores(self, by_score: np.ndarray, p: np.ndarray, above: np.ndarray) -> np.ndarray:
        """From the gradient by the scores to that by p. A (1 − A) is symmetric in k and j."""
        if self.score == "thr":
            return -by_score
        steepness, mass = (1 - above) * above, p if self.score == "aps" else np.ones_like(p)
        raised, lowered = (np.einsum("kjn,kn->jn", steepness, one) for one in (by_score, mass))
        slope = (raised * mass - lowered * by_score) / self.tau
        return slope + np.einsum("kjn,kn->jn", above, by_score) if self.score == "aps" else slope

    def _soft_sets(self, threshold: float, scores: np.ndarray) -> np.ndarray:
        return _sigmoid_of_twice((threshold - scores) * (0.5 / self.tau))

    def _threshold(self, true_scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The soft quantile, the nodes above and below it, and their shares in it."""
        count = len(true_scores)
        position = min((1 - self.alpha) * (1 + 1 / count), 1) * (count - 1)
        places = [math.ceil(position), math.floor(position)]
        pair = true_scores.argpartition(places)[places]
        shares = np.array([position % 1, 1 - position % 1])
        return float(true_scores[pair] @ shares), pair, shares
