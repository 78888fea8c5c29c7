"""An edited node's set and probabilities, beside what they were."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from rcp_core.conformal.rule import Rule
from rcp_core.view import chips
from ui.live.bars import MOST_BARS, Bar, bars, how_many
from ui.live.blocks import caption, text
from ui.pages.graph.inspector import wording

NO_PROMISE = (
    "**The promise does not cover an edited node.** Nothing is trained again, the threshold stays "
    "where it is, and only you see your edits."
)


def answer(
    names: chips.Names, before: pd.DataFrame | None, after: pd.DataFrame, rule: Rule
) -> list[Markup]:
    """Compare two class tables of one node. A new or unedited node has no `before`."""

    def members(classes: pd.DataFrame) -> Markup:
        return chips.chips(names, classes.index[classes["in_set"]])

    tables = [after] if before is None else [before, after]
    likeliest = (one.index[: how_many(one["in_set"].to_numpy())] for one in tables)
    # The earlier classes keep their rows, so that the eye can follow each bar.
    shown = after.loc[pd.unique(np.concatenate(list(likeliest)))[:MOST_BARS]]
    rows = []
    for label, row in shown.to_dict("index").items():
        earlier = np.nan if before is None else before.loc[label, "probability"]
        figure = ("" if before is None else f"{earlier:.1%} → ") + f"{row['probability']:.1%}"
        note = wording.reason(row, rule) if np.isnan(row["needed"]) else ""
        bar = Bar(label, row["probability"], figure, row["in_set"], row["needed"], earlier, note)
        rows.append(bar)
    key = wording.key(after, rule, "" if before is None else "what it was before your edits")
    is_same = before is not None and before["in_set"].sort_index().equals(
        after["in_set"].sort_index()
    )
    lead = "**Set after your edits (unchanged):**" if is_same else "**Set after your edits:**"
    return [text(lead, members(after)), bars(names, rows), caption(key)]
