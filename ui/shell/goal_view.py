"""What came of pursuing a goal, which Overview and Diagnose both say."""

from rcp_core.evaluation import statements
from rcp_core.evaluation.goal_evaluation import GoalEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.goals import CONTROL
from ui.jobs.memory import remembered
from ui.live.blocks import Block, text
from ui.text import literal


@remembered
def evaluate(
    chosen: Evaluation, base: Evaluation
) -> tuple[GoalEvaluation | None, list[Evaluation]]:
    """Return the goal's evaluation, if any, and what it holds, so that memory is charged."""
    goal_result = GoalEvaluation.of(chosen, base)
    return goal_result, list(goal_result.sides.values()) if goal_result else []


def outcome(chosen: Evaluation, base: Evaluation, alpha: float) -> list[Block]:
    """Return a paragraph on what came of the goal, if there is anything to say."""
    if goal_result := evaluate(chosen, base)[0]:
        return [text(f"**The goal:** {statements.goal_outcome(goal_result, alpha, literal)}")]
    if chosen.first_run.settings.method == CONTROL:
        return [text("No goal is set, so nothing costs more, and the sets are the base model's.")]
    return []
