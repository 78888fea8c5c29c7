"""A cut on confidence above which the error is bounded: Learn then Test (Angelopoulos et al. 2021).

Cuts are tried in a falling order that no label decides, and the first that fails ends the search.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import bdtr, gammainccinv

CUTS = 200
FORGIVEN = 10  # errors that the first test can bear; at 0, one unlucky node would end the search


@lru_cache(maxsize=1024)
def nodes_needed(errors: int, max_error: float, level: float) -> int:
    """The fewest nodes among which this many errors show an error rate of at most `max_error`."""
    counts = np.arange(errors + 1, errors + 3 + gammainccinv(errors + 1, level) / max_error)
    return int(counts[np.argmax(bdtr(errors, counts.astype(int), max_error) <= level)])


@dataclass(frozen=True, eq=False)
class RiskControl:
    confidences: np.ndarray  # (n,) of the calibration nodes
    wrong: np.ndarray  # (n,) bool
    population: np.ndarray  # the confidences of all nodes that are like them, which fix the cuts

    @cached_property
    def shares(self) -> np.ndarray:
        """Of the population that lies at or above each cut."""
        return np.arange(1, CUTS + 1) / CUTS

    @cached_property
    def cuts(self) -> np.ndarray:
        return np.quantile(self.population, 1 - self.shares, method="lower")

    @cached_property
    def tallies(self) -> tuple[np.ndarray, np.ndarray]:
        """At or above each cut: the calibration nodes, and the wrong ones among them."""
        nodes, errors = (
            len(one) - np.searchsorted(np.sort(one), self.cuts)
            for one in (self.confidences, self.confidences[self.wrong])
        )
        return nodes, errors

    def first_cut(self, max_error: float, level: float) -> int:
        """Where enough nodes are expected above the cut. With few, less is forgiven."""
        expected = self.shares * len(self.wrong)
        fewest, enough = (nodes_needed(errors, max_error, level) for errors in (0, FORGIVEN))
        start = min(enough, max(len(self.wrong) / 3, 1.2 * fewest))
        return min(int(np.searchsorted(expected, start)), CUTS - 1)

    def cut(self, max_error: float, level: float) -> float:
        """Its error exceeds `max_error` with probability at most `level`. It may be infinite."""
        first, (nodes, errors) = self.first_cut(max_error, level), self.tallies
        passes = (nodes > 0) & (bdtr(errors, nodes, max_error) <= level)
        passed = int(np.cumprod(passes[first:]).sum())
        return float(self.cuts[first + passed - 1]) if passed else math.inf

    def labels_lacking(self, max_error: float, level: float) -> int | None:
        """About how many more labels would let some cut pass, at the error rates seen so far.

        None if no cut's rate is below the bound, so that more labels would not help.
        """
        have, (nodes, errors) = len(self.wrong), self.tallies
        if (fewest := nodes_needed(0, max_error, level)) > have:
            return fewest - have
        for factor in 1.1 ** np.arange(1, 75):
            grown = np.floor(factor * nodes).astype(int)
            passes = bdtr(np.minimum(np.ceil(factor * errors), grown), grown, max_error) <= level
            if (passes & (nodes >= fewest / 2)).any():
                return math.ceil((factor - 1) * have)
        return None
