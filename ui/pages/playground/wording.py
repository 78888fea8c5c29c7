"""What training on the plane did, against the same training without the size loss."""

from collections.abc import Mapping

from ui.text import percent
from ui.traces.trace import TRACE_ALPHA, Step, TrainingTrace

NOTICEABLE = 0.03  # a smaller share of the size could go either way with another seed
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

Figures = Mapping[str, float]


def setting(trace: TrainingTrace) -> str:
    of = trace.settings
    if not of.lambda_:
        return "λ = 0, accuracy alone"
    return f"λ = {of.lambda_:g}, τ = {of.tau:g}, κ = {of.kappa:g}"


def moment(trace: TrainingTrace, step: Step) -> str:
    frame = trace.frame(step)
    state = (
        ", still training" if not trace.is_whole else ", kept" * (frame == len(trace.epochs) - 1)
    )
    return f"epoch {trace.epochs[frame]}{state}"


def figures(now: Figures) -> str:
    return (
        f"Set size **{now['size']:.2f}** · coverage **{now['coverage']:.1%}** · "
        f"accuracy **{now['accuracy']:.1%}**"
    )


def effect(now: Figures, control: Figures) -> str:
    """As it follows "the size loss"."""
    change = now["size"] / control["size"] - 1
    if abs(change) < NOTICEABLE:
        return "makes next to no difference to the sets' size"
    return f"makes sets {abs(change):.0%} {'smaller' if change < 0 else 'larger'}"


def price(now: Figures, control: Figures) -> str:
    lost = control["accuracy"] - now["accuracy"]
    return f", and costs {100 * lost:.0f} points of accuracy" if lost >= 0.02 else ""


def headline(chosen: TrainingTrace, control: TrainingTrace, step: Step) -> str:
    if not chosen.settings.lambda_:
        return "With λ = 0 both sides are the same. Raise it."
    if not (chosen.is_whole and control.is_whole):
        return "Training…"
    now, without = chosen.at(step), control.at(step)
    when = "Here" if isinstance(step, str) else f"At epoch {step}"
    return f"{when} the size loss {effect(now, without)}{price(now, without)}"


def against_control(chosen: TrainingTrace, control: TrainingTrace, step: Step) -> str:
    now, without = chosen.at(step), control.at(step)
    if not chosen.settings.lambda_:
        return f"With λ = 0 there is no size loss, and sets hold **{now['size']:.2f}** classes."
    return (
        f"Test sets hold **{now['size']:.2f}** classes, against **{without['size']:.2f}** with "
        f"λ = 0: the size loss {effect(now, without)}{price(now, without)}."
    )
