"""A goal: what pursuing it gave, and what it costs as λ grows, beside the untrained control."""

from rcp_core.data.graph import Graph
from rcp_core.evaluation import statements
from rcp_core.evaluation.goal_evaluation import GoalEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.models.applicable import usable_methods
from rcp_core.models.goals import CONTROL
from rcp_core.models.methods import METHODS
from ui.jobs.memory import remembered
from ui.live.blocks import Block, Chart, Slots, caption, text
from ui.pages.matters.charts import goal_against_size
from ui.text import literal

WEIGHTS = (0.0, 0.3, 1.0, 3.0, 10.0)


def can_aim(graph: Graph) -> bool:
    return CONTROL in usable_methods(graph)


@remembered
def _pursuit(
    chosen: Evaluation, base: Evaluation
) -> tuple[GoalEvaluation | None, list[Evaluation]]:
    """With what it holds, so that memory is charged for that."""
    goal_result = GoalEvaluation.of(chosen, base)
    return goal_result, list(goal_result.sides.values()) if goal_result else []


@remembered
def _controls(goal_result: GoalEvaluation, weights: tuple[float, ...]) -> list[Evaluation]:
    return list(map(goal_result.control, weights))


def outcome(chosen: Evaluation, base: Evaluation, alpha: float) -> list[Block]:
    if goal_result := _pursuit(chosen, base)[0]:
        return [text(f"**The goal:** {statements.goal_outcome(goal_result, alpha, literal)}")]
    if chosen.first_run.settings.method == CONTROL:
        return [text("No goal is set, so nothing costs more, and the sets are the base model's.")]
    return []


def weights_around(weight: float) -> tuple[float, ...]:
    return tuple(sorted({*WEIGHTS, weight}))


def trade_off(
    base: Evaluation, chosen: Evaluation, trained: tuple[Evaluation, ...], alpha: float
) -> Slots:
    """`trained` is the chosen method at those λ that have arrived."""
    goal_result, settings = _pursuit(chosen, base)[0], chosen.first_run.settings
    assert goal_result
    sides = {CONTROL: _controls(goal_result, weights_around(settings.lambda_))}
    sides |= {settings.method: list(trained)} if trained else {}
    paths = {
        (METHODS[name].title, palette.ORANGE if name == CONTROL else palette.BLUE): (
            goal_result.trade_off(evaluations, alpha)
        )
        for name, evaluations in sides.items()
    }
    figure = goal_against_size(paths, goal_result.goals[0].other is not None)
    small_print = (
        "Lower and further left is better. Cost weights need no training: they divide the base "
        "model's probabilities. Both are calibrated alike, so the goal's class may lose coverage "
        "to the others. "
        + statements.sampling(chosen.rule, chosen.first_scored.resplits, len(chosen.runs))
    )
    return {
        "goal": outcome(chosen, base, alpha),
        "goal-chart": [Chart(figure, "goal"), caption(small_print)],
    }
