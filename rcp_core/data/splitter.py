"""Splitting the labelled nodes into parts: at random, as the user's column says, or by time.

No label of the pool decides anything here. A pool that has no test nodes is all marked
CALIBRATION, and measuring re-splits it at random.
"""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Number, option
from rcp_core.base.randomness import draws_by_id, stream
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED, Part, no_parts

FEWEST_LABELS = 20
LARGEST_SEED = 2**31 - 1
# Where train, validation and correction end, as shares of what the train share leaves.
ENDS = (Fraction(0), Fraction(1, 8), Fraction(11, 32))
# The share of the train rows that each part takes, if the user's split column lacks that part.
CUTS = {Part.CALIBRATION: 0.25, Part.VALIDATION: 0.1, Part.CORRECTION: 0.2}
ASSIGNED_PARTS = (Part.TRAIN, Part.VALIDATION, Part.CORRECTION, Part.CALIBRATION)
# A saved predictor holds these very words, and nothing else says that its split was by time.
SPLIT_BY_TIME = (
    "No guarantee: the calibration nodes are earlier than the nodes that get sets, so they are no "
    "random sample of them."
)


@dataclass(frozen=True, kw_only=True)
class SplitSettings:
    """The settings that decide which part each node is in."""

    train_share: float = option(
        0.2,
        Number(0.001, 0.9),
        "Train share",
        "The share of the labelled nodes that train the base model; the other parts keep their "
        "proportions.",
        steps=(0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8),
    )
    per_class: int = option(
        0,
        Number(0, 1_000_000),
        "Train nodes per class",
        "Train the base model on this many nodes of each class; 0 takes the whole train share.",
    )
    correction_share: float = option(
        0.0,
        Number(0, 0.5),
        "Correction share",
        "Only if your own file says which nodes are for training and which for testing. This share "
        "of its training nodes then trains the corrector instead. 0 means automatic: a fifth for "
        "methods that have a corrector.",
        steps=(0.0, 0.1, 0.2, 0.3, 0.4, 0.5),
    )
    seed: int = option(
        0, Number(0, LARGEST_SEED), "Seed", "Fixes the split, the first weights and every draw."
    )


