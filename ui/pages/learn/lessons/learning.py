"""The lessons on conformal training, and on graphs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.evaluation.diagnosis.chance import biased
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import Settings
from ui.charts.common import Figure
from ui.jobs import resources
from ui.jobs.memory import remembered
from ui.live.frames import ALPHA, Control
from ui.pages.learn import charts, experiments, wording
from ui.pages.learn.lessons import articles
from ui.pages.learn.lessons.scene import Lesson, Models, Need, Scene, chart
from ui.shell.options import MAIN_TRAINING
from ui.traces import loading
from ui.traces.trace import KEPT, Step, TrainingTrace, config
from ui.traces.view import EPOCH, one_side
from ui.traces.wording import against_control


def _on_the_plane(layout: str, linked: Settings) -> list[Need]:
    """List the trainings, control first. A link may ask for one between the sliders' steps."""
    configs = dict.fromkeys([*experiments.CONFIGS[layout], linked])
    return [Need(one, "plane", DatasetParams(layout=layout)) for one in configs]


def _softened(values: Mapping[str, Any]) -> list[Need]:
    linked = config(lambda_=experiments.STRONG, tau=values["tau"], kappa=values["kappa"])
    return _on_the_plane("strays", linked)


def _weighted(values: Mapping[str, Any]) -> list[Need]:
    return _on_the_plane("uneven", config(lambda_=values["lambda_"]))


def _scene(models: Models, chosen: TrainingTrace, step: Step, figure: Figure, words: str) -> Scene:
    plane = models[0]
    state = {field: getattr(chosen.settings, field) for field in MAIN_TRAINING}
    state["layout"] = plane.need.params.layout
    beside = one_side(plane.graph, chosen, step, "lesson")
    return Scene([chart(figure)], words, "playground", state, beside, widths=(5, 3))


def _traces(models: Models, **changes: Any) -> list[TrainingTrace]:
    """Return the trace with these changes to the preset, and then its control."""
    return [loading.trace(models[0].graph, one) for one in (config(**changes), config(lambda_=0))]


def smoothing(models: Models, tau: float, kappa: float) -> Scene:
    """Show how τ and κ shape the size loss, and what that does on the plane."""
    chosen, control = _traces(models, lambda_=experiments.STRONG, tau=tau, kappa=kappa)
    ranks, sizes = experiments.smoothing(tau)
    figure = charts.steps_and_slopes(ranks, sizes, experiments.example_size(tau), kappa)
    outcome = against_control(chosen, control, KEPT)
    words = f"{wording.smoothing(tau, kappa)} **On the map:** {outcome}"
    return _scene(models, chosen, KEPT, figure, words)


def training(models: Models, lambda_: float, epoch: Step) -> Scene:
    """Show training with and without the size loss, at one epoch."""
    chosen, control = _traces(models, lambda_=lambda_)
    figure, words = charts.epochs(chosen, control, epoch), against_control(chosen, control, epoch)
    return _scene(models, chosen, epoch, figure, words)


def _levels(values: Mapping[str, Any]) -> list[Need]:
    levels = sorted({*experiments.HOMOPHILIES, values["homophily"]})
    return [Need(dataset="synthetic", params=DatasetParams(homophily=level)) for level in levels]


@remembered
def _by_homophily(models: Models, share: float) -> pd.DataFrame:
    evaluations = {one.need.params.homophily: one.under("thr") for one in models}
    return experiments.by_homophily(evaluations, ALPHA.default, share)


def graphs(models: Models, homophily: float, share: float) -> Scene:
    """Show what homophily and a biased calibration set do to size and coverage."""
    table = _by_homophily(models, share)
    takeaway = wording.graphs(homophily, share, table.loc[homophily].to_dict())
    state = {"dataset": "synthetic", "homophily": homophily, "method": "base", "score": "thr"}
    state |= {"view": "bias", "bias": "degree", "share": share}
    picture = charts.homophily(table, homophily, 1 - ALPHA.default)
    (model,) = (one for one in models if one.need.params.homophily == homophily)
    beside = [_biased_sets(model.under("thr"), share)]
    return Scene([chart(picture)], takeaway, "diagnose", state, beside, widths=(3, 2))


def _biased_sets(evaluation: Evaluation, share: float) -> Markup:
    ways = {
        "Calibrated at random": evaluation.first_scored,
        "On the best-linked": biased(evaluation, "degree", share),
    }
    cuts = {name: one.thresholds([ALPHA.default])[0, 0, 0] for name, one in ways.items()}
    nodes = {str(node): node for node in resources.examples(evaluation)}
    return articles.sets_table(evaluation, "Node", nodes, cuts)


TAU, KAPPA = Control.of("tau", experiments.TAUS), Control.of("kappa", experiments.KAPPAS)
LAMBDA = Control.of("lambda_", experiments.LAMBDAS)
HOMOPHILY, SHARE = Control.of("homophily", experiments.HOMOPHILIES), Control.of("share")
SMOOTHING = Lesson(smoothing, (TAU, KAPPA), _softened, traced=True)
TRAINING = Lesson(training, (LAMBDA, EPOCH), _weighted, traced=True)
GRAPHS = Lesson(graphs, (HOMOPHILY, SHARE), _levels)
