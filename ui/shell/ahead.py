"""One step of τ, λ or κ. Its runs are trained ahead, and a page's frames are sent ahead."""

import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings, changed, over_seeds, used_values
from rcp_core.tasks import task_of
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.queue import Priority
from rcp_core.training.store import all_stored
from ui.jobs import resources
from ui.jobs.polling import Poller
from ui.live import parts, visits
from ui.live.blocks import Slots
from ui.live.frames import ALPHA, Control, NearView, View
from ui.live.routes import NotReadyError
from ui.shell import controls
from ui.shell.options import MAIN_TRAINING
from ui.shell.result import Result

PREFETCH = Poller("prefetch", priority=Priority.PREFETCH)
MOST_SCORES = 100_000  # runs × nodes × classes; measuring more would hold up other visitors


@dataclass(frozen=True)
class Chosen:
    """Stands among a view's inputs for the chosen method's evaluation, or for `then` of that."""

    rule: Rule
    then: Callable[[Evaluation], Hashable] | None = None


def prefetch(graph: Graph, settings: Settings, runs: int) -> None:
    """Have the idle worker train what is one slider step away."""
    nearby = [
        run
        for slider in _sliders(graph, settings)
        for step in slider.steps
        if step != slider.default
        for run in over_seeds(changed(settings, {slider.field: step}), runs)
    ]
    if not all_stored(graph, nearby):
        with contextlib.suppress(RcpError):  # no room for it, and nobody asked for it
            PREFETCH.submit(specs.training(graph, nearby))


def following(
    result: Result, draw: Callable[..., Slots], inputs: tuple[Hashable, ...], alpha: float
) -> Callable[..., None]:
    """As `parts.following` for a view of α, which also follows one step of τ, λ or κ.

    Whatever in its `inputs` depends on those must be a `Chosen`.
    """
    graph, runs, settings = result.graph, result.runs, controls.chosen(Settings)
    view, near = View(draw, _filled(inputs, graph, runs), (ALPHA,)), None
    has_time = len(runs) * runs[0].logits.size <= MOST_SCORES and not visits.is_server_busy()
    if has_time and not result.stale and (sliders := _sliders(graph, settings)):
        still = replace(ALPHA, steps=(alpha,), default=alpha)
        near = NearView(_trained, (draw, inputs, graph, settings, len(runs)), (still, *sliders))
    return parts.following(view, near, alpha=alpha)


def _sliders(graph: Graph, settings: Settings) -> list[Control]:
    """Those that the method reads, each with its present value and the steps on either side."""
    sliders = []
    for field in (one for one in MAIN_TRAINING if one not in task_of(graph).unread):
        if (now := used_values(settings).get(field)) is not None:
            whole = Control.of(field)
            lower = [step for step in whole.steps if step < now][-1:]
            higher = [step for step in whole.steps if step > now][:1]
            sliders.append(replace(whole, steps=(*lower, now, *higher), default=now))
    return sliders


def _trained(
    draw: Callable[..., Slots],
    inputs: tuple[Hashable, ...],
    graph: Graph,
    settings: Settings,
    count: int,
    alpha: float,
    **training: float,
) -> Slots:
    if not (runs := resources.runs(graph, over_seeds(changed(settings, training), count))):
        raise NotReadyError
    return draw(*_filled(inputs, graph, runs), alpha=alpha)


def _filled(given: Any, graph: Graph, runs: tuple[Run, ...]) -> Any:
    """Put these runs in the place of each `Chosen`, also inside plain tuples."""
    if isinstance(given, Chosen):
        evaluation = resources.evaluation(graph, runs, given.rule)
        return given.then(evaluation) if given.then else evaluation
    return tuple(_filled(one, graph, runs) for one in given) if type(given) is tuple else given
