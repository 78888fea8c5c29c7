"""How good a fit is, measured on its calibration nodes. Nothing is chosen by these figures."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from markupsafe import Markup

from rcp_core.base import notebook
from rcp_core.base.randomness import stream
from rcp_core.conformal.intervals import Interval, wilson
from rcp_core.conformal.threshold import ALPHA, fewest_calibration_nodes
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.models import auto_members
from rcp_core.models.methods import AUTO
from rcp_core.models.run import Run
from rcp_core.predict.conformalized import Conformalized

RESPLITS = 40
MOST_CELLS = 200_000  # calibration nodes × outputs that are measured
FEWEST_NODES = 10  # for any figure
MUCH = 0.1  # of a held-out loss
TOO_FEW = "too few labels"

Quote = Callable[[str], str]
P = TypeVar("P", bound=Conformalized)


def calibrating(graph: Graph, run: Run, parts: np.ndarray) -> tuple[np.ndarray, Graph]:
    """Return a sample of the calibration nodes, and a graph that holds their targets alone."""
    nodes = stream(run.settings.seed, "report").permutation(
        np.flatnonzero(parts == Part.CALIBRATION)
    )
    nodes = nodes[: MOST_CELLS // run.logits.shape[1]]
    alone, values = (
        graph.adjacency[nodes][:, :0],
        None if graph.values is None else graph.values[nodes],
    )
    labels, ids = graph.labels[nodes], graph.node_ids[nodes]
    return nodes, Graph(graph.name, alone, alone, labels, graph.class_names, ids, values=values)


def findings(graph: Graph, run: Run) -> tuple[dict[str, Interval], tuple[str, ...]]:
    """Return a report's `helps` and `notes`, which only the method auto has."""
    weights, is_auto = run.model.weights, run.settings.method == AUTO
    notes = (auto_members.left_out(weights), *graph.suggestions) if is_auto else ()
    return auto_members.helps(weights), tuple(filter(None, notes))


