"""Our networks against PyG's own layers, in outputs and in gradients."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from torch.nn.functional import normalize
from torch.testing import assert_close
from torch_geometric.nn import APPNP, GATConv, GCNConv, SAGEConv, SGConv

from rcp_core import Graph, Settings
from rcp_core.models.learning.constant import DenseMatrix, product
from rcp_core.models.learning.corrector import Correctors, first_weights
from rcp_core.models.learning.gcn import Gcn
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import dropout_mask, layers_of
from rcp_core.models.learning.loop import member_of
from rcp_core.models.learning.patterns import Patterns, factors
from rcp_core.models.learning.pyg_backbones import PygBackbone
from rcp_core.models.learning.sparse import SparseMatrix

CPU = torch.device("cpu")
TRAIN, VALIDATION = np.array([0, 3]), np.array([2, 5])


def as_tensors(graph):
    edges = torch.tensor(np.stack(graph.adjacency.nonzero())).long()
    return normalize(torch.tensor(graph.features.toarray())), edges


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def dense(six):
    return as_tensors(six)


def shaken(weights):
    return {name: torch.randn_like(weight).requires_grad_() for name, weight in weights.items()}


def pyg_gcn(state, edges, weights, mask=1):
    for depth, (weight, bias) in enumerate(layers_of(weights)):
        named = {"lin.weight": weight.T, "bias": bias}
        inputs = (state.relu() * mask if depth else state, edges)
        state = torch.func.functional_call(GCNConv(*weight.shape), named, inputs)
    return state


def assert_same_function(ours, theirs, weights):
    assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(output, list(weights.values()), direction) for output in (ours, theirs)
    ]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("layers", [1, 2, 3, 4])
@pytest.mark.parametrize(
    ("form", "width"), [(SparseMatrix, 8), (DenseMatrix, 8), (DenseMatrix, 2), (Patterns, 8)]
)
def test_gcn_equals_gcnconv_whichever_form_and_rows_it_computes(layers, form, width, monkeypatch):
    features = sparse.random_array((60, 30), density=0.05 if form is SparseMatrix else 1, rng=0)
    if form is Patterns:
        features = (features.toarray() < 0.4)[np.arange(60) % 4]
    chain = Graph.from_edges([(n, n + 1) for n in range(58)], np.arange(60) % 3, features)
    network = Gcn(GraphTensors(chain, CPU), Settings(layers=layers, width=width), TRAIN, VALIDATION)
    weights = shaken(network.first_weights)
    theirs = pyg_gcn(*as_tensors(chain), weights)
    assert_close(network.logits(weights), theirs, atol=1e-4, rtol=1e-4)
    _, validation = network.train_and_validation(weights, torch.Generator())
    assert_close(validation, theirs[VALIDATION], atol=1e-4, rtol=1e-4)

    noise = torch.randint(256, (60, width), dtype=torch.uint8)
    monkeypatch.setattr("rcp_core.models.learning.gcn.dropout_noise", lambda *_: noise.clone())
    train, _ = network.train_and_validation(weights, torch.Generator())
    assert_same_function(train, pyg_gcn(*as_tensors(chain), weights, noise & 2)[TRAIN], weights)


@pytest.mark.parametrize("backbone", ["gat", "sage", "sgc", "appnp"])
def test_the_sparse_first_layer_leaves_pygs_network_unchanged(six, dense, backbone):
    features, edges = dense
    network = PygBackbone(
        GraphTensors(six, CPU), Settings(backbone=backbone, width=16), TRAIN, VALIDATION
    )
    weights = shaken(network.first_weights)
    first, bias = weights["layer1.weight"].T, weights["layer1.bias"]

    def call(layer, prefix, own, *inputs):
        rest = {key.removeprefix(prefix): weights[key] for key in weights if key.startswith(prefix)}
        return torch.func.functional_call(layer, own | rest, inputs, strict=True)

    if backbone == "sgc":
        theirs = call(SGConv(5, 3, K=2), "first.", {"lin.weight": first, "lin.bias": bias}, *dense)
    elif backbone == "appnp":
        hidden = (features @ first.T + bias).relu()
        theirs = APPNP(10, 0.1)(call(torch.nn.Linear(16, 3), "later.0.", {}, hidden), edges)
    else:
        layers, own = {
            "gat": ((GATConv(5, 2, heads=8), GATConv(16, 3)), {"lin.weight": first, "bias": bias}),
            "sage": (
                (SAGEConv(5, 16), SAGEConv(16, 3)),
                {"lin_l.weight": first[:16], "lin_l.bias": bias, "lin_r.weight": first[16:]},
            ),
        }[backbone]
        theirs = call(
            layers[1], "later.0.", {}, call(layers[0], "first.", own, *dense).relu(), edges
        )
    assert_same_function(network.logits(weights), theirs, weights)


@pytest.mark.parametrize(
    ("layers", "form"), list(itertools.product([1, 2, 3], ["residual", "replacing"]))
)
def test_each_corrector_of_a_batch_equals_gcnconv(six, dense, layers, form):
    settings, tensors = Settings(corrector=form, corrector_layers=layers), GraphTensors(six, CPU)
    bases = torch.randn(2, 6, 3)
    members = [BatchMember(settings, None, None, base.numpy()) for base in bases]
    correctors, start = Correctors(tensors, members), first_weights(tensors, members)
    if form == "residual":
        assert_close(correctors.logits(start).mT, bases.log_softmax(dim=2))
    weights = shaken(start)
    theirs = torch.stack(
        [pyg_gcn(bases[m].softmax(dim=1), dense[1], member_of(weights, m)) for m in range(2)]
    )
    theirs = theirs + bases.log_softmax(dim=2) * (form == "residual")
    assert_same_function(correctors.logits(weights).mT, theirs, weights)


def test_dropout_is_fair_at_every_position():
    mask = dropout_mask(torch.empty(20_001, 8), torch.Generator().manual_seed(0))
    assert mask.unique().tolist() == [0, 2]
    assert_close(mask.mean(dim=0), torch.ones(8), atol=0.03, rtol=0)
    assert_close(mask.T.corrcoef(), torch.eye(8), atol=0.03, rtol=0)


@pytest.mark.parametrize("shape", [(5, 2500), (2500, 5), (300, 2500)])
@pytest.mark.parametrize("is_dense", [False, True])
def test_a_product_in_blocks_and_pieces_equals_the_plain_one(shape, is_dense):
    matrix = sparse.random_array(shape, density=0.4, format="csr", dtype=np.float32, rng=0)
    plain, factor = torch.tensor(matrix.toarray()), torch.randn(shape[1], 3, requires_grad=True)
    ours = DenseMatrix(plain) if is_dense else SparseMatrix(matrix, CPU)
    assert_same_function(ours @ factor, plain @ factor, {"factor": factor})


@pytest.mark.parametrize("columns", [3, 40])
def test_a_tall_product_in_pieces_has_both_plain_gradients(columns):
    pair = shaken({"tall": torch.empty(9000, 32), "weight": torch.empty(32, columns)})
    ours, theirs = (times(*pair.values()) / 100 for times in (product, torch.mm))
    assert_same_function(ours, theirs, pair)


@example(np.ones((3, 8), bool))  # a single pattern
@example(np.array([[False, False], [True, False]]))  # and none in the first row
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=30)).filter(np.any))
def test_patterns_multiply_back_to_the_features(binary):
    shown, columns = factors(sparse.csr_array(binary))
    assert np.array_equal((shown @ columns).toarray(), binary)
    assert np.diff(shown.indptr).max() <= -(-binary.shape[1] // 8)
    ours, factor = Patterns(shown, columns, CPU), torch.randn(binary.shape[1], 5).requires_grad_()
    for rows in (np.arange(len(binary)), np.array([0])):
        theirs = torch.tensor(binary[rows]).float() @ factor
        assert_same_function(ours.rows(rows) @ factor, theirs, {"factor": factor})


@pytest.mark.parametrize("norm", ["none", "l1", "l2"])
def test_patterns_are_the_scaled_features_also_with_empty_rows(worded, norm):
    words = worded.features.toarray()
    words[::7] = 0
    tensors = GraphTensors(Graph.from_edges([(0, 1)], worded.labels, words), CPU)
    plain, factor = tensors.features(norm).values, torch.randn(40, 5, requires_grad=True)
    assert_same_function(tensors.patterns(norm) @ factor, plain @ factor, {"factor": factor})
