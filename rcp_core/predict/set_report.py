"""How good a fit for classes is, measured on its calibration nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import Interval
from rcp_core.conformal.risk import nodes_needed
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.models.run import Run
from rcp_core.predict import fit_report
from rcp_core.predict.decisions import Decider
from rcp_core.predict.fit_report import FitReport, Quote, percent, share
from rcp_core.predict.policy import Policy
from rcp_core.predict.prediction import Prediction
from rcp_core.predict.scoring import seeded_scores

MAX_ERROR = 0.05
MOST_CLASSES_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SetReport(FitReport[Prediction]):
    """The report on a fit for classes."""

    commonest: int  # the class that most of the other labels have

    @classmethod
    def of(cls, graph: Graph, run: Run, parts: np.ndarray, rule: Rule) -> "SetReport":
        """Gather what is needed from a fit's graph, its last run and each node's part."""
        (nodes, small), seed = fit_report.calibrating(graph, run, parts), run.settings.seed
        if SCORES[rule.score].reads:
            scores = seeded_scores(run.weighted_probabilities, rule.score, seed, graph)[nodes]
        else:
            scores = seeded_scores(run.weighted_probabilities[nodes], rule.score, seed, None)
        held_out = Prediction(small, run.outputs[nodes], parts[nodes], rule, scores, safe=True)
        others = graph.labels[parts < Part.CALIBRATION]
        commonest = np.bincount(others if len(others) else small.labels, minlength=1).argmax()
        return cls(held_out, *fit_report.findings(graph, run), commonest=int(commonest))

    @property
    def _labels(self) -> np.ndarray:
        return self.held_out.graph.labels

    @cached_property
    def accuracy(self) -> Interval | None:
        """How often the likeliest class is the true one."""
        return share(self.held_out.top == self._labels)

    @cached_property
    def guessing(self) -> Interval | None:
        """The accuracy of always answering the commonest class."""
        return share(self._labels == self.commonest)

    @property
    def _gains(self) -> np.ndarray:
        return (self.held_out.top == self._labels).astype(int) - (self._labels == self.commonest)

    @cached_property
    def decided_share(self) -> Interval | None:
        """The share of the nodes that can be decided at an error rate of 5%."""
        if self._count // 2 < nodes_needed(0, MAX_ERROR, 1 - Policy.confidence):
            return None
        each = (
            Decider(one, Policy.confidence).decided(MAX_ERROR)[one.is_test]
            for one in self._resplits
        )
        return fit_report.spread([decided.mean() for decided in each])

    @cached_property
    def classes(self) -> list[dict[str, Any]]:
        """For each class, the commonest first: its calibration nodes, coverage and precision."""
        labels, top, names = self._labels, self.held_out.top, self.held_out.graph.class_names
        counts = np.bincount(labels, minlength=len(names))
        return [
            {
                "class": names[label],
                "nodes": int(counts[label]),
                "coverage": self.size and share(self.covered[labels == label]),
                "precision": share(labels[top == label] == label),
            }
            for label in np.argsort(-counts, kind="stable")
        ]

    def _more_facts(self) -> dict[str, Any]:
        return {"decided_share": self.decided_share, "classes": self.classes}

    def _headline(self, accuracy: Interval, guessing: Interval) -> str:
        return (
            f"The model is right for {accuracy.mean:.0%} of the nodes, where a blind guess gets "
            f"{guessing.mean:.0%}"
        )

    def _on_accuracy(self, accuracy: Interval, guessing: Interval, quote: Quote) -> str:
        commonest = quote(self.held_out.graph.class_names[self.commonest])
        return (
            f"The likeliest class is right for {percent(accuracy)} of the nodes. Always answering "
            f"{commonest} would be right for {guessing.mean:.0%}."
        )

    def _on_size(self, size: Interval) -> str:
        return (
            f"a set holds {size.mean:.2f} classes on average ({size.low:.2f} to {size.high:.2f}), "
            f"of {self.held_out.graph.num_classes:,}"
        )

    def _more_sentences(self) -> list[str]:
        error = f"{MAX_ERROR:.0%}"
        if not self.decided_share:
            return [f"There are too few labels to measure what could be decided at {error} error."]
        return [
            f"At an error rate of {error}, {percent(self.decided_share)} of the nodes could be "
            "decided without a person."
        ]

    def table(self) -> pd.DataFrame:
        """Return the commonest classes as a table of text."""
        return pd.DataFrame(
            {
                "Class": row["class"],
                "Calibration nodes": f"{row['nodes']:,}",
                "Coverage": percent(row["coverage"]),
                "Precision": percent(row["precision"]),
            }
            for row in self.classes[:MOST_CLASSES_LISTED]
        )

    def _on_table(self) -> str:
        more = len(self.classes[MOST_CLASSES_LISTED:])
        return (
            "A real prediction has them all, so it can often decide more. Coverage is the share of "
            "a class's nodes whose set holds it. Precision is how often the class is right when it "
            "is the likeliest."
        ) + (f" The {more:,} rarest classes are not listed." if more else "")
