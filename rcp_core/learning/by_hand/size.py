"""The size loss of `learning.losses` for one model, and its gradient. Arrays are (classes, nodes).

With A[k, j] = sigmoid((p_j − p_k) / τ), class k scores Σ_j A[k, j] for "rank", Σ_j A[k, j] p_j for
"aps", and 1 − p_k for "thr". The lead 2A − 1 = tanh((p_j − p_k) / 2τ) only changes sign when k and
j swap, so each pair is computed once. A hard score has the sign of p_j − p_k as its lead, so
classes that tie share their places.
"""

import math
from typing import NamedTuple

import numpy as np
import torch

from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.learning.parallel import each, row_pieces

MOST_CLASSES = 100  # pairs are formed by matrix products, which grow with the cube of this
MOST_LEADS = 2**17  # of a piece of nodes, so that they stay in the cache
CPU = torch.device("cpu")


class Measured(NamedTuple):
    sizes: np.ndarray  # soft, of the test nodes
    hard_size: float  # their mean
    slope: np.ndarray  # of their penalty, by the calibration and test nodes' probabilities
    held_out: np.ndarray  # the soft sizes of the validation nodes, which calibrate themselves


class Size:
    def __init__(self, score: str, alpha: float, tau: float, kappa: float, classes: int):
        self.score, self.alpha, self.kappa, self.classes = score, alpha, kappa, classes
        self.steepness = 0.5 / tau
        self.k, self.j = np.triu_indices(0 if score == "thr" else classes, 1)
        self.is_k, self.is_j = (np.eye(classes, dtype=np.float32)[one] for one in (self.k, self.j))
        self.differ = self.is_j - self.is_k

    def measure(self, p: np.ndarray, labels: np.ndarray, drawn: int) -> Measured:
        """Of the first `drawn` nodes, half calibrate and half test. The others validate."""
        count, half = len(labels), drawn // 2
        hard, scores, slope = np.empty((3, *p.shape), np.float32)
        pieces = row_pieces(count, len(self.k), CPU, MOST_LEADS)

        def score(nodes: slice) -> tuple[slice, np.ndarray]:
            own = p[:, nodes]
            gaps = self.differ @ own
            hard[:, nodes] = self._scores(np.sign(gaps), own) - own * (self.score == "rank")
            gaps *= self.steepness
            scores[:, nodes] = self._scores(np.tanh(gaps, out=gaps), own)
            return nodes, gaps

        scored, truth = each(score, pieces, CPU), labels * count + np.arange(count)
        cut = conformal_threshold(hard.take(truth[:half]), self.alpha)
        hard_size = np.count_nonzero(hard[:, half:drawn] <= cut) / (drawn - half)

        threshold, pair, shares = self._threshold(scores.take(truth[:half]))
        thresholds = np.full(count, threshold, np.float32)
        thresholds[drawn:] = self._threshold(scores.take(truth[drawn:]))[0]
        inside = np.tanh((thresholds - scores) * self.steepness)  # from −1 to 1
        sizes = (inside.sum(axis=0) + self.classes) / 2

        by_size = np.zeros(count, np.float32)
        by_size[half:drawn] = (sizes[half:drawn] > self.kappa) / (self.classes * (drawn - half))
        by_score = (np.square(inside) - 1) * (by_size * (self.steepness / 2))
        # Of the calibration nodes, only the two around the threshold get a gradient.
        np.add.at(by_score, (labels[pair], pair), -by_score.sum() * shares)

        def back(kept: tuple[slice, np.ndarray]) -> None:
            nodes, leads = kept
            slope[:, nodes] = self._through_scores(by_score[:, nodes], leads, p[:, nodes])

        each(back, [kept for kept in scored if kept[0].start < drawn], CPU)
        return Measured(sizes[half:drawn], hard_size, slope[:, :drawn], sizes[drawn:])

    def penalty(self, sizes: np.ndarray) -> float:
        return float(np.maximum(sizes - self.kappa, 0).sum()) / (len(sizes) * self.classes)

    def _scores(self, leads: np.ndarray, p: np.ndarray) -> np.ndarray:
        """Up to a constant, which moves the threshold alike."""
        if self.score == "thr":
            return -p
        if self.score == "rank":
            return (self.differ.T @ leads) * -0.5
        return (self.is_k.T @ (leads * p[self.j]) - self.is_j.T @ (leads * p[self.k])) / 2

    def _through_scores(self, by_score: np.ndarray, leads: np.ndarray, p: np.ndarray) -> np.ndarray:
        if self.score == "thr":
            return -by_score
        steep = (np.square(leads) - 1) * (self.steepness / 2)
        if self.score == "rank":
            return self.differ.T @ ((self.differ @ by_score) * steep)
        by_k, by_j = by_score[self.k], by_score[self.j]
        by_mass = (self.is_j.T @ (leads * by_k) - self.is_k.T @ (leads * by_j)) / 2
        return by_mass + self.differ.T @ ((by_j * p[self.k] - by_k * p[self.j]) * steep)

    def _threshold(self, true_scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The soft quantile, the nodes above and below it, and their shares in it."""
        count = len(true_scores)
        position = min((1 - self.alpha) * (1 + 1 / count), 1) * (count - 1)
        places = [math.ceil(position), math.floor(position)]
        pair = true_scores.argpartition(places)[places]
        shares = np.array([position % 1, 1 - position % 1])
        return float(true_scores[pair] @ shares), pair, shares
