"""Many settings at once: which to try, and what the validation nodes say of them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.errors import RcpError
from rcp_core.evaluation.tidy import summarise
from rcp_core.methods import METHODS
from rcp_core.randomness import stream
from rcp_core.settings import Settings, effective, over_seeds, with_method

Space = Mapping[str, Sequence[Any]]

PAPER_GRID: Space = {
    "tau": (0.01, 0.1, 1.0, 10.0),
    "lambda_": (0.01, 0.1, 1.0, 10.0),
    "kappa": (0.0, 1.0),
}
# The paper's Table 2. We read its layers, width and learning rate as the corrector's.
PAPER_SPACE: Space = {
    **PAPER_GRID,
    "corrector_layers": (1, 2, 3, 4),
    "corrector_width": (16, 32, 64, 128, 256),
    "corrector_learning_rate": (0.1, 0.01, 0.001, 0.0001),
}
_HALF_DECADES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
SLIDER_GRID: Space = {
    "tau": _HALF_DECADES,
    "lambda_": (0.0, *_HALF_DECADES),
    "kappa": (0.0, 1.0, 2.0, 3.0),
}
FEWEST_SEEDS = 3  # to tell a setting from noise
LARGEST_GRID = 100_000
DIGITS = 12  # means that differ only by the order of their sums are a tie


def grid(start: Settings, space: Space) -> list[Settings]:
    """Every combination, less those that differ only in what their method ignores.

    Each keeps what its method ignores, since that still says which base model it is compared with.
    """
    if (count := math.prod(map(len, space.values()))) > LARGEST_GRID:
        raise RcpError(f"That is {count:,} settings; a sweep takes at most {LARGEST_GRID:,}.")
    rows = (dict(zip(space, row, strict=True)) for row in itertools.product(*space.values()))
    distinct: dict[Settings, Settings] = {}
    for point in (replace(start, **row) for row in rows):
        distinct.setdefault(effective(point), point)
    return list(distinct.values())


def random_search(start: Settings, space: Space, budget: int) -> list[Settings]:
    """A larger budget begins with a smaller one's settings, so it resumes from them."""
    everything = grid(start, space)
    order = stream(start.seed, "search").permutation(len(everything))
    return [everything[index] for index in order[:budget]]


@dataclass(frozen=True)
class Recommendation:
    settings: Settings
    change: Interval | None  # on validation nodes, from its base model; None if it is one
    candidates: int
    all_tie: bool
    flattered: tuple[str, ...]  # the candidates' methods that were fitted on the validation nodes

    @property
    def verdict(self) -> str:
        """What the validation nodes say of the choice."""
        if self.all_tie:
            return (
                "The validation nodes cannot tell the candidates apart: all have the same size "
                "there, so the base model stays."
            )
        if self.change is None:
            return "No setting has smaller sets than the base model on the validation nodes."
        caveat = f" The best of {self.candidates} looks better there than it is."
        if self.flattered:
            caveat = (
                f" Do not rely on this choice: the validation nodes fitted "
                f"{', '.join(self.flattered)}, so they favour whichever fits them most closely."
            )
        return (
            f"On the validation nodes, its change in size from the base model is "
            f"{self.change.describe()}.{caveat}"
        )


def recommend(
    points: Sequence[Settings], runs: int, validation_sizes: Mapping[Settings, float]
) -> Recommendation:
    """The smallest sets on validation nodes, among the points and their base models.

    `validation_sizes` holds every run of each. No figure of the pool is read.
    """
    bases = [with_method(point, "base") for point in points]
    sizes = {  # the base models come first, so they win a tie
        candidate: np.array([validation_sizes[run] for run in over_seeds(candidate, runs)])
        for candidate in (*bases, *points)
    }
    means = {candidate: round(values.mean(), DIGITS) for candidate, values in sizes.items()}
    best = min(means, key=means.__getitem__)
    change = over_runs(sizes[best] - sizes[with_method(best, "base")])
    methods = dict.fromkeys(point.method for point in points)
    return Recommendation(
        best,
        None if best.method == "base" else change,
        len(set(map(effective, sizes))),
        all_tie=len(set(means.values())) == 1,
        flattered=tuple(name for name in methods if "validation" in METHODS[name].fitted_on),
    )


def paired_changes(
    table: pd.DataFrame, base: pd.DataFrame, by: Sequence[str], column: str = "size"
) -> pd.DataFrame:
    """For each group, the column minus the base model's on the same seed, with its verdict."""
    changes = table[column] - table["seed"].map(base.set_index("seed")[column])
    summary = summarise(table.assign(change=changes), by, "change")
    ends = summary[["mean", "low", "high"]].to_numpy()
    return summary.assign(verdict=[Interval(*row).verdict for row in ends])


def grid_verdict(cells: pd.DataFrame, *, calibrated: bool = True) -> str:
    """What the rows of `paired_changes` add up to."""
    verdicts, total = cells["verdict"].value_counts(), len(cells)
    smaller, larger = (int(verdicts.get(word, 0)) for word in ("smaller", "larger"))
    text = (
        f"Against the base model, sets are smaller in {smaller} of {total} cells and larger in "
        f"{larger}; {total - smaller - larger} show no detectable difference."
    )
    if (cells["mean"] > 0).all():
        text += " On average, every cell has larger sets than the base model."
    elif (cells["mean"] < 0).all():
        text += " On average, every cell has smaller sets than the base model."
    if smaller or larger:
        text += " Where nothing differs, chance alone marks about 1 cell in 20."
    if not calibrated:
        text += " This score has no guarantee, so smaller sets may simply cover less."
    return text
