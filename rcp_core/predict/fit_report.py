"""How good a fit is, measured on its calibration nodes. Nothing is chosen by these figures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from rcp_core.base import notebook
from rcp_core.base.randomness import stream
from rcp_core.conformal.intervals import Interval, wilson
from rcp_core.conformal.risk import nodes_needed
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHA, fewest_calibration_nodes
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.models import auto_members
from rcp_core.models.methods import AUTO
from rcp_core.models.run import Run
from rcp_core.predict.decisions import Decider
from rcp_core.predict.policy import Policy
from rcp_core.predict.prediction import Prediction
from rcp_core.predict.scoring import seeded_scores

RESPLITS = 40
MOST_CELLS = 200_000  # calibration nodes × classes that are measured
FEWEST_NODES = 10  # for any figure
MAX_ERROR = 0.05
MOST_CLASSES_LISTED = 20
MUCH = 0.1  # of a held-out loss
TOO_FEW = "too few labels"
Quote = Callable[[str], str]


@dataclass(frozen=True, eq=False, repr=False)
class FitReport:
    """What `fit` found out about its own model. Print it, or call `facts` for the figures.

    Each re-split calibrates on half of the calibration nodes and tests the other half. An interval
    of a share is a 95% one, and that of a mean over re-splits holds 95% of them.
    """

    held_out: Prediction  # of the calibration nodes alone
    commonest: int  # the class that most of the other labels have
    helps: dict[str, Interval]  # by "graph" and "text": the share of a held-out loss that it saves
    notes: tuple[str, ...]
    alpha: float = ALPHA.default

    @classmethod
    def of(cls, graph: Graph, run: Run, parts: np.ndarray, rule: Rule) -> "FitReport":
        """Gather what is needed from a fit's graph, its last run and each node's part."""
        seed, weights, is_auto = run.settings.seed, run.model.weights, run.settings.method == AUTO
        nodes = stream(seed, "report").permutation(np.flatnonzero(parts == Part.CALIBRATION))
        nodes = nodes[: MOST_CELLS // graph.num_classes]
        if SCORES[rule.score].reads:
            scores = seeded_scores(run.weighted_probabilities, rule.score, seed, graph)[nodes]
        else:
            scores = seeded_scores(run.weighted_probabilities[nodes], rule.score, seed, None)
        labels, ids, alone = (
            graph.labels[nodes],
            graph.node_ids[nodes],
            graph.adjacency[nodes][:, :0],
        )
        small = Graph(graph.name, alone, alone, labels, graph.class_names, ids)
        held_out = Prediction(
            small, run.probabilities[nodes], scores, parts[nodes], rule, safe=True
        )
        others = graph.labels[parts < Part.CALIBRATION]
        commonest = np.bincount(others if len(others) else labels, minlength=1).argmax()
        notes = (
            filter(None, (auto_members.left_out(weights), *graph.suggestions)) if is_auto else ()
        )
        return cls(held_out, int(commonest), auto_members.helps(weights), tuple(notes))

    def at(self, alpha: float) -> "FitReport":
        """Return the report for sets with another miss rate."""
        return replace(self, alpha=ALPHA.check(alpha))

    @property
    def _labels(self) -> np.ndarray:
        return self.held_out.graph.labels

    def _resplits(self) -> Iterator[Prediction]:
        random, count = stream(0, "report re-splits"), len(self._labels)
        for _ in range(RESPLITS):
            calibrates = random.permutation(count) < count // 2
            yield replace(self.held_out, parts=np.where(calibrates, Part.CALIBRATION, Part.TEST))

    @cached_property
    def _measured(self) -> tuple[list[float], list[float], np.ndarray]:
        """Each re-split's size and share decided, and how often each node was covered if tested."""
        sizes, shares, covered = [], [], []
        for one in self._resplits():
            sets = one.sets(self.alpha)
            sizes.append(sets[one.is_test].sum(axis=1).mean())
            shares.append(Decider(one, Policy.confidence).decided(MAX_ERROR)[one.is_test].mean())
            covered.append(np.where(one.is_test, sets[np.arange(len(sets)), self._labels], np.nan))
        return sizes, shares, pd.DataFrame(covered).mean().to_numpy()

    @cached_property
    def accuracy(self) -> Interval | None:
        """How often the likeliest class is the true one."""
        return _share(self.held_out.top == self._labels)

    @cached_property
    def guessing(self) -> Interval | None:
        """The accuracy of always answering the commonest class."""
        return _share(self._labels == self.commonest)

    @property
    def beats_guessing(self) -> bool | None:
        """Whether the accuracy is above that of guessing by more than chance explains."""
        if not self.accuracy:
            return None
        gains = (self.held_out.top == self._labels).astype(int) - (self._labels == self.commonest)
        return bool(gains.mean() > 1.96 * gains.std() / len(gains) ** 0.5)

    @cached_property
    def size(self) -> Interval | None:
        """The mean number of classes in a set."""
        is_enough = len(self._labels) // 2 >= max(
            fewest_calibration_nodes(self.alpha), FEWEST_NODES
        )
        return _spread(self._measured[0]) if is_enough else None

    @cached_property
    def decided_share(self) -> Interval | None:
        """The share of the nodes that can be decided at an error rate of 5%."""
        is_enough = len(self._labels) // 2 >= nodes_needed(0, MAX_ERROR, 1 - Policy.confidence)
        return _spread(self._measured[1]) if is_enough else None

    @cached_property
    def classes(self) -> list[dict[str, Any]]:
        """For each class, the commonest first: its calibration nodes, coverage and precision."""
        labels, top, names = self._labels, self.held_out.top, self.held_out.graph.class_names
        counts = np.bincount(labels, minlength=len(names))
        return [
            {
                "class": names[label],
                "nodes": int(counts[label]),
                "coverage": self.size and _share(self._measured[2][labels == label]),
                "precision": _share(labels[top == label] == label),
            }
            for label in np.argsort(-counts, kind="stable")
        ]

    def facts(self) -> dict[str, Any]:
        """Return plain values for JSON. A figure is None where the labels are too few for it."""

        def plain(value: Any) -> Any:
            return vars(value) if isinstance(value, Interval) else value

        names = ("accuracy", "guessing", "beats_guessing", "size", "decided_share")
        return {
            **{name: plain(getattr(self, name)) for name in names},
            "classes": [{name: plain(one) for name, one in row.items()} for row in self.classes],
            **{f"{source}_help": plain(self.helps.get(source)) for source in ("graph", "text")},
            "summary": self.sentences(),
        }

    def sentences(self, quote: Quote = repr, notes: bool = True) -> list[str]:
        """Return the report in words, without the table of classes. `quote` sets off a name."""
        last = self.notes if notes else ()
        if not (self.accuracy and self.guessing):
            few = f"There are only {len(self._labels):,} calibration nodes, too few labels to say"
            return [f"{few} how good the model is.", *last]
        commonest = quote(self.held_out.graph.class_names[self.commonest])
        said = [
            f"The likeliest class is right for {_percent(self.accuracy)} of the nodes. Always "
            f"answering {commonest} would be right for {self.guessing.mean:.0%}."
        ]
        if not self.beats_guessing:
            said[0] += " As far as these labels show, the model is no better than guessing."
        said += [self._on_size(), self._on_decisions()]
        said += [_on_help(source, one) for source, one in self.helps.items()]
        return [*said, *last]

    def _on_size(self) -> str:
        asked = f"{100 * (1 - self.alpha):.6g}%"
        if not (size := self.size):
            return f"There are too few labels to measure the sets at {asked} coverage."
        return (
            f"For {asked} coverage, a set holds {size.mean:.2f} classes on average ({size.low:.2f} "
            f"to {size.high:.2f}), of {self.held_out.graph.num_classes:,}."
        )

    def _on_decisions(self) -> str:
        if not self.decided_share:
            return (
                f"There are too few labels to measure what could be decided at {MAX_ERROR:.0%} "
                "error."
            )
        return (
            f"At an error rate of {MAX_ERROR:.0%}, {_percent(self.decided_share)} of the nodes "
            "could be decided without a person."
        )

    def table(self) -> pd.DataFrame:
        """Return the commonest classes as a table of text."""
        return pd.DataFrame(
            {
                "Class": row["class"],
                "Calibration nodes": f"{row['nodes']:,}",
                "Coverage": _percent(row["coverage"]),
                "Precision": _percent(row["precision"]),
            }
            for row in self.classes[:MOST_CLASSES_LISTED]
        )

    def small_print(self) -> str:
        """Say how the figures were measured, and what the table's columns mean."""
        more = len(self.classes[MOST_CLASSES_LISTED:])
        return (
            f"The figures are measured on {len(self._labels):,} calibration nodes, with likely "
            "ranges in brackets. Half of those set the threshold for the other half, so a real "
            "prediction can often decide more. Coverage is the share of a class's nodes whose set "
            "holds it. Precision is how often the class is right when it is the likeliest."
        ) + (f" The {more:,} rarest classes are not listed." if more else "")

    def _repr_html_(self) -> str:
        points = Markup().join(map(Markup("<li>{}</li>").format, self.sentences()))
        table = Markup(self.table().to_html(index=False, border=0))  # pandas escapes each cell
        whole = Markup("<ul>{}</ul>{}<p><small>{}</small></p>").format(
            points, table, self.small_print()
        )
        return str(notebook.as_text(whole))

    def __repr__(self) -> str:
        return "\n".join(
            [*self.sentences(), self.table().to_string(index=False), self.small_print()]
        )


def _share(events: np.ndarray) -> Interval | None:
    if len(events) < FEWEST_NODES:
        return None
    share = float(np.nanmean(events))
    return Interval(share, *map(float, wilson(share, len(events))))


def _spread(values: list[float]) -> Interval:
    return Interval(float(np.mean(values)), *np.quantile(values, (0.025, 0.975)).tolist())


def _percent(share: Interval | None) -> str:
    return f"{share.mean:.0%} ({share.low:.0%} to {share.high:.0%})" if share else TOO_FEW


def _on_help(source: str, saved: Interval) -> str:
    if saved.low <= 0:
        return f"The {source} gave no clear help: a simple model does as well without it."
    amount = "a lot" if saved.mean >= MUCH else "a little"
    return (
        f"The {source} helped {amount}: with it, a simple model's loss on labels that it did not "
        f"train on is {_percent(saved)} lower."
    )
