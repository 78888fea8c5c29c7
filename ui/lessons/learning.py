"""The lessons on conformal training, and on graphs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rcp_core import lessons
from rcp_core.graphs.built_in import Dials
from ui.charts import lessons as pictures
from ui.lessons.scene import Lesson, Models, Need, Scene
from ui.live.frames import ALPHA, Control
from ui.memory import remembered
from ui.wording import lessons as wording

MOST_EPOCHS = 50  # that the slider stops at
START = Control(
    "start",
    "Start",
    lessons.STARTS,
    lessons.STARTS[0],
    names=("from scratch, as the paper does", "from the base model"),
)


def smoothing(_: Models, tau: float, kappa: float) -> Scene:
    size, takeaway = lessons.example_size(tau), wording.smoothing(tau, kappa)
    picture = pictures.steps_and_slopes(*lessons.smoothing(tau), size, kappa)
    return Scene(picture, takeaway, "training", {"tau": tau, "kappa": kappa})


def _correctors(_: Mapping[str, Any]) -> list[Need]:
    return [Need(), *(Need(one) for start in START.steps for one in lessons.with_control(start))]


def _replay(models: Models) -> list[Control]:
    last = max(len(one.run.history) - 1 for one in models[1:] if one.need.settings.lambda_)
    epochs = (*range(0, last, last // MOST_EPOCHS + 1), last)
    return [START, Control("epoch", "Epoch", epochs, epochs[len(epochs) // 4], playable=True)]


def training(models: Models, start: str, epoch: int) -> Scene:
    by_settings = {one.need.settings: one for one in models}
    compared = [by_settings[one] for one in (*lessons.with_control(start), lessons.BASE)]
    history, control = (one.run.history for one in compared[:2])
    ending = wording.credit(*(one.under().summary(ALPHA.default)["size"] for one in compared))
    takeaway = f"{wording.replay(history, control, epoch)} {ending}"
    picture = pictures.epochs(history, control, epoch)
    return Scene(picture, takeaway, "training", {"corrector": start})


def _levels(values: Mapping[str, Any]) -> list[Need]:
    levels = sorted({*lessons.HOMOPHILIES, values["homophily"]})
    return [Need(dataset="synthetic", dials=Dials(homophily=level)) for level in levels]


@remembered
def _by_homophily(models: Models, share: float) -> pd.DataFrame:
    evaluations = {one.need.dials.homophily: one.under("thr") for one in models}
    return lessons.by_homophily(evaluations, ALPHA.default, share)


def graphs(models: Models, homophily: float, share: float) -> Scene:
    table = _by_homophily(models, share)
    takeaway = wording.graphs(homophily, share, table.loc[homophily].to_dict())
    state = {"dataset": "synthetic", "homophily": homophily, "method": "base", "score": "thr"}
    state |= {"view": "bias", "bias": "degree", "share": share}
    picture = pictures.homophily(table, homophily, 1 - ALPHA.default)
    return Scene(picture, takeaway, "diagnose", state)


SMOOTHING = Lesson(smoothing, lambda _: [Control.of("tau"), Control.of("kappa")], lambda _: [])
TRAINING = Lesson(training, _replay, _correctors)
GRAPHS = Lesson(
    graphs, lambda _: [Control.of("homophily", lessons.HOMOPHILIES), Control.of("share")], _levels
)
