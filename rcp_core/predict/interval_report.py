"""How good a fit for a number is, measured on its calibration nodes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.models.run import Run
from rcp_core.predict import fit_report
from rcp_core.predict.fit_report import FEWEST_NODES, FitReport, Quote
from rcp_core.predict.interval_prediction import IntervalPrediction
from rcp_core.tasks.regression import spell


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class IntervalReport(FitReport[IntervalPrediction]):
    """The report on a fit for a number. Its errors and widths are in the target's own units."""

    median: float  # of the values that did not calibrate

    @classmethod
    def of(cls, graph: Graph, run: Run, parts: np.ndarray, rule: Rule) -> "IntervalReport":
        """Gather what is needed from a fit's graph, its last run and each node's part."""
        nodes, small = fit_report.calibrating(graph, run, parts)
        held_out = IntervalPrediction(small, run.outputs[nodes], parts[nodes], rule, safe=True)
        others = graph.targets[parts < Part.CALIBRATION]
        median = float(np.median(others if len(others) else small.targets))
        return cls(held_out, *fit_report.findings(graph, run), median=median)

    @cached_property
    def _errors(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's absolute error: the model's, and that of always answering the median."""
        values = self.held_out.graph.targets
        return abs(self.held_out.estimates.prediction - values), abs(self.median - values)

    @cached_property
    def accuracy(self) -> Interval | None:
        """The mean absolute error of the predictions."""
        return _mean(self._errors[0])

    @cached_property
    def guessing(self) -> Interval | None:
        """The mean absolute error of always answering the median."""
        return _mean(self._errors[1])

    @property
    def _gains(self) -> np.ndarray:
        """Signs, because with a long tail a few nodes would decide a mean."""
        return np.sign(self._errors[1] - self._errors[0])

    @cached_property
    def fifths(self) -> list[dict[str, Any]]:
        """For each fifth of the nodes by width: its calibration nodes, coverage and mean error."""
        codes, names = self.held_out.groupings["width"]()
        return [
            {
                "group": names[code],
                "nodes": int(np.sum(own := codes == code)),
                "coverage": self.size and fit_report.share(self.covered[own]),
                "mean_absolute_error": _mean(self._errors[0][own]),
            }
            for code in np.unique(codes)
        ]

    def _more_facts(self) -> dict[str, Any]:
        return {"by_width": self.fifths}

    def _headline(self, accuracy: Interval, guessing: Interval) -> str:
        return (
            f"The model is off by {spell(accuracy.mean)} on average, where a blind guess is off by "
            f"{spell(guessing.mean)}"
        )

    def _on_accuracy(self, accuracy: Interval, guessing: Interval, quote: Quote) -> str:
        return (
            f"The prediction is off by {_amount(accuracy)} on average. Always answering the "
            f"median, {spell(self.median)}, would be off by {spell(guessing.mean)}."
        )

    def _on_size(self, size: Interval) -> str:
        return f"an interval is {_amount(size)} wide on average"

    def table(self) -> pd.DataFrame:
        """Return the fifths as a table of text."""
        return pd.DataFrame(
            {
                "Intervals": row["group"].capitalize() if self.fifths[1:] else "All",
                "Calibration nodes": f"{row['nodes']:,}",
                "Coverage": fit_report.percent(row["coverage"]),
                "Mean error": _amount(row["mean_absolute_error"]),
            }
            for row in self.fifths
        )

    def _on_table(self) -> str:
        return (
            "Coverage is the share of nodes whose interval holds the true value. A model that "
            "knows where it is unsure has larger errors in its wider intervals, and covers all "
            "rows alike."
        )


def _mean(errors: np.ndarray) -> Interval | None:
    if len(errors) < FEWEST_NODES:
        return None
    mean = over_runs(errors)
    return replace(mean, low=max(mean.low, 0))


def _amount(figure: Interval | None) -> str:
    if not figure:
        return fit_report.TOO_FEW
    return f"{spell(figure.mean)} ({spell(figure.low)} to {spell(figure.high)})"
