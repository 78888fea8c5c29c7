"""How far each setting moves the mean set size, when it alone is changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.pairing import paired_interval
from rcp_core.models.applicable import settings_read, usable_methods
from rcp_core.models.settings import Settings, changed

# The levels that are tried beside the chosen one, the cheapest lever first.
LEVERS: dict[str, Sequence[Any]] = {
    "alpha": (0.05, 0.2),
    "score": ("thr", "aps", "rank"),
    "lambda_": (0.0, 10.0),
    "tau": (0.01, 10.0),
    "kappa": (0.0, 3.0),
    "method": ("base", "same-labels", "rcp-gnn"),
    "train_share": (0.05, 0.4),
    "backbone": ("gcn", "sage", "mlp"),
}
FLAT = 0.02  # sizes within this share of each other are as good as the same


class Point(NamedTuple):
    """Everything that decides a mean set size, except the seed."""

    settings: Settings
    rule: Rule
    alpha: float


def levers(graph: Graph, chosen: Point) -> dict[str, dict[Any, Point]]:
    """Return the points to try, by field and by level, for the fields that have an effect here."""
    settings, rule, alpha = chosen
    now = settings_read(graph, settings) | {"alpha": alpha, "score": rule.score}

    def moved(field: str, level: Any) -> Point:
        if field == "alpha":
            return chosen._replace(alpha=level)
        if field == "score":
            return chosen._replace(rule=replace(rule, score=level))
        return chosen._replace(settings=replace(settings, **{field: level}))

    found = {}
    for field in filter(now.__contains__, LEVERS):
        levels = dict.fromkeys([now[field], *LEVERS[field]])
        usable = [one for one in levels if field != "method" or one in usable_methods(graph)]
        if usable[1:]:
            found[field] = {level: moved(field, level) for level in usable}
    return found


def ranked(tables: Mapping[str, Mapping[Any, pd.DataFrame]]) -> pd.DataFrame:
    """A row for each lever, the strongest first: its best level against its worst, paired by seed.

    `tables` has the tidy table of each lever's levels.
    """
    rows = []
    for field, by_level in tables.items():
        means = {level: table["size"].mean() for level, table in by_level.items()}
        best, *_, worst = sorted(means, key=means.__getitem__)
        ends = {"best": best, "worst": worst, "smallest": means[best], "largest": means[worst]}
        gap = paired_interval(by_level[worst], by_level[best])
        rows.append({"lever": field, **ends, **vars(gap)})
    return pd.DataFrame(rows).sort_values("mean", ascending=False, kind="stable", ignore_index=True)


def without_and_with_loss(settings: Settings) -> list[Settings]:
    """Return the settings with λ = 0 and with a strong λ, at the τ and κ that suit most graphs."""
    usual = {"tau": Settings.tau, "kappa": Settings.kappa}
    return [changed(settings, usual | {"lambda_": weight}) for weight in (0.0, 10.0)]


@dataclass(frozen=True)
class Span:
    """The smallest and the largest mean set size among several evaluations."""

    low: float
    high: float

    @classmethod
    def of(cls, evaluations: Sequence[Evaluation], alpha: float) -> "Span":
        """Measure the span over the first run of each evaluation."""
        sizes = [float(one.samples(alpha)["size"][0].mean()) for one in evaluations]
        return cls(min(sizes), max(sizes))

    @property
    def is_flat(self) -> bool:
        """Whether the sizes are as good as the same."""
        return self.high <= (1 + FLAT) * self.low
