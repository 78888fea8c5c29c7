"""How sure a difference between two methods is, or a share of nodes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit


@dataclass(frozen=True)
class Interval:
    """A mean over runs with its 95% t interval. With one run the ends are NaN."""

    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        """What the interval says in words, if it is that of a difference in set size."""
        if not np.isfinite(self.mean):
            return "infinite: no comparison"
        if np.isnan(self.low):
            return "one run: no interval"
        if self.high < 0:
            return "smaller"
        return "larger" if self.low > 0 else "no detectable difference"

    def describe(self, amount: Callable[[float, str], str] = "{0:{1}.3f}".format) -> str:
        """Return the mean, the interval and the verdict as one line of text."""
        mean, low, high = (amount(one, "+") for one in (self.mean, self.low, self.high))
        ends = "" if np.isnan(self.low) else f", 95% interval {low} to {high}"
        return f"{mean}{ends} ({self.verdict})"


def over_runs(values: ArrayLike) -> Interval:
    """Return the interval of one value per run. A run's re-splits are not independent samples."""
    sample = np.asarray(values, dtype=np.float64)
    if not np.isfinite(sample).all():
        return Interval(np.nan, np.nan, np.nan)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Interval(mean, np.nan, np.nan)
    margin = float(stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / np.sqrt(len(sample)))
    return Interval(mean, mean - margin, mean + margin)


def paired_p_value(differences: ArrayLike) -> float:
    """Return the p-value of the two-sided t test that goes with `over_runs`; NaN for one run."""
    sample = np.asarray(differences, dtype=np.float64)
    if len(sample) < 2 or not np.isfinite(sample).all():
        return np.nan
    if not (error := sample.std(ddof=1) / np.sqrt(len(sample))):
        return float(sample.mean() == 0)
    return float(2 * stdtr(len(sample) - 1, -abs(sample.mean()) / error))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Adjust p-values for making all the tests at once, by Holm's method. A NaN is skipped."""
    adjusted = np.array(p_values, dtype=np.float64)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    scaled = adjusted[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted


def normal_quantile(risk: float = 0.05) -> float:
    """How many standard errors a two-sided interval reaches."""
    return float(ndtri(1 - risk / 2))


def wilson(share: ArrayLike, count: ArrayLike, risk: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Wilson's interval for a share. It works at 0%, 100% and for few nodes."""
    seen, pull = np.asarray(share), normal_quantile(risk) ** 2 / np.asarray(count)
    centre = (seen + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * seen * (1 - seen) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, seen), np.clip(centre + margin, seen, 1)
