"""Each calibrator against its formula, written out plainly."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from rcp_core import Settings
from rcp_core.graphs.split import Split
from rcp_core.learning import calibrators
from rcp_core.learning.gats import gats
from rcp_core.learning.inputs import Member, Structure
from rcp_core.progress import silent
from tests.learning.test_networks import CPU, pyg_gcn

LOGITS = np.random.default_rng(1).normal(size=(6, 3)).astype(np.float32)
NODES = np.array([4, 0, 2, 5, 3])


def softplus(values):
    return np.log1p(np.exp(values))


def ts(graph, log_t):
    return softmax(LOGITS / np.exp(log_t), axis=1)


def vs(graph, w, b):
    return softmax(w * LOGITS + b, axis=1)


def ets(graph, log_t, shares):
    a, b, c = softmax(shares)
    return a * ts(graph, log_t) + b * softmax(LOGITS, axis=1) + c / 3


def cagcn(graph, *weights):
    edges = torch.tensor(np.stack(graph.adjacency.nonzero())).long()
    factor = pyg_gcn(torch.tensor(LOGITS), edges, [torch.tensor(w) for w in weights]).numpy()
    return softmax(LOGITS * softplus(factor), axis=1)


def gats_by_node(graph, theta, log_factors, omega, log_floor):
    z, top = LOGITS, softmax(LOGITS, axis=1).max(axis=1)
    t = [np.sort((row - row.min()) / np.ptp(row)) @ theta for row in z]
    train, beside = np.exp(log_factors)
    g = [train, train, beside, 1, 1, 1]  # nodes 0 and 1 train, and node 2 is beside them
    rows = []
    for i in range(6):
        around = [i, *graph.adjacency[[i]].indices]
        raw = np.array([z[i] @ z[j] / (g[i] * g[j]) for j in around])
        a = softmax(np.where(raw > 0, raw, 0.2 * raw))
        d = np.mean([top[i] - top[j] for j in around])
        heads = omega * d + sum(a_j * g[j] * t[j] for a_j, j in zip(a, around, strict=True))
        rows.append(softmax(z[i] / (np.exp(log_floor) + softplus(heads).mean())))
    return np.array(rows)


@pytest.mark.parametrize(
    ("calibrator", "formula"),
    [
        (calibrators.temperature, ts),
        (calibrators.vector, vs),
        (calibrators.ensemble, ets),
        (calibrators.cagcn, cagcn),
        (gats, gats_by_node),
    ],
)
def test_calibrator_is_its_formula_and_starts_at_the_base_model(six, calibrator, formula):
    member = Member(Settings(), Split(np.array([0, 1]), None, None, None), six.labels, LOGITS)
    first, rescale = calibrator(Structure(six, CPU), member, NODES)

    def ours(arrays):
        return rescale([torch.tensor(array).float() for array in arrays]).softmax(dim=1)

    random = np.random.default_rng(0)
    arrays = [random.normal(size=array.shape).astype(np.float32) for array in first]
    np.testing.assert_allclose(ours(arrays), formula(six, *arrays)[NODES], atol=1e-5)
    np.testing.assert_allclose(ours(first), softmax(LOGITS, axis=1)[NODES], atol=0.01)


def test_temperature_scaling_finds_the_validation_optimum(small):
    noise = np.random.default_rng(0).normal(size=(400, 4))
    logits = 4 * (np.eye(4)[small.labels] + noise).astype(np.float32)
    nodes = np.arange(400)
    member = Member(Settings(), Split(nodes, nodes, None, None), small.labels, logits)
    (fitted,) = calibrators.train_ts(Structure(small, CPU), [member], silent)
    best = minimize_scalar(
        lambda t: -log_softmax(logits / t, axis=1)[nodes, small.labels].mean(), bounds=(0.1, 20)
    )
    np.testing.assert_allclose(fitted.logits, logits / best.x, rtol=0.02)