@dataclass(frozen=True, eq=False, repr=False)
class FitReport(ABC, Generic[P]):
    """What `fit` found out about its own model. Print it, or call `facts` for the figures.

    Each re-split calibrates on half of the calibration nodes and tests the other half. An interval
    of a share is a 95% one, and that of a mean over re-splits holds 95% of them.
    """

    held_out: P  # of the calibration nodes alone
    helps: dict[str, Interval]  # by "graph" and "text": the share of a held-out loss that it saves
    notes: tuple[str, ...]
    alpha: float = ALPHA.default

    def at(self, alpha: float) -> Self:
        """Return the report for another miss rate."""
        return replace(self, alpha=ALPHA.check(alpha))

    @property
    def _count(self) -> int:
        return self.held_out.graph.num_nodes

    @cached_property
    def _resplits(self) -> list[P]:
        random = stream(0, "report re-splits")
        halves = (random.permutation(self._count) < self._count // 2 for _ in range(RESPLITS))
        parts = (np.where(calibrates, Part.CALIBRATION, Part.TEST) for calibrates in halves)
        return [replace(self.held_out, parts=one) for one in parts]

    @cached_property
    def covered(self) -> np.ndarray:
        """Internal: how often each node was covered, among the re-splits that tested it."""
        nodes, targets = np.arange(self._count), self.held_out.graph.targets
        each = (
            np.where(one.is_test, one.covers(self.alpha, nodes, targets), np.nan)
            for one in self._resplits
        )
        return pd.DataFrame(each).mean().to_numpy()

    @cached_property
    @abstractmethod
    def accuracy(self) -> Interval | None:
        """How good the model's single best guess is."""

    @cached_property
    @abstractmethod
    def guessing(self) -> Interval | None:
        """The same for one answer that is given to every node."""

    @property
    @abstractmethod
    def _gains(self) -> np.ndarray:
        """For each node, 1 where the model does better than that one answer, and −1 where worse."""

    @property
    def beats_guessing(self) -> bool | None:
        """Whether the model is better than guessing by more than chance explains."""
        if not self.accuracy:
            return None
        return bool(self._gains.mean() > 1.96 * self._gains.std() / self._count**0.5)

    @cached_property
    def size(self) -> Interval | None:
        """The mean number of classes in a set, or the mean width of an interval."""
        if self._count // 2 < max(fewest_calibration_nodes(self.alpha), FEWEST_NODES):
            return None
        return spread([one.sizes(self.alpha, one.is_test).mean() for one in self._resplits])

    def facts(self) -> dict[str, Any]:
        """Return plain values for JSON. A figure is None where the labels are too few for it."""

        def plain(value: Any) -> Any:
            if isinstance(value, list):
                return [{name: plain(one) for name, one in row.items()} for row in value]
            return vars(value) if isinstance(value, Interval) else value

        figures = {
            name: getattr(self, name) for name in ("accuracy", "guessing", "beats_guessing", "size")
        }
        figures = self.held_out.task.public(figures) | self._more_facts()
        figures |= {f"{source}_help": self.helps.get(source) for source in ("graph", "text")}
        return {name: plain(one) for name, one in figures.items()} | {"summary": self.sentences()}

    def headline(self) -> str:
        """Return the verdict in one line."""
        if not (self.accuracy and self.guessing):
            return "There are too few labels to judge the model"
        if not self.beats_guessing:
            return "The model is no better than guessing"
        return self._headline(self.accuracy, self.guessing)

    def sentences(self, quote: Quote = repr, notes: bool = True) -> list[str]:
        """Return the report in words, without its table. `quote` sets off a name."""
        last = self.notes if notes else ()
        if not (self.accuracy and self.guessing):
            few = f"There are only {self._count:,} calibration nodes, too few labels to say"
            return [f"{few} how good the model is.", *last]
        first = self._on_accuracy(self.accuracy, self.guessing, quote)
        if not self.beats_guessing:
            first += " As far as these labels show, the model is no better than guessing."
        asked, region = f"{100 * (1 - self.alpha):.6g}%", self.held_out.task.words.region
        on_size = f"There are too few labels to measure the {region}s at {asked} coverage."
        if self.size:
            on_size = f"For {asked} coverage, {self._on_size(self.size)}."
        helps = (_on_help(source, one) for source, one in self.helps.items())
        return [first, on_size, *self._more_sentences(), *helps, *last]

    def small_print(self) -> str:
        """Say how the figures were measured, and what the table's columns mean."""
        return (
            f"The figures are measured on {self._count:,} calibration nodes, with likely ranges in "
            f"brackets. Half of those set the threshold for the other half. {self._on_table()}"
        )

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """Return the figures of each kind of node, as a table of text."""

    @abstractmethod
    def _more_facts(self) -> dict[str, Any]: ...

    @abstractmethod
    def _headline(self, accuracy: Interval, guessing: Interval) -> str: ...

    @abstractmethod
    def _on_accuracy(self, accuracy: Interval, guessing: Interval, quote: Quote) -> str: ...

    @abstractmethod
    def _on_size(self, size: Interval) -> str: ...

    def _more_sentences(self) -> list[str]:
        return []

    @abstractmethod
    def _on_table(self) -> str: ...

    def _repr_html_(self) -> str:
        points = Markup().join(map(Markup("<li>{}</li>").format, self.sentences()))
        table = Markup(self.table().to_html(index=False, border=0))  # pandas escapes each cell
        whole = Markup("<ul>{}</ul>{}<p><small>{}</small></p>")
        return str(notebook.as_text(whole.format(points, table, self.small_print())))

    def __repr__(self) -> str:
        table = self.table().to_string(index=False)
        return "\n".join([*self.sentences(), table, self.small_print()])


def share(events: np.ndarray) -> Interval | None:
    """Return the share of these events with its 95% interval, or None if they are too few."""
    if len(events) < FEWEST_NODES:
        return None
    mean = float(np.nanmean(events))
    return Interval(mean, *map(float, wilson(mean, len(events))))


def spread(values: list[float]) -> Interval:
    """Return the mean of a figure over the re-splits, and the range that holds 95% of them."""
    return Interval(float(np.mean(values)), *np.quantile(values, (0.025, 0.975)).tolist())


def percent(figure: Interval | None) -> str:
    """Write a share with its range."""
    return f"{figure.mean:.0%} ({figure.low:.0%} to {figure.high:.0%})" if figure else TOO_FEW


def _on_help(source: str, saved: Interval) -> str:
    if saved.low <= 0:
        return f"The {source} gave no clear help: a simple model does as well without it."
    amount = "a lot" if saved.mean >= MUCH else "a little"
    return (
        f"The {source} helped {amount}: with it, a simple model's loss on labels that it did not "
        f"train on is {percent(saved)} lower."
    )
