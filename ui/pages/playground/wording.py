"""What the page Playground says."""

from ui.text import percent
from ui.traces.trace import TRACE_ALPHA, Step, TrainingTrace
from ui.traces.wording import effect, price

INVITATION = (
    "The same model is trained twice: for accuracy alone, and with the size loss too. Both get a "
    f"threshold for {percent(1 - TRACE_ALPHA)} coverage. Stripes mark where a set holds several "
    "classes, so the fewer points lie in them, the better. Raise **λ** in the sidebar."
)
SMALL_PRINT = (
    "These points are made up to show the effect. The size loss gains only where a model is too "
    "simple for its data. Allow curved borders, or let the model read the labels of each point's "
    "10 nearest neighbours, and the gain goes. The graph networks on the other pages are not that "
    "simple, which is why λ does so little there. The figures are from one run, with the score THR."
)


def headline(chosen: TrainingTrace, control: TrainingTrace, step: Step, stopped: bool) -> str:
    """Say what the size loss has done by this step."""
    if not chosen.settings.lambda_:
        return "With λ = 0 both sides are the same. Raise it."
    if not (chosen.is_whole and control.is_whole):
        last = min(one.epochs[-2] for one in (chosen, control) if not one.is_whole)
        return f"Stopped at epoch {last}" if stopped else "Training…"
    now, without = chosen.at(step), control.at(step)
    when = "Here" if isinstance(step, str) else f"At epoch {step}"
    return f"{when} the size loss {effect(now, without)}{price(now, without)}"
