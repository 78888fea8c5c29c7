import torch

from rcp_core.models.learning.loop import OptimizerState, Schedule
from rcp_core.tasks.rounding import sigmoid_

VALUES = torch.randn(300, 7, generator=torch.Generator().manual_seed(0))


def test_the_sigmoid_of_a_row_is_the_same_alone_and_among_others():
    alone = torch.stack([sigmoid_(row.clone()) for row in VALUES])
    assert torch.equal(alone, sigmoid_(VALUES.clone()))
    torch.testing.assert_close(alone, 1 / (1 + (-VALUES).exp()))


def test_the_sigmoid_has_its_gradient():
    values = VALUES[:10].double().requires_grad_()
    assert torch.autograd.gradcheck(lambda x: sigmoid_((2 * x).T), values)


def test_a_member_descends_the_same_alone_and_among_others():
    def descend(rows):
        optimizer = OptimizerState({"w": rows}, Schedule(20, 20, 0.1))
        for epoch in range(20):
            optimizer.advance(
                lambda w: dict.fromkeys(("loss", "validation"), (w["w"] ** 2).sum(1)), epoch
            )
        return optimizer.weights["w"]

    alone = torch.cat([descend(row) for row in VALUES[:20].split(1)])
    assert torch.equal(alone, descend(VALUES[:20]))
