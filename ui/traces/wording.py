"""What training on the plane did, against the same training without the size loss."""

from collections.abc import Mapping

from ui.traces.trace import Step, TrainingTrace

NOTICEABLE = 0.03  # a smaller share of the size could go either way with another seed


Figures = Mapping[str, float]


def setting(trace: TrainingTrace) -> str:
    """Name the λ, τ and κ of a training."""
    of = trace.settings
    if not of.lambda_:
        return "λ = 0, accuracy alone"
    return f"λ = {of.lambda_:g}, τ = {of.tau:g}, κ = {of.kappa:g}"


def moment(trace: TrainingTrace, step: Step, stopped: bool) -> str:
    """Name the epoch at this step, and say if it was the best, or how training stands."""
    frame = trace.frame(step)
    epoch = f"epoch {trace.epochs[frame]}"
    if not trace.is_whole:
        return f"stopped at {epoch}" if stopped else f"{epoch}, still training"
    return f"{epoch}, with the lowest loss" if frame == len(trace.epochs) - 1 else epoch


def figures(now: Figures) -> str:
    """State the set size, coverage and accuracy."""
    return (
        f"**{now['size']:.2f}** classes per set · coverage **{now['coverage']:.1%}** · "
        f"accuracy **{now['accuracy']:.1%}**"
    )


def effect(now: Figures, control: Figures) -> str:
    """Say what happened to the sets' size, in words that follow "the size loss"."""
    change = now["size"] / control["size"] - 1
    if abs(change) < NOTICEABLE:
        return "makes next to no difference to the sets' size"
    return f"makes sets {abs(change):.0%} {'smaller' if change < 0 else 'larger'}"


def price(now: Figures, control: Figures) -> str:
    """Return a clause on the accuracy that was lost, or nothing if that is slight."""
    lost = control["accuracy"] - now["accuracy"]
    return f", and costs {100 * lost:.0f} percentage points of accuracy" if lost >= 0.02 else ""


def against_control(chosen: TrainingTrace, control: TrainingTrace, step: Step) -> str:
    """Compare the sets at this step with those of the training with λ = 0."""
    now, without = chosen.at(step), control.at(step)
    if not chosen.settings.lambda_:
        return f"With λ = 0 there is no size loss, and sets hold **{now['size']:.2f}** classes."
    return (
        f"Sets hold **{now['size']:.2f}** classes, against **{without['size']:.2f}** with "
        f"λ = 0. The size loss {effect(now, without)}{price(now, without)}."
    )
