"""How sure a difference between two methods is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


@dataclass(frozen=True)
class Interval:
    """A mean over runs with its 95% t interval. With one run the ends are NaN."""

    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        """What the interval of a difference in set size says."""
        if np.isnan(self.low):
            return "one run: no interval"
        if self.high < 0:
            return "smaller"
        return "larger" if self.low > 0 else "no detectable difference"

    def describe(self) -> str:
        ends = "" if np.isnan(self.low) else f", 95% interval {self.low:+.3f} to {self.high:+.3f}"
        return f"{self.mean:+.3f}{ends} ({self.verdict})"


def over_runs(values: ArrayLike) -> Interval:
    """Takes one value for each run. Re-splits of a run share a model, so they are not samples."""
    sample = np.asarray(values, dtype=np.float64)
    mean = float(sample.mean())
    if len(sample) < 2:
        return Interval(mean, np.nan, np.nan)
    margin = float(stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / np.sqrt(len(sample)))
    return Interval(mean, mean - margin, mean + margin)
