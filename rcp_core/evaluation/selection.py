"""Many settings at once: which to try, and what the validation nodes say of them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from rcp_core.errors import RcpError
from rcp_core.randomness import stream
from rcp_core.settings import Settings, changed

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
SIGNIFICANCE = 0.05


def grid(start: Settings, space: Space) -> list[Settings]:
    """Every combination, less those that differ only in what their method ignores."""
    if (count := math.prod(map(len, space.values()))) > LARGEST_GRID:
        raise RcpError(f"That is {count:,} settings; a sweep takes at most {LARGEST_GRID:,}.")
    rows = (dict(zip(space, row, strict=True)) for row in itertools.product(*space.values()))
    return list(dict.fromkeys(changed(start, row) for row in rows))


def random_search(start: Settings, space: Space, budget: int) -> list[Settings]:
    """A larger budget begins with a smaller one's settings, so it resumes from them."""
    everything = grid(start, space)
    order = stream(start.seed, "search").permutation(len(everything))
    return [everything[index] for index in order[:budget]]


@dataclass(frozen=True)
class Recommendation:
    values: dict[str, Any]
    validation_size: float
    p_value: float  # of "all settings are alike"; NaN where it cannot be tested

    @property
    def verdict(self) -> str:
        if np.isnan(self.p_value):
            return "Telling that from noise takes at least two settings and two seeds."
        test = f"(F test over seeds, p = {self.p_value:.2g})"
        if self.p_value < SIGNIFICANCE:
            return f"The settings differ by more than noise {test}."
        return f"No setting differs from the rest by more than noise {test}, so any will do."


def recommend(table: pd.DataFrame, fields: Sequence[str]) -> Recommendation:
    """The setting with the smallest sets on validation nodes. It reads no figure of the pool."""
    sizes = table.set_index([*fields, "seed"])["validation_size"].unstack("seed")
    best = int(sizes.mean(axis=1).argmin())
    values = sizes.index.to_frame().to_dict("records")[best]
    return Recommendation(values, float(sizes.iloc[best].mean()), _all_alike(sizes.to_numpy()))


def _all_alike(sizes: np.ndarray) -> float:
    """Analysis of variance of (settings, seeds), with each seed's own level taken out."""
    settings, seeds = sizes.shape
    if min(settings, seeds) < 2:
        return math.nan
    centred = sizes - sizes.mean(axis=0)
    effects = centred.mean(axis=1, keepdims=True)
    between, within = seeds * (effects**2).sum(), ((centred - effects) ** 2).sum()
    ratio = between * (seeds - 1) / max(within, 1e-18)  # identical results are alike, not 0 / 0
    return float(fdtrc(settings - 1, (settings - 1) * (seeds - 1), ratio))
