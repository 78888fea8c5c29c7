import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from torch.testing import assert_close

from rcp_core import RcpError, Settings, conformal_loss, conformal_threshold, score_matrix
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.objective import CalibrationSampler, ConformalObjective
from rcp_core.tasks.classification.losses import SizeLoss, aps, rank, soft_quantile

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.dirichlet(np.ones(4), 60)
LABELS = np.array([RANDOM.choice(4, p=row) for row in ROWS])


def batch(array):
    return torch.tensor(array.T)[None]


def size_loss(score, tau=0.2, kappa=1.0, printed=False, alpha=0.2):
    scalars = (torch.tensor([[[tau]]], dtype=float), torch.tensor([[kappa]], dtype=float))
    return SizeLoss(score, alpha, *scalars, printed)


def by_the_equations(rows, labels, test, score="rank", tau=0.2, kappa=1, printed=False, alpha=0.2):
    def soft(row, k):
        above = [expit((p - row[k]) / tau) for p in row]
        return {"rank": sum(above), "aps": np.dot(above, row), "thr": 1 - row[k]}[score]

    level = (alpha if printed else 1 - alpha) * (1 + 1 / len(rows))
    eta = np.quantile([soft(row, y) for row, y in zip(rows, labels, strict=True)], level)
    sign = -1 if printed else 1
    sizes = [sum(expit(sign * (eta - soft(row, k)) / tau) for k in range(4)) for row in test]
    return np.mean([max(0, size - kappa) for size in sizes]) / 4


@pytest.mark.parametrize("score", ["rank", "aps", "thr"])
@pytest.mark.parametrize("printed", [False, True])
@pytest.mark.parametrize("kappa", [0, 2.4])
def test_size_loss_is_the_equations(score, printed, kappa):
    loss = size_loss(score, kappa=kappa, printed=printed)
    sizes = loss.soft_sizes(batch(ROWS[:30]), batch(LABELS[:30]), batch(ROWS[30:]))
    expected = by_the_equations(ROWS[:30], LABELS[:30], ROWS[30:], score, 0.2, kappa, printed)
    assert loss.penalty(sizes, 4).item() == pytest.approx(expected)


def test_objective_adds_the_weighted_loss_of_disjoint_halves(small):
    tensors = GraphTensors(small, torch.device("cpu"))
    members = [BatchMember(Settings(tau=0.2, lambda_=3, train_alpha=0.2), None, None, None)]
    order = CalibrationSampler(tensors, members, 60).draw([0])[0].numpy()
    assert sorted(order) == list(range(60))
    objective = ConformalObjective(tensors, members, CalibrationSampler(tensors, members, 60))
    losses = [objective.measures(torch.ones(1), batch(ROWS), batch(LABELS))["loss"] for _ in "12"]
    first, second = order[:30], order[30:]
    expected = 1 + 3 * by_the_equations(ROWS[first], LABELS[first], ROWS[second])
    assert losses[0].item() == pytest.approx(expected)
    assert losses[1] != losses[0]
    validation = -np.log(ROWS[np.arange(60), LABELS]).mean() + 3 * by_the_equations(
        ROWS, LABELS, ROWS
    )
    assert objective.validation(batch(ROWS).log(), batch(LABELS)).item() == pytest.approx(
        validation
    )


def test_soft_scores_tend_to_hard_ones():
    rows, tau = batch(ROWS), torch.tensor(1e-7)
    ranks = (-ROWS).argsort(axis=1).argsort(axis=1) + 1
    assert_close(rank(rows, rows, tau), batch(ranks - 0.5))
    halfway = batch(score_matrix(ROWS, "aps-fixed") - ROWS / 2)
    assert_close(aps(rows, rows, tau), halfway)
    assert_close(aps(rows, rows, None), halfway)


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=30), st.floats(0, 1.2))
def test_soft_quantile_is_numpys(values, level):
    ours = soft_quantile(torch.tensor(values, dtype=float), level).item()
    assert ours == pytest.approx(np.quantile(values, min(level, 1)), abs=1e-9)


@pytest.mark.parametrize("score", ["rank", "thr"])
@pytest.mark.parametrize("alpha", [0.01, 0.04, 0.1, 0.5])
def test_hard_size_is_the_real_one(score, alpha):
    scores = score_matrix(ROWS, score)
    threshold = conformal_threshold(scores[np.arange(30), LABELS[:30]], alpha)
    size = size_loss(score, alpha=alpha).hard_size(
        batch(ROWS[:30]), batch(LABELS[:30]), batch(ROWS)
    )
    assert size.item() == pytest.approx((scores <= threshold).sum(axis=1).mean())


@pytest.mark.parametrize("score", ["rank", "aps", "thr"])
def test_size_loss_alone_has_the_right_gradient_through_both_halves(score):
    def penalty(calibration, test):
        loss = size_loss(score)
        return loss.penalty(loss.soft_sizes(calibration, batch(LABELS[:12]), test), 4)

    halves = batch(ROWS[:12]).requires_grad_(), batch(ROWS[12:20]).requires_grad_()
    assert torch.autograd.gradcheck(penalty, halves)
    assert all(
        gradient.abs().sum() > 0 for gradient in torch.autograd.grad(penalty(*halves), halves)
    )


def test_the_public_loss_is_the_equations_and_has_a_gradient():
    logits = torch.tensor(np.log(ROWS), requires_grad=True)
    first, second = np.split(
        torch.randperm(60, generator=torch.Generator().manual_seed(3)).numpy(), 2
    )
    generator = torch.Generator().manual_seed(3)
    loss = conformal_loss(logits, torch.tensor(LABELS), alpha=0.2, tau=0.2, generator=generator)
    assert loss.item() == pytest.approx(by_the_equations(ROWS[first], LABELS[first], ROWS[second]))
    loss.backward()
    assert 0 < logits.grad.abs().sum() < np.inf


def test_the_hard_rank_is_the_rank_score():
    rows = torch.tensor([0.2, 0.5, 0.3]).view(1, 3, 1)
    assert rank(rows, rows, None).flatten().tolist() == pytest.approx([2.8, 0.5, 1.7])


def test_the_public_loss_needs_two_nodes():
    # Every soft rank ties with the threshold, so each of three classes is half in the set.
    assert conformal_loss(torch.zeros(2, 3), torch.tensor([0, 1])) == pytest.approx((1.5 - 1) / 3)
    with pytest.raises(RcpError, match="two or more"):
        conformal_loss(torch.zeros(1, 3), torch.tensor([0]))
