"""Coverage and size for 100 re-splits × 30 values of α × the scores THR and APS, on cora-ml."""

import warnings

import numpy as np
import torch
from mapie.classification import SplitConformalClassifier
from sklearn.base import BaseEstimator, ClassifierMixin

from benchmarks.peers import find_torchcp, on_threads
from benchmarks.timing import race
from rcp_core import Settings, load_graph, score_matrix, train
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import Resplits, draw_resplits

ALPHAS = [step / 100 for step in range(1, 31)]


class GivenProbabilities(ClassifierMixin, BaseEstimator):
    """MAPIE wants a fitted model. This one's inputs are its outputs."""

    def fit(self, rows: np.ndarray, labels: np.ndarray) -> "GivenProbabilities":
        self.classes_ = np.arange(rows.shape[1])
        return self

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return rows.argmax(axis=1)


def ours(rows: np.ndarray, labels: np.ndarray, resplits: Resplits) -> np.ndarray:
    """Like the peers, it returns THR's thresholds as (re-splits, alphas)."""
    for score in ("aps", "thr"):
        scored = ResplitScores(score_matrix(rows, score), labels, resplits)
        curves(scored, ALPHAS)
    return scored.thresholds(ALPHAS)[:, :, 0]


def mapie(rows: np.ndarray, labels: np.ndarray, resplits: Resplits) -> np.ndarray:
    model, levels, thresholds = GivenProbabilities().fit(rows, labels), [1 - a for a in ALPHAS], []
    for mask in resplits.calibrates:
        calibration, test = resplits.pool[mask], resplits.pool[~mask]
        for score in ("aps", "lac"):
            peer = SplitConformalClassifier(model, levels, score, prefit=True, random_state=0)
            peer.conformalize(rows[calibration], labels[calibration])
            randomised = {"include_last_label": "randomized"} if score == "aps" else None
            sets = peer.predict_set(rows[test], conformity_score_params=randomised)[1]
            sets[np.arange(len(test)), labels[test]].mean(axis=0), sets.sum(axis=1).mean(axis=0)
        thresholds.append(peer._mapie_classifier.quantiles_)
    return np.array(thresholds)


def torchcp(rows: np.ndarray, labels: np.ndarray, resplits: Resplits) -> np.ndarray:
    """At its best: scores are computed once, and only the threshold for each re-split and α."""
    from torchcp.classification.score import APS, LAC
    from torchcp.utils.common import calculate_conformal_value

    classes = torch.tensor(labels)
    for score in (APS("identity"), LAC("identity")):
        scores, thresholds = score(torch.tensor(rows)), []
        true_scores = scores[torch.arange(len(rows)), classes]
        for mask in resplits.calibrates:
            calibration, test = resplits.pool[mask], resplits.pool[~mask]
            known, tested, true_tested = true_scores[calibration], scores[test], true_scores[test]
            for alpha in ALPHAS:
                thresholds.append(cut := calculate_conformal_value(known, alpha))
                (true_tested <= cut).sum(), (tested <= cut).sum()
    return np.array(thresholds).reshape(-1, len(ALPHAS))


def torchcp_predictor(rows: np.ndarray, labels: np.ndarray, resplits: Resplits) -> None:
    from torchcp.classification.predictor import SplitPredictor
    from torchcp.classification.score import APS, LAC

    probabilities, classes = torch.tensor(rows), torch.tensor(labels)
    for score in (APS("identity"), LAC("identity")):
        peer = SplitPredictor(score)
        for mask in resplits.calibrates:
            calibration, test = resplits.pool[mask], resplits.pool[~mask]
            known, tested = (probabilities[calibration], classes[calibration]), probabilities[test]
            truth = classes[test, None]
            for alpha in ALPHAS:
                peer.calculate_threshold(*known, alpha)
                sets = peer.predict_with_logits(tested)
                sets.gather(1, truth).sum(), sets.sum()


def main() -> None:
    find_torchcp()
    warnings.filterwarnings("ignore", module="mapie")
    graph = load_graph("cora-ml")
    run = train(graph, Settings(method="base"))
    inputs = run.probabilities, graph.labels, draw_resplits(run.split.pool, 0)
    peers = {
        "MAPIE": lambda: mapie(*inputs),
        "TorchCP": on_threads(1, lambda: torchcp_predictor(*inputs)),
        "TorchCP's parts, with scores reused by hand": on_threads(1, lambda: torchcp(*inputs)),
    }
    race("cora-ml", lambda: ours(*inputs), peers, rounds=3)
    for peer in (mapie, torchcp):
        same = np.isclose(peer(*inputs), ours(*inputs), rtol=0, atol=1e-6).all(axis=0)
        others = [alpha for alpha, agrees in zip(ALPHAS, same, strict=True) if not agrees]
        print(f"  {peer.__name__}: same THR thresholds at {same.sum()} of 30 α; not at {others}")
