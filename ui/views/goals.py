"""A goal: what pursuing it gave, and what it costs as λ grows, beside the untrained control."""

from rcp_core import palette
from rcp_core.evaluation import statements
from rcp_core.evaluation.aims import Pursuit
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.goals import CONTROL
from rcp_core.graphs.graph import Graph
from rcp_core.methods import METHODS
from rcp_core.own_model import usable_methods
from ui.charts.levers import goal_against_size
from ui.live.blocks import Block, Chart, Slots, caption, text
from ui.memory import remembered
from ui.text import literal

WEIGHTS = (0.0, 0.3, 1.0, 3.0, 10.0)


def can_aim(graph: Graph) -> bool:
    return CONTROL in usable_methods(graph)


@remembered
def _pursuit(chosen: Evaluation, base: Evaluation) -> tuple[Pursuit | None, list[Evaluation]]:
    """With what it holds, so that memory is charged for that."""
    pursuit = Pursuit.of(chosen, base)
    return pursuit, list(pursuit.sides.values()) if pursuit else []


@remembered
def _controls(pursuit: Pursuit, weights: tuple[float, ...]) -> list[Evaluation]:
    return list(map(pursuit.control, weights))


def outcome(chosen: Evaluation, base: Evaluation, alpha: float) -> list[Block]:
    if pursuit := _pursuit(chosen, base)[0]:
        return [text(f"**The goal:** {statements.goal_outcome(pursuit, alpha, literal)}")]
    if chosen.lead.settings.method == CONTROL:
        return [text("No goal is set, so nothing costs more, and the sets are the base model's.")]
    return []


def weights_around(weight: float) -> tuple[float, ...]:
    return tuple(sorted({*WEIGHTS, weight}))


def trade_off(
    base: Evaluation, chosen: Evaluation, trained: tuple[Evaluation, ...], alpha: float
) -> Slots:
    """`trained` is the chosen method at those λ that have arrived."""
    pursuit, settings = _pursuit(chosen, base)[0], chosen.lead.settings
    assert pursuit
    sides = {CONTROL: _controls(pursuit, weights_around(settings.lambda_))}
    sides |= {settings.method: list(trained)} if trained else {}
    paths = {
        (METHODS[name].title, palette.ORANGE if name == CONTROL else palette.BLUE): (
            pursuit.trade_off(evaluations, alpha)
        )
        for name, evaluations in sides.items()
    }
    figure = goal_against_size(paths, pursuit.goals[0].other is not None)
    small_print = (
        "Lower and further left is better. Cost weights need no training: they divide the base "
        "model's probabilities. Both are calibrated alike, so the goal's class may lose coverage "
        "to the others. "
        + statements.sampling(chosen.rule, chosen.lead_trials.resplits, len(chosen.runs))
    )
    return {
        "goal": outcome(chosen, base, alpha),
        "goal-chart": [Chart(figure, "goal"), caption(small_print)],
    }
