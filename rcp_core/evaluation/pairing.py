"""The one way that two things are compared: run by run, on the same seeds.

Both take tidy tables, which have a column `seed` and a row for each run.
"""

from collections.abc import Sequence

import pandas as pd

from rcp_core.conformal.intervals import Interval, over_runs, paired_p_value


def paired(
    table: pd.DataFrame,
    reference: pd.DataFrame,
    by: Sequence[str],
    column: str = "size",
    on: Sequence[str] = (),
) -> pd.DataFrame:
    """Compare a column with the reference's, for each group in `by`.

    Each group gets the `mean` difference, its 95% interval from `low` to `high`, a `verdict` and a
    `p_value`. A row is paired with the reference's row of the same seed, and the same values in
    `on`.
    """
    keys = [*on, "seed"]
    pairs = table.merge(reference[[*keys, column]], on=keys, suffixes=("", "_reference"))
    pairs["change"] = pairs[column] - pairs[f"{column}_reference"]
    changes = pairs.groupby([*by, "seed"], sort=False)["change"]
    rows = []
    for key, values in changes.mean().groupby(list(by), sort=False):
        interval = over_runs(values)
        tests = {"verdict": interval.verdict, "p_value": paired_p_value(values)}
        rows.append(dict(zip(by, key, strict=True)) | vars(interval) | tests)
    return pd.DataFrame(rows)


def paired_interval(table: pd.DataFrame, reference: pd.DataFrame, column: str = "size") -> Interval:
    """The mean of a column less the reference's on the same seed, with its 95% interval."""
    theirs = dict(zip(reference["seed"], reference[column], strict=True))  # a merge is far slower
    ours = zip(table["seed"], table[column], strict=True)
    return over_runs([value - theirs[seed] for seed, value in ours if seed in theirs])
