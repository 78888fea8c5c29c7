"""Sentences and small tables that several pages share."""

import pandas as pd

from rcp_core.predict.shift import ALARM, Shift
from ui.text import literal

MOST_TRAITS = 5
WELCOME = (
    "A graph neural network gives each node one guess. Conformal prediction turns that into a "
    "**set** of classes that holds the truth as often as you ask."
)


def shift_alarm(shift: Shift) -> str:
    """Say whether the nodes to predict differ from the calibration nodes."""
    if shift.is_alarming:
        return f"**The alarm sounds.** {shift.finding(literal)}"
    return f"{shift.finding()} The alarm sounds at p = {ALARM:g} or below."


def shifted_traits(shift: Shift) -> pd.DataFrame:
    """Tabulate the traits that differ most, for the kind of nodes that differs most."""
    comparison = shift.most_shifted
    rows = comparison.traits.head(MOST_TRAITS)
    return pd.DataFrame(
        {
            "Mean of": rows.index,
            "Calibration nodes": rows["calibration"].map("{:.3g}".format),
            comparison.nodes: rows["to_predict"].map("{:.3g}".format),
            "p": rows["p_value"].map("{:.3f}".format),
        }
    )
