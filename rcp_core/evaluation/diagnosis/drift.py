"""Labels up to some time, and the sets of the nodes that came later, under each repair."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.conformal.intervals import wilson
from rcp_core.conformal.threshold import ALPHA, ALPHAS
from rcp_core.data.datasets.catalogue import load_graph
from rcp_core.data.dates import as_years, date_of
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED, Part
from rcp_core.evaluation.curves import Curves, curves
from rcp_core.evaluation.measuring import BAND, Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import draw_resplits
from rcp_core.predict.adjustments import APPROXIMATE
from rcp_core.predict.policy import PLAIN, REWEIGHTINGS, Policy
from rcp_core.predict.prediction import Prediction, of_classes
from rcp_core.predict.report import SAMPLE, PredictionReport, on_new_labels, sample_to_label
from rcp_core.predict.shift import Shift

OPENING_GRAPH, OPENING_TIME = "pubmed-years", 1990.0
FEWEST_LABELS = 40  # on each side of a stop
MOST_STOPS = 50
NEW, SAMPLES = "new", 500  # the repair by new labels, and how many samples of them are tried
MOST_PERIODS, NODES_A_PERIOD = 12, 50


@dataclass(frozen=True)
class Repair:
    """A way to calibrate under a shift, with the guarantee that it gives and its condition."""

    title: str
    policy: Policy
    guarantee: str
    condition: str


HOW = {
    "covariates": "Calibration nodes count more if they resemble the later nodes.",
    "labels": "Calibration nodes count more if their class seems commoner among the later nodes.",
    "neighbourhood": "Each node gets a threshold from the calibration nodes near it (NAPS).",
}
REPAIRS = {
    "none": Repair("No repair", PLAIN, "No", ""),
    "class": Repair(
        "A threshold per class",
        Policy(group_by="class"),
        "Only if just the classes' shares changed",
        "This keeps the promise only if nothing but the classes' shares has changed.",
    ),
    **{
        name: Repair(REWEIGHTINGS[name], Policy(reweight=name), "No", f"{HOW[name]} {condition}")
        for name, condition in APPROXIMATE.items()
    },
    NEW: Repair(
        "New labels",
        Policy(calibrate_on="new"),
        "Yes, on average",
        "The promise holds again, because the new labels are a random sample of the later nodes. "
        "It is about all of those together, and not about each period.",
    ),
}


def _times(graph: Graph) -> np.ndarray:
    assert graph.times is not None
    return graph.times


def stops(graph: Graph) -> list[float]:
    """Return round times with enough labels on both sides. Each adds labels to the one before."""
    unseen = (graph.labels != UNLABELLED) & ~graph.in_own_model  # by any model so far
    times = np.sort(_times(graph)[unseen & np.isfinite(_times(graph))])
    if len(times) < 2 * FEWEST_LABELS or times[FEWEST_LABELS - 1] == times[-FEWEST_LABELS]:
        raise RcpError(
            f"To watch a shift, some time must have {FEWEST_LABELS} labelled nodes up to it and "
            f"{FEWEST_LABELS} after it. Label more nodes, or give finer times."
        )
    first, last = times[FEWEST_LABELS - 1], times[-FEWEST_LABELS]
    grid = _ends_of_days(first, last) if graph.is_dated else _round_numbers(first, last)
    if not len(grid := grid[(grid >= first) & (grid < last)]):
        grid = np.array([first])
    _, distinct = np.unique(np.searchsorted(times, grid, side="right"), return_index=True)
    return [float(one) for one in grid[distinct]]


def _round_numbers(first: float, last: float) -> np.ndarray:
    digits = -math.floor(math.log10((last - first) / MOST_STOPS))
    units = np.array([1, 2, 5, 10]) * 10.0**-digits
    step = units[np.argmax((last - first) / units <= MOST_STOPS)]
    return np.asarray(np.round(np.arange(first // step, last // step + 1) * step, digits))


def _ends_of_days(first: float, last: float) -> np.ndarray:
    """The last moments of days, months or years, so that "up to" a date takes in all of it."""
    for step in ("D", "7D", "MS", "QS", "YS", "10YS"):
        if len(starts := pd.date_range(date_of(first), date_of(last), freq=step)) <= MOST_STOPS:
            break
    return np.asarray(np.round(as_years(starts) - 1e-8, 8))


def spelled_time(graph: Graph, time: float) -> str:
    """Return a time as the user wrote such times: a date, or a number."""
    return date_of(time) if graph.is_dated else f"{time:.12g}"


def labelled_up_to(graph: Graph, until: float) -> Graph:
    """Hide the labels after this time. The times go too, so that the rest are split at random."""
    kept = (_times(graph) <= until) | graph.in_own_model
    labels = np.where(kept, graph.labels, UNLABELLED)
    return replace(graph, labels=labels, times=None, given_parts=None)


def opening() -> Graph:
    """Return the graph that the app's Shift page trains on first."""
    return labelled_up_to(load_graph(OPENING_GRAPH), OPENING_TIME)


