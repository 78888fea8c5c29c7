"""Many settings at once: which to try, and what the validation nodes say of them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.base.randomness import stream
from rcp_core.conformal.intervals import Interval
from rcp_core.evaluation.pairing import paired_interval
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings, effective, with_method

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
SLIDER_GRID: Space = {field: options_of(Settings)[field].steps for field in PAPER_GRID}
FEWEST_SEEDS = 3  # to tell a setting from noise
LARGEST_GRID = 100_000
DIGITS = 12  # means that differ only by the order of their sums are a tie


def grid(start: Settings, space: Space) -> list[Settings]:
    """Return every combination, less those that differ only in what their method ignores.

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
    """Choose `budget` random points of the grid.

    A larger budget begins with a smaller one's settings, so it resumes from them.
    """
    everything = grid(start, space)
    order = stream(start.seed, "search").permutation(len(everything))
    return [everything[index] for index in order[:budget]]


@dataclass(frozen=True)
class Recommendation:
    """The settings that did best on the validation nodes, and how far to trust that."""

    settings: Settings
    change: Interval | None  # on validation nodes, from its base model; None if it is one
    candidates: int
    all_tie: bool
    leaky_methods: tuple[str, ...]  # the candidates' methods that were fitted on validation nodes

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
        caveat = (
            f" It is the best of {self.candidates} there, counting the base model, so chance makes "
            "it look a little better than it is."
        )
        if self.leaky_methods:
            caveat = (
                f" Do not rely on this choice: the validation nodes fitted "
                f"{', '.join(self.leaky_methods)}, so they favour whichever fits them most closely."
            )
        return (
            f"On the validation nodes, its change in size from the base model is "
            f"{self.change.describe()}.{caveat}"
        )


def with_base_models(points: Sequence[Settings]) -> tuple[Settings, ...]:
    """Return the points with their base models, which come first so that they win a tie."""
    return tuple(dict.fromkeys([*(with_method(point, "base") for point in points), *points]))


def recommend(table: pd.DataFrame) -> Recommendation:
    """Choose the point with the smallest sets on the validation nodes. The pool is not read.

    `table` is that of an experiment on points `with_base_models`, at one α.
    """
    points = table.groupby("point", sort=False)
    means = points["validation_size"].mean().round(DIGITS)
    best: Settings = means.idxmin()
    own, base = (points.get_group(one) for one in (best, with_method(best, "base")))
    methods = table["method"].unique()
    return Recommendation(
        best,
        None if best.method == "base" else paired_interval(own, base, "validation_size"),
        len(set(map(effective, means.index))),
        all_tie=means.nunique() == 1,
        leaky_methods=tuple(name for name in methods if "validation" in METHODS[name].fitted_on),
    )


def grid_verdict(cells: pd.DataFrame, *, calibrated: bool = True) -> str:
    """Sum up in words the rows of `paired`, one for each cell of a grid."""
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
        text += " Even with no real difference, about 1 cell in 20 would be marked by chance."
    if not calibrated:
        text += " This score has no guarantee, so smaller sets may simply cover less."
    return text
