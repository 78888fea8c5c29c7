"""Shift: coverage over time, and the repairs."""

from rcp_core.evaluation.diagnosis.drift import REPAIRS, Drift
from rcp_core.evaluation.reports import palette
from rcp_core.predict.caveats import caveat
from rcp_core.predict.shift import Shift
from rcp_core.tasks.classification import ON_PLAIN_SETS
from ui.live.blocks import Block, Chart, Row, Slots, caption, heading, notice, table, text
from ui.pages.shift import charts, wording
from ui.text import count
from ui.wording import shift_alarm, shifted_traits


def over_time(drift: Drift, repair: str, alpha: float) -> Slots:
    """Return the finding, the charts over time, the table of repairs and the alarm."""
    overall = drift.overall(alpha)
    headline, words = wording.finding(drift, overall.loc["none"], alpha)
    colours = {repair: palette.BLUE, "none": palette.RED}
    series = {
        (REPAIRS[name].title, colours[name]): drift.over_time(name, alpha)
        for name in dict.fromkeys(["none", repair])
    }
    drawn = [
        [
            Chart(
                charts.over_time(series, metric, 1 - alpha, drift.graph.is_dated), f"shift-{metric}"
            )
        ]
        for metric in ("coverage", "size")
    ]
    small_print = (
        f"This is one run, with {count(len(drift.plain.calibration_nodes), 'calibration node')}. "
        "The model saw every node's features and edges, and no later label. Each point is one "
        "period. Its band is a 95% interval, and other calibration nodes could move it further. "
        + ON_PLAIN_SETS
    )
    return {
        "finding": [heading(headline), text(words), notice(caveat(drift.plain, alpha))],
        "evidence": [text(wording.repair(drift, overall, repair, alpha)), Row(drawn, [55, 45])],
        "repairs": [table(wording.repairs(drift, overall)), caption(small_print)],
        "alarm": _alarm(drift.shift),
    }


def _alarm(shift: Shift | None) -> list[Block]:
    if not shift:
        return []
    kind = "warning" if shift.is_alarming else "info"
    return [notice(shift_alarm(shift), kind), table(shifted_traits(shift))]
