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
    pinned: Evaluation, chosen: Evaluation, changes: tuple[str, ...], alpha: float
) -> Slots:
    """Return a paragraph that compares the result with the pinned one."""
    sides = [
        Side(name, labels_used(one.graph, one.first_run), one.summary(alpha)["coverage"])
        for name, one in (("this result", chosen), ("the pin", pinned))
    ]
    verdict = statements.verdict(sides[0], sides[1], chosen.size_difference(pinned, alpha), "**")
    grew, shrank = NodeSets(pinned, chosen, alpha).grew_and_shrank()
    fairness = statements.fairness(*sides)
    words = (
        f"**Changed since the pin.** {'; '.join(changes)}. {_opened(verdict)} "
        f"{_opened(fairness)} On one split, sets grew for **{grew:,}** test nodes and shrank "
        f"for **{shrank:,}**."
    )
    return {"pin": [text(words)]}


def _opened(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
