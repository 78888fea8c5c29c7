"""The lessons on conformal training, and on graphs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rcp_core import lessons
from rcp_core.graphs.built_in import Dials
from rcp_core.playground import KEPT, Film, Step, take
from rcp_core.settings import Settings
from ui import films
from ui.charts import lessons as pictures
from ui.charts.common import Figure
from ui.lessons.scene import Lesson, Models, Need, Scene
from ui.live.frames import ALPHA, Control
from ui.memory import remembered
from ui.options import MAIN_TRAINING
from ui.views.playground import EPOCH, one_side
from ui.wording import lessons as wording
from ui.wording.playground import against_control


def _on_the_plane(layout: str, linked: Settings) -> list[Need]:
    """The control first. A link may ask for a setting between the sliders' steps."""
    takes = dict.fromkeys([*lessons.TAKES[layout], linked])
    return [Need(one, "plane", Dials(layout=layout)) for one in takes]


def _softened(values: Mapping[str, Any]) -> list[Need]:
    linked = take(lambda_=lessons.STRONG, tau=values["tau"], kappa=values["kappa"])
    return _on_the_plane("strays", linked)


def _weighted(values: Mapping[str, Any]) -> list[Need]:
    return _on_the_plane("uneven", take(lambda_=values["lambda_"]))


def _scene(models: Models, chosen: Film, step: Step, figure: Figure, words: str) -> Scene:
    plane = models[0]
    state = {field: getattr(chosen.settings, field) for field in MAIN_TRAINING}
    state["layout"] = plane.need.dials.layout
    beside = one_side(plane.graph, chosen, step, "lesson")
    return Scene(figure, words, "playground", state, beside)


def _films(models: Models, **changes: Any) -> list[Film]:
    """With these changes to the preset, and then its control."""
    return [films.film(models[0].graph, one) for one in (take(**changes), take(lambda_=0))]


def smoothing(models: Models, tau: float, kappa: float) -> Scene:
    chosen, control = _films(models, lambda_=lessons.STRONG, tau=tau, kappa=kappa)
    figure = pictures.steps_and_slopes(*lessons.smoothing(tau), lessons.example_size(tau), kappa)
    outcome = against_control(chosen, control, KEPT)
    words = f"{wording.smoothing(tau, kappa)} **On the plane:** {outcome}"
    return _scene(models, chosen, KEPT, figure, words)


def training(models: Models, lambda_: float, epoch: Step) -> Scene:
    chosen, control = _films(models, lambda_=lambda_)
    figure, words = pictures.epochs(chosen, control, epoch), against_control(chosen, control, epoch)
    return _scene(models, chosen, epoch, figure, words)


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


TAU, KAPPA = Control.of("tau", lessons.TAUS), Control.of("kappa", lessons.KAPPAS)
LAMBDA = Control.of("lambda_", lessons.LAMBDAS)
SMOOTHING = Lesson(smoothing, lambda _: [TAU, KAPPA], _softened, filmed=True)
TRAINING = Lesson(training, lambda _: [LAMBDA, EPOCH], _weighted, filmed=True)
GRAPHS = Lesson(
    graphs, lambda _: [Control.of("homophily", lessons.HOMOPHILIES), Control.of("share")], _levels
)
