"""Each calibrator against its formula, written out plainly."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from rcp_core import Settings
from rcp_core.base.progress import silent
from rcp_core.data.split import Split
from rcp_core.models.learning import cagcn, calibrators, ets
from rcp_core.models.learning.gats import gats
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import glorot_layers
from tests.models.test_networks import CPU, pyg_gcn

LOGITS = np.random.default_rng(1).normal(size=(6, 3)).astype(np.float32)
NODES = np.array([4, 0, 2, 5, 3])


def softplus(values):
    return np.log1p(np.exp(values))


def ts(graph, log_t):
    return softmax(LOGITS / np.exp(log_t), axis=1)


def vs(graph, w, b):
    return softmax(w * LOGITS + b, axis=1)


def gats_by_node(graph, theta, factors, omega, floor):
    z, top = LOGITS, softmax(LOGITS, axis=1).max(axis=1)
    t = [np.sort((row - row.min()) / np.ptp(row)) @ theta for row in z]
    train, beside = factors
    g = [train, train, beside, 1, 1, 1]  # nodes 0 and 1 train, and node 2 is beside them
    rows = []
    for i in range(6):
        around = [i, *graph.adjacency[[i]].indices]
        raw = np.array([z[i] @ z[j] / (g[i] * g[j]) for j in around])
        a = softmax(np.where(raw > 0, raw, 0.2 * raw))
        d = np.mean([top[i] - top[j] for j in around])
        heads = omega * d + sum(a_j * g[j] * t[j] for a_j, j in zip(a, around, strict=True))
        rows.append(softmax(z[i] / (floor + softplus(heads).mean())))
    return np.array(rows)


@pytest.fixture
def member(six):
    return BatchMember(Settings(), Split(np.array([0, 1]), None, None, None), six.labels, LOGITS)


def shaken(first):
    random = np.random.default_rng(0)
    return {name: random.uniform(0.3, 1.5, one.shape).astype("f4") for name, one in first.items()}


@pytest.mark.parametrize(
    ("calibrator", "formula"),
    [(calibrators.temperature, ts), (calibrators.vector, vs), (gats, gats_by_node)],
)
def test_calibrator_is_its_formula(six, member, calibrator, formula):
    tensors = GraphTensors(six, CPU)
    first, rescale = calibrator(tensors, member, NODES)
    ours = rescale(tensors.weights(arrays := shaken(first))).softmax(dim=1)
    np.testing.assert_allclose(ours, formula(six, *arrays.values())[NODES], atol=1e-5)


def test_cagcn_is_its_formula(six, member):
    tensors, edges = GraphTensors(six, CPU), torch.tensor(np.stack(six.adjacency.nonzero())).long()
    weights = tensors.weights(glorot_layers([3, 16, 1], np.random.default_rng(0)))
    factor = np.log(1.1 + pyg_gcn(torch.tensor(LOGITS), edges, weights).exp().numpy())
    ours = cagcn.Scaler(tensors, member, NODES[:2]).rescale(weights)
    np.testing.assert_allclose(ours, (LOGITS * factor)[NODES[:2]], atol=1e-5)
    rows = torch.tensor([[0.7, 0.2, 0.1], [0.5, 0.4, 0.1]]).log()  # right by 0.5, wrong by 0.1
    assert cagcn.margin_loss(rows, torch.tensor([0, 1])).item() == pytest.approx(0.3)


def test_ets_fits_the_temperature_first_and_then_the_best_mix(small):
    random, nodes = np.random.default_rng(0), np.arange(400)
    seen = np.where(random.random(400) < 0.2, random.integers(4, size=400), small.labels)
    logits = (6 * np.eye(4)[seen] + 2 * random.normal(size=(400, 4))).astype(np.float32)
    member = BatchMember(Settings(), Split(nodes, nodes, None, None), small.labels, logits)
    (fitted,) = ets.ETS.train(GraphTensors(small, CPU), [member], silent)
    (alone,) = calibrators.TS.train(GraphTensors(small, CPU), [member], silent)
    np.testing.assert_allclose(fitted.weights["log_t"], alone.weights["log_t"], atol=0.02)
    scaled, plain = softmax(logits / np.exp(fitted.weights["log_t"]), 1), softmax(logits, 1)
    losses = [
        -np.log(a * scaled + b * plain + c / 4)[nodes, small.labels].mean()
        for a, b, c in random.dirichlet([0.5] * 3, 300)
    ]
    assert -fitted.output.logits[nodes, small.labels].mean() <= min(losses)


def test_temperature_scaling_finds_the_validation_optimum(small):
    noise = np.random.default_rng(0).normal(size=(400, 4))
    logits = 4 * (np.eye(4)[small.labels] + noise).astype(np.float32)
    nodes = np.arange(400)
    member = BatchMember(Settings(), Split(nodes, nodes, None, None), small.labels, logits)
    (fitted,) = calibrators.TS.train(GraphTensors(small, CPU), [member], silent)
    best = minimize_scalar(
        lambda t: -log_softmax(logits / t, axis=1)[nodes, small.labels].mean(), bounds=(0.1, 20)
    )
    np.testing.assert_allclose(fitted.output.logits, logits / best.x, rtol=0.02)


@pytest.mark.parametrize("g", [(0, 1), (1, 0), (0, 0), (1e-9, -1e-9)])
def test_gats_has_its_limit_and_a_gradient_where_a_factor_has_decayed_to_zero(six, member, g):
    tensors = GraphTensors(six, CPU)
    first, rescale = gats(tensors, member, NODES)
    weights, near = (tensors.weights(first | {"g": np.add(g, gap)}) for gap in (0, 1e-5))
    trained = [weight.requires_grad_() for weight in weights.values()]
    logits = rescale(weights)
    torch.testing.assert_close(logits, rescale(near), atol=1e-3, rtol=0)
    assert all(slope.isfinite().all() for slope in torch.autograd.grad(logits.sum(), trained))