@dataclass(frozen=True, eq=False)
class Drift:
    """A model trained on the labels up to some time, and measured on the nodes after it."""

    graph: Graph  # with its times, and the later labels that judge the sets
    until: float
    evaluation: Evaluation  # of `labelled_up_to`, with one threshold

    @property
    def nbytes(self) -> int:
        """An estimate of the memory that it holds, for caches."""
        return (
            self.graph.nbytes
            + 2 * len(REPAIRS) * self.evaluation.first_scored.scores.nbytes
            + SAMPLES * self.graph.num_nodes
        )

    @cached_property
    def plain(self) -> Prediction:
        """The sets with no repair: every held-out label calibrates, for the later nodes alone."""
        early, run = self.evaluation.graph, self.evaluation.first_run
        parts = run.split.parts(early.labels, np.ones(len(run.split.pool), bool))
        parts[(parts == Part.UNLABELLED) & ~(_times(self.graph) > self.until)] = Part.UNUSED
        return replace(self.evaluation.first_split, parts=parts)

    @cached_property
    def _in_random_order(self) -> np.ndarray:
        seed = self.evaluation.first_run.settings.seed
        return sample_to_label(self.plain, seed, self.graph.num_nodes)

    @cached_property
    def sample(self) -> np.ndarray:
        """The later nodes whose labels stand in for new ones. It is at most half of them."""
        later = self._in_random_order[self.graph.labels[self._in_random_order] != UNLABELLED]
        return np.asarray(later[: min(SAMPLE, len(later) // 2)])

    @cached_property
    def judged(self) -> np.ndarray:
        """The later labelled nodes. Every repair is measured on them."""
        later = self.plain.to_predict
        return np.asarray(later[self.graph.labels[later] != UNLABELLED])

    def to_label(self) -> pd.DataFrame:
        """Return random later nodes to label, from those that really lack a label if any does."""
        later = self._in_random_order
        lacking = later[self.graph.labels[later] == UNLABELLED]
        nodes = (lacking if len(lacking) else later)[:SAMPLE]
        return pd.DataFrame({"node": self.graph.node_ids[nodes], "label": ""})

    def report(self, repair: str, alpha: float = ALPHA.default) -> PredictionReport:
        """Return the prediction for the later nodes under one of `REPAIRS`."""
        plain, policy = self.plain, REPAIRS[repair].policy
        if policy.calibrate_on == "new":
            given = np.full(self.graph.num_nodes, UNLABELLED)
            given[self.sample] = self.graph.labels[self.sample]
            plain = on_new_labels(plain, given)
        seed, encoder = self.evaluation.first_run.settings.seed, self.evaluation.encoder
        return PredictionReport(plain, alpha, policy, seed, encoder)

    @cached_property
    def shift(self) -> Shift | None:
        """The test of the later nodes against the calibration nodes."""
        return self.report("none").shift

    @cached_property
    def _p_values(self) -> dict[str, np.ndarray]:
        """The judged nodes' p-values under each repair that needs no new label, for any α."""
        fixed = (name for name in REPAIRS if name != NEW)
        return {
            name: of_classes(self.report(name).prediction).p_values[self.judged] for name in fixed
        }

    @cached_property
    def _anew(self) -> ResplitScores:
        """Many samples of new labels. One alone would show its own luck, and not the repair."""
        seed, size = self.evaluation.first_run.settings.seed, len(self.sample)
        samples = draw_resplits(self.judged, seed, count=SAMPLES, calibration_size=size)
        return replace(self.evaluation.first_scored, labels=self.graph.labels, resplits=samples)

    @cached_property
    def _anew_curves(self) -> Curves:
        return curves(self._anew, ALPHAS)

    @cached_property
    def _periods(self) -> tuple[np.ndarray, pd.DataFrame]:
        """Each judged node's period, and each period's times. They hold about as many nodes."""
        times = _times(self.graph)[self.judged]
        count = min(max(len(times) // NODES_A_PERIOD, 1), MOST_PERIODS)
        ends = np.quantile(times, np.arange(1, count + 1) / count, method="lower")
        codes = np.searchsorted(np.unique(ends), times)
        spans = pd.Series(times).groupby(codes).agg(time="mean", first="min", last="max")
        return codes, spans

    def over_time(self, repair: str, alpha: float) -> pd.DataFrame:
        """Return a row for each period, with its times and the repair's coverage and size."""
        codes, spans = self._periods
        return spans.assign(**self._measured(repair, alpha, codes))

    def overall(self, alpha: float) -> pd.DataFrame:
        """Return a row for each repair, with its coverage and size on all the judged nodes.

        For new labels, each sample is measured on the nodes outside it. The figures are the means,
        and `low` to `high` holds nine samples in ten.
        """
        everyone = np.zeros(len(self.judged), int)
        rows = [pd.DataFrame(self._measured(name, alpha, everyone), [name]) for name in REPAIRS]
        table, on_grid = pd.concat(rows).astype(float), alpha in ALPHAS
        anew = self._anew_curves if on_grid else curves(self._anew, [alpha])
        column = ALPHAS.index(alpha) if on_grid else 0
        coverages, size = anew.coverage[:, column], anew.size[:, column].mean()
        figures = [coverages.mean(), *np.quantile(coverages, BAND), size]
        table.loc[NEW, ["coverage", "low", "high", "size"]] = figures
        return table

    def _chances(self, repair: str, alpha: float) -> np.ndarray:
        """(judged, classes) whether a class is in a set or, with new labels, how often it is."""
        if repair != NEW:
            return np.asarray(self._p_values[repair] > alpha, float)
        thresholds = np.sort(self._anew.thresholds([alpha])[:, 0, 0])
        return 1 - np.searchsorted(thresholds, self._anew.set_scores[self.judged]) / SAMPLES

    def _measured(self, repair: str, alpha: float, codes: np.ndarray) -> dict[str, np.ndarray]:
        sets, nodes = self._chances(repair, alpha), np.bincount(codes)
        covered = sets[np.arange(len(sets)), self.graph.labels[self.judged]]
        each = {"coverage": covered, "size": sets.sum(axis=1), "full": sets.min(axis=1)}
        means = {name: np.bincount(codes, values) / nodes for name, values in each.items()}
        low, high = wilson(means["coverage"], nodes)
        return means | {"nodes": nodes, "low": low, "high": high}
