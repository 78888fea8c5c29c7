"""Sentences and small tables that several pages share."""

from typing import NamedTuple

import pandas as pd

from rcp_core.evaluation.reports.recipe import Origin
from rcp_core.predict.shift import ALARM, Shift
from ui.text import literal

MOST_TRAITS = 5
WELCOME = (
    "A graph neural network gives each node one guess. Conformal prediction turns that into a "
    "**set** of classes that holds the truth as often as you ask."
)


class Nouns(NamedTuple):
    """What a graph's nodes and classes are called."""

    node: str = "node"
    label: str = "class"
    described: str = ""  # the node, as it is first introduced


NOUNS = {
    "articles": Nouns("article", "subject", "Wikipedia article"),
    "cora": Nouns("paper", "topic", "research paper"),
    "counties": Nouns("county", "median household income, in dollars,", "US county"),
    "digits": Nouns("picture", "digit"),
}


def nouns_of(origin: Origin) -> Nouns:
    """Return the nouns of the graph that came from here."""
    return (
        NOUNS.get(origin.arguments["name"], Nouns()) if origin.function == "load_graph" else Nouns()
    )


def shift_alarm(shift: Shift) -> str:
    """Say whether the nodes to predict differ from the calibration nodes."""
    if shift.is_alarming:
        return f"**Alarm.** {shift.finding(literal)}"
    return f"{shift.finding()} We raise an alarm at a p-value of {ALARM:g} or below."


def shifted_traits(shift: Shift) -> pd.DataFrame:
    """Tabulate the traits that differ most, for the kind of nodes that differs most."""
    comparison = shift.most_shifted
    rows = comparison.traits.head(MOST_TRAITS)
    return pd.DataFrame(
        {
            "Mean of": rows.index,
            "Calibration nodes": rows["calibration"].map("{:.3g}".format),
            comparison.nodes: rows["to_predict"].map("{:.3g}".format),
            "p-value": rows["p_value"].map("{:.3f}".format),
        }
    )
