"""A permutation test of whether two samples differ in any of many traits. Arrays only."""

import numpy as np
import pandas as pd

PERMUTATIONS, PERMUTATIONS_AT_ONCE = 999, 111


def compare_samples(
    traits: pd.DataFrame, is_second: np.ndarray, random: np.random.Generator
) -> pd.Series:
    """Return each trait's p-value, which allows for all the traits being tested at once.

    They are sorted, the trait that differs most first. Traits count by rank, so that their units
    and their outliers do not matter.
    """
    ranks = traits.rank().to_numpy(float)
    centred = ranks - ranks.mean(axis=0)
    centred /= np.maximum(np.abs(centred).max(axis=0), 1e-9)
    # The gap is the same from either side, and the bound is sharper from the smaller.
    is_smaller = is_second if is_second.mean() <= 0.5 else ~is_second
    variance = is_smaller.sum() * (1 - is_smaller.mean()) * centred.var(axis=0)
    seen = _test_statistic(is_smaller @ centred, variance)
    shuffles = np.broadcast_to(is_smaller, (PERMUTATIONS_AT_ONCE, len(is_smaller)))
    by_chance = np.concatenate(
        [
            _test_statistic(random.permuted(shuffles, axis=1) @ centred, variance).max(axis=1)
            for _ in range(PERMUTATIONS // PERMUTATIONS_AT_ONCE)
        ]
    )
    p_values = (1 + (by_chance[:, None] >= seen - 1e-6).sum(axis=0)) / (1 + PERMUTATIONS)
    return pd.Series(p_values, traits.columns).iloc[np.argsort(-seen, kind="stable")]


def _test_statistic(gaps: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Minus the log of Bennett's bound on the chance of such a gap, in a sum of terms within ±1.

    A z-score would not do: in a small batch, one node with a rare trait would give a large one by
    chance, and hide a real shift in any other trait.
    """
    variance = np.maximum(variance, 1e-12)
    ratio = np.abs(gaps) / variance
    return np.asarray(variance * ((1 + ratio) * np.log1p(ratio) - ratio))
