from types import SimpleNamespace

import numpy as np
import pytest
import torch

from benchmarks.peers import find_torchcp
from rcp_core import Graph, RcpError, Settings, conformal_threshold, score_matrix, train
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES, ScoreInputs
from rcp_core.data.similarity import most_similar
from rcp_core.evaluation.measuring import Evaluation


def around(graph):
    return graph.adjacency, most_similar(graph, 20)


def test_daps_and_snaps_on_a_worked_example():
    # A path 0-1-2 and a lone node 3. Node 0 has cosine 0.6 with node 1, and 0.8 with node 2.
    features = [[3, 4, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    graph = Graph.from_edges([(0, 1), (1, 2)], [0, 1, 0, 1], features)
    top = np.array([0.9, 0.8, 0.6, 0.7])  # with u = 1, this is the first class's APS score
    given = ScoreInputs(np.column_stack([top, 1 - top]), np.ones((4, 1)), *around(graph))
    np.testing.assert_allclose(SCORES["daps"].compute(given)[:, 0], [0.85, 0.775, 0.7, 0.7])
    first = (0.9 + 0.8 + (0.6 * 0.8 + 0.8 * 0.6) / 1.4) / 3
    expected = [first, (0.8 + 0.75 + 0.9) / 3, (0.6 + 0.8 + 0.9) / 3, 0.7]
    np.testing.assert_allclose(SCORES["snaps"].compute(given)[:, 0], expected, rtol=1e-6)


def test_a_graph_score_asks_for_its_graph():
    with pytest.raises(RcpError, match="reads the graph"):
        score_matrix([[0.5, 0.5]], "daps")


def test_uncalibrated_sets_ignore_calibration_and_say_so(small):
    run = train(small, Settings(method="base"))
    evaluation = Evaluation(small, [run], Rule(score="uncalibrated", class_conditional=True))
    for row, ours in zip(run.probabilities, evaluation.first_split.sets(0.2), strict=True):
        order = np.argsort(-row)
        assert set(np.flatnonzero(ours)) == {order[0], *order[row[order].cumsum() <= 0.8]}
    assert "No guarantee" in evaluation.caveat(0.2)


@pytest.mark.parametrize("score", [name for name in SCORES if SCORES[name].calibrated])
def test_every_calibrated_score_covers_as_promised(cora, score):
    evaluation = Evaluation(cora, [train(cora)], Rule(score=score))
    assert evaluation.summary(0.1)["coverage"] == pytest.approx(0.9, abs=0.006)


@pytest.mark.parametrize("name", ["thr", "aps", "aps-fixed", "raps", "saps", "daps", "snaps"])
def test_scores_equal_torchcps(small, name, monkeypatch):
    find_torchcp()
    theirs = pytest.importorskip("torchcp.classification.score", reason="`make bench` installs it")
    from torchcp.graph.score import DAPS, SNAPS
    from torchcp.utils.common import calculate_conformal_value

    rows = np.random.default_rng(0).dirichlet(np.ones(4), 400)
    # Its draw is 1 − u, which has the same law.
    monkeypatch.setattr(torch, "rand", lambda shape, **_: torch.full(shape, 0.7))
    edges = torch.tensor(np.stack(small.adjacency.nonzero())).long()
    data = SimpleNamespace(num_nodes=400, edge_index=edges, edge_weight=None)
    peer = {
        "thr": lambda: theirs.LAC(),
        "aps": lambda: theirs.APS(),
        "aps-fixed": lambda: theirs.APS(randomized=False),
        "raps": lambda: theirs.RAPS(penalty=0.1, kreg=2),
        "saps": lambda: theirs.SAPS(weight=0.2),
        "daps": lambda: DAPS(data, theirs.APS()),
        "snaps": lambda: SNAPS(data, theirs.APS(), features=torch.tensor(small.features.toarray())),
    }[name]()
    ours = SCORES[name].compute(ScoreInputs(rows, np.full((400, 1), 0.3), *around(small)))
    expected = peer(torch.tensor(rows).log().float())
    joined = small.adjacency.sum(axis=1) > 0  # TorchCP gives a lone node a mean of 0
    np.testing.assert_allclose(ours[joined], expected[joined], atol=1e-5)
    cut = calculate_conformal_value(torch.tensor(ours[:, 0]), 0.1)
    assert conformal_threshold(ours[:, 0], 0.1) == pytest.approx(float(cut))
