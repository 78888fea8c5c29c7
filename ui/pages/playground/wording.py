"""What the page Playground says."""

from ui.text import percent
from ui.traces.trace import TRACE_ALPHA, Step, TrainingTrace
from ui.traces.wording import effect, price

INVITATION = (
    f"The same model, trained twice, and calibrated to cover {percent(1 - TRACE_ALPHA)}. Stripes "
    "mark where it must answer with several classes: the fewer points in them, the better."
)
SMALL_PRINT = (
    "These points are made up to show the effect. A size loss can gain only where a model is too "
    "simple for its data: give this one hidden units, or let it listen to its neighbours, and the "
    "gain goes. A graph network on Cora has both, which is why λ does nothing there. "
    "One run, with THR sets; figures are means over re-splits of the held-out points. The epoch "
    "kept is chosen on validation points."
)


def headline(chosen: TrainingTrace, control: TrainingTrace, step: Step) -> str:
    """Say what the size loss has done by this step."""
    if not chosen.settings.lambda_:
        return "With λ = 0 both sides are the same. Raise it."
    if not (chosen.is_whole and control.is_whole):
        return "Training…"
    now, without = chosen.at(step), control.at(step)
    when = "Here" if isinstance(step, str) else f"At epoch {step}"
    return f"{when} the size loss {effect(now, without)}{price(now, without)}"
