"""A cut on confidence above which the error is bounded: Learn then Test (Angelopoulos et al. 2021).

Cuts are tried in a falling order that no label decides, and the first that fails ends the search.
"""

import bisect
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import bdtr, betaincc

CUTS = 200
TOLERATED_ERRORS = 10  # in the first test; at 0, one unlucky node would end the search


@lru_cache(maxsize=1024)
def nodes_needed(errors: int, max_error: float, level: float) -> int:
    """The fewest nodes among which this many errors show an error rate of at most `max_error`."""

    def passes(correct: int) -> bool:  # `bdtr` takes no count beyond 32 bits
        return bool(betaincc(errors + 1, correct, max_error) <= level)

    return errors + 1 + bisect.bisect_left(range(1, 2**62), True, key=passes)


@dataclass(frozen=True, eq=False)
class RiskControl:
    """Finds the confidence above which the model's top class is wrong rarely enough."""

    confidences: np.ndarray  # (n,) of the calibration nodes
    wrong: np.ndarray  # (n,) bool
    population: np.ndarray  # the confidences of all nodes that are like them, which fix the cuts

    @cached_property
    def shares(self) -> np.ndarray:
        """The share of the population that lies at or above each cut."""
        return np.arange(1, CUTS + 1) / CUTS

    @cached_property
    def cuts(self) -> np.ndarray:
        """The confidences to try as a cut, in falling order."""
        return np.quantile(self.population, 1 - self.shares, method="lower")

    @cached_property
    def tallies(self) -> tuple[np.ndarray, np.ndarray]:
        """How many calibration nodes lie at or above each cut, and how many of them are wrong."""
        nodes, errors = (
            len(one) - np.searchsorted(np.sort(one), self.cuts)
            for one in (self.confidences, self.confidences[self.wrong])
        )
        return nodes, errors

    def first_cut(self, max_error: float, level: float) -> int:
        """Return the index of the first cut to test: one with enough nodes expected above it.

        With few calibration nodes, that first test tolerates fewer errors.
        """
        expected = self.shares * len(self.wrong)
        fewest = nodes_needed(0, max_error, level)
        enough = nodes_needed(TOLERATED_ERRORS, max_error, level)
        start = min(enough, max(len(self.wrong) / 3, 1.2 * fewest))
        return min(int(np.searchsorted(expected, start)), CUTS - 1)

    def passing(self, max_error: float, level: float) -> np.ndarray:
        """The cuts that pass, in falling order.

        With probability 1 − `level`, the error rate is at most `max_error` above every one of them.
        """
        first, (nodes, errors) = self.first_cut(max_error, level), self.tallies
        passes = (nodes > 0) & (bdtr(errors, nodes, max_error) <= level)
        return self.cuts[first : first + np.cumprod(passes[first:]).sum()]

    def cut(self, max_error: float, level: float) -> float:
        """The lowest cut that passes. It is infinite if none does."""
        return float(self.passing(max_error, level).min(initial=math.inf))


def errors_to_expect(decisions: int, error_rate: float) -> tuple[int, int]:
    """The range that holds the number of errors in nine batches out of ten, or more."""

    def quantile(share: float) -> int:
        return bisect.bisect_left(
            range(decisions), share, key=lambda errors: bdtr(errors, decisions, error_rate)
        )

    return quantile(0.05), quantile(0.95)
