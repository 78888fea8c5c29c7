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
from ui.live.blocks import Chart, Slots, caption
from ui.pages.diagnose.charts import goal_against_size
from ui.shell import goal_view

WEIGHTS = (0.0, 0.3, 1.0, 3.0, 10.0)


def can_aim(graph: Graph) -> bool:
    """Whether a goal can be pursued on this graph."""
    return CONTROL in usable_methods(graph)


@remembered
def _controls(goal_result: GoalEvaluation, weights: tuple[float, ...]) -> list[Evaluation]:
    return list(map(goal_result.control, weights))


def weights_around(weight: float) -> tuple[float, ...]:
    """Return the usual values of λ together with this one, in order."""
    return tuple(sorted({*WEIGHTS, weight}))


def trade_off(
    base: Evaluation, chosen: Evaluation, trained: tuple[Evaluation, ...], alpha: float
) -> Slots:
    """Return the goal's outcome and chart. `trained` is the method at each λ trained so far."""
    goal_result, settings = goal_view.evaluate(chosen, base)[0], chosen.first_run.settings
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
        "Lower and further left is better. The method Cost weights needs no training: it scales "
        "down the base model's probability for what is unwanted. Overall coverage stays the same, "
        "so the class that is taken out of sets may lose coverage to the others. "
        + statements.sampling(chosen.rule, chosen.first_scored.resplits, len(chosen.runs))
    )
    return {
        "goal": goal_view.outcome(chosen, base, alpha),
        "goal-chart": [Chart(figure, "goal"), caption(small_print)],
    }