@dataclass(frozen=True, eq=False)
class Splitter:
    """Assigns each node of a graph to a part, by the settings and by the graph's own columns."""

    graph: Graph
    settings: SplitSettings
    # Set for a predictor: a node's part follows from its id, and nothing is set aside for testing.
    by_id: bool = False
    in_two: bool = False  # for a model with folds of its own: whatever does not calibrate trains

    @property
    def _parts(self) -> tuple[Part, ...]:
        return (*[Part.TRAIN] * 3, Part.CALIBRATION) if self.in_two else ASSIGNED_PARTS

    def split(self) -> np.ndarray:
        """Return each node's Part, as an array of shape (nodes,)."""
        graph = self.graph
        parts = no_parts(graph.labels)
        parts[graph.in_own_model & (parts == Part.UNUSED)] = Part.TRAIN
        free = np.flatnonzero(parts == Part.UNUSED)
        if graph.is_for_training and len(free) < FEWEST_LABELS:
            raise RcpError(
                f"Training needs at least {FEWEST_LABELS} labelled nodes; there are {len(free)}."
            )
        if graph.given_parts is not None:
            self._as_given(parts, free, graph.given_parts)
        elif graph.times is not None:
            self._by_time(parts, free[~np.isnan(graph.times[free])], graph.times)
        else:
            ends = self._ends(len(free), int((parts == Part.TRAIN).sum()))
            self._assign(parts, free, self._parts, ends)
            if graph.is_for_training and any(part not in parts for part in self._parts):
                raise RcpError(
                    "This split leaves a part without a node. Label more nodes, or choose another "
                    "seed or train share."
                )
        if self.settings.per_class and graph.given_parts is None and graph.trained is None:
            self._limit_per_class(parts)
        return parts

    def labels_needed(self, calibration_nodes: int) -> int:
        """The fewest labelled nodes whose random split has this many to calibrate on."""
        labelled = self.graph.labels != UNLABELLED
        trained = int((labelled & self.graph.in_own_model).sum())

        def calibrating(free: int) -> int:
            return (free - int(free * self._ends(free, trained)[-1])) // 2

        counts = range(1, 40 * calibration_nodes + FEWEST_LABELS)
        return trained + 1 + bisect.bisect_left(counts, calibration_nodes, key=calibrating)

    def _ends(self, free: int, trained: int) -> list[Fraction]:
        """Where train, validation and correction end, as shares of the nodes not yet assigned."""
        ends = part_ends(self.settings.train_share)
        if not self.graph.is_for_training or not free:
            return [Fraction(0)] * len(ends)
        if self.by_id:
            return list(ENDS) if trained else ends
        # Trained nodes fill the train part's share. The rest keep their usual proportions.
        whole = min(free + trained, int(free / (1 - ends[0])))
        return [Fraction(max(int(whole * end) - (whole - free), 0), free) for end in ends]

    def _ordered(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nodes in a random order, and a rising number from 0 to 1 for each."""
        if not self.by_id:
            shuffled = stream(self.settings.seed, "split").permutation(nodes)
            return shuffled, (np.arange(len(nodes)) + 0.5) / len(nodes)
        draws = draws_by_id(self.graph.node_ids[nodes], self.settings.seed, "split")
        return nodes[np.argsort(draws)], np.sort(draws)

    def _assign(
        self,
        parts: np.ndarray,
        nodes: np.ndarray,
        among: Sequence[Part],
        ends: Sequence[Fraction | float],
    ) -> None:
        shuffled, draws = self._ordered(nodes)
        parts[shuffled] = np.array(among)[np.searchsorted(np.array(ends, float), draws)]

    def _as_given(self, parts: np.ndarray, free: np.ndarray, given: np.ndarray) -> None:
        parts[free] = np.where(given[free] <= Part.TEST, given[free], Part.UNUSED)
        if self.graph.trained is not None and Part.CALIBRATION not in parts:
            parts[parts == Part.TEST] = Part.CALIBRATION  # no train row is fresh to this model
        shares = CUTS | {Part.CORRECTION: self.settings.correction_share}
        if self.graph.trained is not None:
            del shares[Part.CALIBRATION]
            if not self.graph.is_for_training:
                shares.clear()
        lacking = {part: share for part, share in shares.items() if share and part not in parts}
        ends = list(itertools.accumulate(lacking.values()))
        self._assign(parts, np.flatnonzero(parts == Part.TRAIN), [*lacking, Part.TRAIN], ends)
        needed = [Part.CALIBRATION, *lacking]
        if self.graph.is_for_training:
            needed.append(Part.TRAIN)
        if empty := [part.name.lower() for part in needed if part not in parts]:
            name = empty[0]
            other = ", or more as train" if name != "train" and self.graph.trained is None else ""
            raise RcpError(
                f"The split leaves no labelled node for {name}. Mark some rows as {name}{other}."
            )

    def _by_time(self, parts: np.ndarray, free: np.ndarray, times: np.ndarray) -> None:
        """The earliest nodes train, the next calibrate, and the latest are tested."""
        ends = self._ends(len(free), int((parts == Part.TRAIN).sum()))
        shares = [float(ends[-1])] if self.graph.is_for_training else []
        if not self.by_id:
            shares.append(float(1 + ends[-1]) / 2)
        first_period = 0 if self.graph.is_for_training else 1
        period = first_period + _periods(times[free], shares)
        parts[free] = np.array([Part.TRAIN, Part.CALIBRATION, Part.TEST])[period]
        if self.graph.is_for_training:
            inner = [end / ends[-1] for end in ends[:-1]]
            self._assign(parts, free[period == 0], self._parts[:-1], inner)
            if any(part not in parts for part in self._parts):
                raise RcpError("The earliest times have too few labelled nodes to train on.")

    def _limit_per_class(self, parts: np.ndarray) -> None:
        """Train on `per_class` nodes of each class, taken from those outside the pool anyway."""
        count, labels = self.settings.per_class, self.graph.labels
        sources = [np.flatnonzero(parts == part) for part in (Part.TRAIN, Part.CORRECTION)]
        candidates = np.concatenate([self._ordered(nodes)[0] for nodes in sources])
        parts[parts == Part.TRAIN] = Part.UNUSED
        for label, name in enumerate(self.graph.class_names):
            chosen = candidates[labels[candidates] == label][:count]
            if len(chosen) < count:
                raise RcpError(
                    f"The class {name!r} has {len(chosen):,} labelled nodes outside the validation "
                    f"nodes and the pool, and {count:,} were asked for. Ask for fewer of each "
                    "class, or raise the train share."
                )
            parts[chosen] = Part.TRAIN


def part_ends(train_share: float) -> list[Fraction]:
    """Where train, validation and correction end, as shares of all the labelled nodes."""
    share = Fraction(str(train_share))
    return [share + (1 - share) * end for end in ENDS]


def _periods(times: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Each node's period, where the periods end near these shares. Equal times stay together."""
    _, which, counts = np.unique(times, return_inverse=True, return_counts=True)
    if len(counts) <= len(shares):
        raise RcpError(
            f"A split by time needs {len(shares) + 1} different times among the labelled nodes; "
            f"there are {len(counts)}."
        )
    reached, lasts = counts.cumsum() / len(times), [-1]
    for number, share in enumerate(shares):
        nearest = int(np.abs(reached - share).argmin())
        lasts.append(min(max(nearest, lasts[-1] + 1), len(counts) - 1 - len(shares) + number))
    return np.searchsorted(lasts[1:], which)


def lacks_correction(graph: Graph) -> bool:
    """Whether conformal training must cut its nodes from the user's train rows."""
    given = graph.given_parts
    return given is not None and Part.CORRECTION not in given[graph.labels != UNLABELLED]


def split_caveat(graph: Graph, tested: bool) -> str | None:
    """Say how the user's own split weakens the guarantee. `tested`: it fixes the test nodes."""
    if graph.given_parts is not None and tested:
        return (
            "No guarantee, unless your split drew the calibration nodes and those that get sets "
            "at random from the same nodes."
        )
    if graph.given_parts is None and graph.times is not None:
        return SPLIT_BY_TIME
    return None
