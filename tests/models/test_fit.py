import numpy as np
import pytest
import torch
from torch.testing import assert_close

from rcp_core import RcpError
from rcp_core.models.learning.loop import Schedule, fit


def quiet(epoch, share):
    pass


def test_updates_are_adams_with_decay_on_the_first_layer():
    def loss(weights):
        return ((weights["layer1.weight"] * weights["other"] - 3) ** 2).sum(dim=1)

    def step(weights):
        return {"loss": loss(weights), "validation": loss(weights)}

    start = {"layer1.weight": torch.tensor([[1.0, -2.0]]), "other": torch.tensor([[0.5, 0.1]])}
    best, _ = fit(start, lambda _: step, Schedule(25, 25, 0.01, decay=5), quiet)
    theirs = {name: weight.clone().requires_grad_() for name, weight in start.items()}
    groups = [
        {"params": [theirs["layer1.weight"]], "weight_decay": 5},
        {"params": [theirs["other"]]},
    ]
    optimiser = torch.optim.Adam(groups, lr=0.01)
    for _ in range(25):
        optimiser.zero_grad()
        loss(theirs).backward()
        optimiser.step()
    assert_close(best, theirs)


def climb(validation, schedule):
    """Weights that rise by 1 each epoch, so that a weight names its own epoch."""

    def step_for(live):
        def step(weights):
            position = weights["at"][:, 0]
            scores = [
                validation[m](round(at)) for m, at in zip(live, position.tolist(), strict=True)
            ]
            return {"loss": -position, "validation": torch.tensor(scores, dtype=torch.float32)}

        return step

    return fit({"at": torch.zeros(len(validation), 1)}, step_for, schedule, quiet)


def test_each_member_stops_by_itself_and_keeps_its_best_weights():
    curves = [
        lambda epoch: abs(epoch - 33),
        lambda epoch: {2: -1, 8: -2}.get(epoch, 0),  # better again one epoch too late
        lambda epoch: -epoch,
        lambda epoch: {5: -1, 10: -2}.get(epoch, 0),  # better again just in time
    ]
    best, histories = climb(curves, Schedule(epochs=47, patience=5, learning_rate=1))
    assert [history.chosen_epoch for history in histories] == [33, 2, 47, 10]
    assert [len(history.measures["loss"]) for history in histories] == [39, 8, 48, 16]
    np.testing.assert_allclose(best["at"][:, 0], [33, 2, 47, 10], rtol=1e-4)


@pytest.mark.parametrize(("epochs", "chosen"), [(50, 20), (7, 7)])
def test_no_epoch_of_the_warm_up_is_chosen(epochs, chosen):
    _, (history,) = climb([float], Schedule(epochs, 5, 1, warm_up=20))
    assert history.chosen_epoch == chosen


def test_a_loss_that_turns_nan_is_an_error():
    with pytest.raises(RcpError, match="not a finite number at epoch 3"):
        climb([lambda epoch: np.nan if epoch >= 3 else -epoch], Schedule(50, 5, 1))


def test_slow_epochs_report_by_time_and_not_by_their_number(monkeypatch):
    monkeypatch.setattr("rcp_core.models.learning.loop.SECONDS_BETWEEN_REPORTS", -1)
    epochs = []

    def step(weights):
        return {"loss": weights["at"].sum(dim=1), "validation": weights["at"].sum(dim=1)}

    fit({"at": torch.zeros(1, 1)}, lambda _: step, Schedule(4, 4, 1), lambda e, _: epochs.append(e))
    assert set(epochs) == {0, 1, 2, 3, 4}
