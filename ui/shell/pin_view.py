"""What has changed since a result was pinned, and the ghost that it leaves on charts."""

from rcp_core.evaluation import statements
from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.statements import Side
from rcp_core.models.run import labels_used
from ui.charts.curves import Series
from ui.live.blocks import Slots, text

GHOST = "pinned", palette.faint(palette.PLUM, 0.55)


def ghost(pinned: Evaluation | None, alpha: float) -> list[Series]:
    """Return the pinned result as a faint series, or no series if nothing is pinned."""
    if not pinned:
        return []
    return [Series(*GHOST, pinned.curve, pinned.summary(alpha), "dashdot", False, named=True)]


def against_the_pin(
    pinned: Evaluation,
    pinned_alpha: float,
    chosen: Evaluation,
    changes: tuple[str, ...],
    alpha: float,
) -> Slots:
    """Return the pinned figures beside the present ones, and what has changed between them."""
    moved = [f"α went from {pinned_alpha:g} to {alpha:g}."] if alpha != pinned_alpha else []
    then = text("**Pinned:**", _figures(pinned, pinned_alpha))
    if not (changes or moved):
        return {"pin": [then, text("Now change α, the graph, the method, the score or a setting.")]}
    said = ["**Changed since the pin:**", *changes, *moved]
    if pinned.graph.fingerprint != chosen.graph.fingerprint:
        said.append("The graphs differ, so the charts do not show the pinned result.")
    elif changes:
        said += [f"What follows compares both at α = {alpha:g}."] if moved else []
        said += _compared(pinned, chosen, alpha)
    return {"pin": [then, text("**Now:**", _figures(chosen, alpha)), text(" ".join(said))]}


def _figures(evaluation: Evaluation, alpha: float) -> str:
    now = evaluation.summary(alpha)
    return (
        f"{now['coverage']:.1%} coverage with {now['size']:.3f} classes per node, at α = {alpha:g}."
    )


def _compared(pinned: Evaluation, chosen: Evaluation, alpha: float) -> list[str]:
    now, then = (
        Side(name, labels_used(one.graph, one.first_run), one.summary(alpha)["coverage"])
        for name, one in (("this result", chosen), ("the pinned one", pinned))
    )
    verdict = statements.verdict(now, then, chosen.size_difference(pinned, alpha), "**")
    grew, shrank = NodeSets(pinned, chosen, alpha).grew_and_shrank()
    counts = f"Sets grew for **{grew:,}** test nodes and shrank for **{shrank:,}**."
    return [one[0].upper() + one[1:] for one in (verdict, statements.fairness(now, then), counts)]
