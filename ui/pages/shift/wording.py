"""What Shift finds."""

import pandas as pd

from rcp_core.evaluation.diagnosis.drift import NEW, REPAIRS, SAMPLES, Drift, spelled_time
from ui.text import count, percent

ADVICE = (
    "**Choose New labels if you can label a few later nodes:** only that repair restores the "
    "promise. The others need no labels, but work only if they guess rightly what has changed."
)


def _verdict(row: pd.Series, alpha: float) -> str:
    if row["high"] < 1 - alpha:
        return "short of"
    return "above" if row["low"] > 1 - alpha else "within chance of"


def finding(drift: Drift, plain: pd.Series, alpha: float) -> tuple[str, str]:
    """Return a headline and a paragraph on the later nodes. `plain` is a row of `overall`."""
    until, asked = spelled_time(drift.graph, drift.until), percent(1 - alpha)
    return (
        f"Asked for {asked} coverage, and after {until} got {plain['coverage']:.1%}",
        f"We pretend that labels are known only up to {until}. On test nodes of that time, "
        f"coverage is **{drift.evaluation.summary(alpha)['coverage']:.1%}**. On "
        f"{count(len(drift.judged), 'later node')} it is **{plain['coverage']:.1%}** "
        f"({plain['low']:.1%} to {plain['high']:.1%}), which is {_verdict(plain, alpha)} {asked}. "
        "The promise does not apply to later nodes, as they are no random sample of the same kind.",
    )


def repair(drift: Drift, overall: pd.DataFrame, name: str, alpha: float) -> str:
    """Say what one repair does to coverage and size."""
    if name == "none":
        return ADVICE
    plain, now = overall.loc["none"], overall.loc[name]
    said = (
        f"**{REPAIRS[name].title}:** coverage goes from {plain['coverage']:.1%} to "
        f"**{now['coverage']:.1%}**, and the mean set size from {plain['size']:.2f} to "
        f"**{now['size']:.2f}**. {REPAIRS[name].condition}"
    )
    if name != NEW:
        return f"{said} {ADVICE}"
    return (
        f"{said} It takes {count(len(drift.sample), 'label')}. The figures are means over "
        f"{SAMPLES} such samples, and nine samples in ten give {now['low']:.1%} to "
        f"{now['high']:.1%}."
    )


def repairs(drift: Drift, overall: pd.DataFrame) -> pd.DataFrame:
    """Tabulate every repair's guarantee, coverage and size."""
    return pd.DataFrame(
        {
            "Repair": repair.title,
            "Is it promised?": repair.guarantee,
            "Coverage (likely range)": "{coverage:.1%} ({low:.1%} to {high:.1%})".format(**row),
            "Mean size": f"{row['size']:.2f}",
            "Sets with every class": f"{row['full']:.0%}",
            "New labels": len(drift.sample) if name == NEW else 0,
        }
        for (name, repair), (_, row) in zip(REPAIRS.items(), overall.iterrows(), strict=True)
    )
