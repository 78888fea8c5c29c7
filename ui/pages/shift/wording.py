"""What Shift finds."""

import pandas as pd

from rcp_core.evaluation.diagnosis.drift import REPAIRS, Drift
from ui.text import count, percent


def _verdict(row: pd.Series, alpha: float) -> str:
    if row["high"] < 1 - alpha:
        return "short of"
    return "above" if row["low"] > 1 - alpha else "within chance of"


def finding(drift: Drift, plain: pd.Series, alpha: float) -> tuple[str, str]:
    """Return a headline and a paragraph on the later nodes. `plain` is a row of `overall`."""
    until, asked = f"{drift.until:.12g}", percent(1 - alpha)
    return (
        f"Asked for {asked}; after {until}, the sets cover {plain['coverage']:.1%}",
        f"On held-out nodes up to {until} they cover "
        f"**{drift.evaluation.summary(alpha)['coverage']:.1%}**. On "
        f"{count(len(drift.judged), 'later node')} it is **{plain['coverage']:.1%}** "
        f"({plain['low']:.1%} to {plain['high']:.1%}), which is {_verdict(plain, alpha)} {asked}. "
        "No guarantee applies to them.",
    )


def repair(drift: Drift, overall: pd.DataFrame, name: str, alpha: float) -> str:
    """Say what one repair does to coverage and size."""
    if name == "none":
        return "Choose a repair to see it beside the plain sets."
    plain, now = overall.loc["none"], overall.loc[name]
    said = (
        f"**{REPAIRS[name].title}:** coverage goes {plain['coverage']:.1%} → "
        f"**{now['coverage']:.1%}**, and the mean set size {plain['size']:.2f} → "
        f"**{now['size']:.2f}**. {REPAIRS[name].condition}"
    )
    if name != "new":
        return said
    luck = drift.luck(alpha)
    return f"{said} It takes {count(len(drift.sample), 'label')}" + (
        f", and nine such samples in ten cover {luck[0]:.1%} to {luck[1]:.1%}." if luck else "."
    )


def repairs(drift: Drift, overall: pd.DataFrame) -> pd.DataFrame:
    """Tabulate every repair's guarantee, coverage and size."""
    return pd.DataFrame(
        {
            "Repair": repair.title,
            "Guarantee": repair.guarantee,
            "Coverage (95% interval)": "{coverage:.1%} ({low:.1%} to {high:.1%})".format(**row),
            "Mean size": f"{row['size']:.2f}",
            "Sets with every class": f"{row['full']:.0%}",
            "New labels": len(drift.sample) if name == "new" else 0,
        }
        for (name, repair), (_, row) in zip(REPAIRS.items(), overall.iterrows(), strict=True)
    )
