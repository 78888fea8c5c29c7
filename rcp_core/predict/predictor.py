"""A model with its calibration nodes: fit once, and predict for nodes that come later."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base import notebook
from rcp_core.base.errors import RcpError
from rcp_core.base.options import off_default
from rcp_core.base.progress import Progress, portion, silent
from rcp_core.base.randomness import draws_by_id
from rcp_core.base.writing import write_whole
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.columns import listing
from rcp_core.data.encoding import ColumnEncoder
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.data.splitter import SPLIT_BY_TIME
from rcp_core.io.reading import as_graph
from rcp_core.io.reading.files import File, open_file
from rcp_core.io.reading.limits import COMMAND_LINE, Limits
from rcp_core.models import goals
from rcp_core.models.methods import METHODS
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.file_format import PredictorState, read_state, to_bytes
from rcp_core.predict.fit_report import FitReport
from rcp_core.predict.interval_prediction import IntervalPrediction
from rcp_core.predict.policy import PLAIN, Policy
from rcp_core.predict.prediction import Prediction
from rcp_core.predict.preparing import Prepared, prepare
from rcp_core.predict.promises import on_sets
from rcp_core.predict.report import PredictionReport, on_new_labels
from rcp_core.predict.scoring import check_score
from rcp_core.predict.set_table import for_python
from rcp_core.predict.shift.baseline import are_other_nodes
from rcp_core.tasks import REGRESSION
from rcp_core.tasks.classification import class_scores


@dataclass(frozen=True, eq=False)
class PredictorOutput:
    """What `rcp predict` prints and writes."""

    table: pd.DataFrame
    facts: dict[str, Any]  # plain values, among them `caveat` and `warnings`
    report: PredictionReport


@dataclass(frozen=True, eq=False, repr=False)
class Predictor(PredictorState):
    """What `fit` and `load_predictor` return. It needs neither the cache nor the training files.

    Example:
        >>> from rcp_core import fit, load_graph
        >>> fit(load_graph("synthetic", size=200)).class_names[0]
        'Class A'
    """

    report: FitReport[Any] | None = None  # how good the fit is. It is not saved.

    def __repr__(self) -> str:
        made = repr(self.rule.score) if self.class_names else "intervals"
        return f"Predictor({self.model.settings.method!r}, {made})"

    def _repr_html_(self) -> str:
        parts = self.model.nodes.parts
        facts = {
            "Method": METHODS[self.model.settings.method].title,
            **({"Score": SCORES[self.rule.score].title} if self.class_names else {}),
            "To predict": listing(self.class_names, 20) or "a number",
            "Labels": f"{np.sum(parts < Part.CALIBRATION):,} trained it, and "
            f"{np.sum(parts == Part.CALIBRATION):,} calibrate it",
        }
        return str(notebook.summary("A predictor", facts)) + (
            self.report._repr_html_() if self.report else ""
        )

    def predict(
        self,
        graph: Any,
        alpha: float = ALPHA.default,
        *,
        max_error: float | None = None,
        find: str | None = None,
        recall: float | None = None,
        confidence: float = Policy.confidence,
        pac: bool = False,
        group_by: str | None = None,
        reweight: str | None = None,
        calibrate_on: str = Policy.calibrate_on,
        despite_shift: bool = False,
        device: str = "auto",
    ) -> pd.DataFrame:
        """Make every node's set, or its interval, on the graph as it is now.

        New nodes and edges change the old nodes' scores too, so the calibration nodes are found by
        their ids and scored again. The graph's own labels reach no model. Every set keeps its top
        class, and each class with 20 or more calibration nodes is covered at least 1 − 2α.

        Args:
            graph: The whole current graph, with the calibration nodes in it, in any order. It may
                be PyG's `Data` or a networkx graph.
            alpha: The share of nodes whose set may miss the true class.
            max_error: Decide as many nodes as can be with an error rate of at most this. With
                `find`, it is the share of the list that may be false, on average.
            find: List the unlabelled nodes that seem to have this class, in place of decisions.
                Give `recall` or `max_error` with it.
            recall: The share of that class which the list should hold, on average.
            confidence: The chance that this bound holds, or that PAC sets do.
            pac: Make sets that cover 1 − α with that confidence on this one calibration set.
            group_by: Keep the promise and the bound within each "class", "cluster" of classes,
                "degree", "community", "agreement" with the neighbours, or value of a column. For
                a number, fifths by "prediction" or "width" take the place of those on classes.
            reweight: "covariates", "labels" or "neighbourhood": approximate repairs of a shift.
            calibrate_on: "fit", or "new" for only those labels of `graph` that the fit never saw.
            despite_shift: Decide although the test for shift raised its alarm, with no guarantee.
            device: Where the model runs: "auto", "cpu" or "cuda".

        Returns:
            A row for each node: `node`, `part`, `label`, `prediction`, `size`, `set` (a list), and
            each class's `probability:` and `p_value:`.

            Where asked for, `decision` (blank for "review"),
            `group`, `shortlist` (the classes to review) and `found` follow. Its `attrs` hold
            `calibration_nodes`, `shift_p_value`, `shift_alarm`, `caveat` (what the guarantee
            assumes) and `warnings`, which are also raised as warnings. For a number, the columns
            are `node`, `part`, `value`, `prediction`, `low` and `high`.

        Example:
            >>> from rcp_core import fit, load_graph
            >>> graph = load_graph("synthetic", size=200)
            >>> fit(graph).predict(graph, alpha=0.2).columns[:7].tolist()
            ['node', 'part', 'label', 'prediction', 'size', 'set', 'probability:Class A']
        """
        policy = Policy(
            max_error=max_error,
            find=Policy.find if find is None else str(find),
            recall=recall,
            confidence=confidence,
            pac=pac,
            group_by=group_by or Policy.group_by,
            reweight=reweight or Policy.reweight,
            calibrate_on=calibrate_on,
            despite_shift=despite_shift,
        )
        graph = as_graph(graph, self)
        with notebook.shown(silent) as progress:
            answer = self.answer(graph, alpha, policy, progress, device)
        for warning in answer.facts["warnings"]:
            warnings.warn(warning, stacklevel=2)
        table = for_python(answer.table, graph)
        table.attrs.update(answer.facts)
        return table

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file of plain arrays and JSON, whole or not at all.

        Args:
            path: Where to write. The file holds the ids and labels of the nodes that were fitted.

        Example:
            >>> from rcp_core import fit, load_graph, load_predictor
            >>> fit(load_graph("synthetic", size=200), score="thr").save("blocks.rcp")
            >>> load_predictor("blocks.rcp")
            Predictor('auto', 'thr')
        """
        write_whole(Path(path), to_bytes(self))

    def answer(
        self,
        graph: Graph,
        alpha: float,
        policy: Policy = PLAIN,
        progress: Progress = silent,
        device: str = "auto",
    ) -> PredictorOutput:
        """Internal: run the model, and return the table with its facts and warnings."""
        progress("encoding the features", 0)
        alpha, prepared = ALPHA.check(alpha), self.prepare(graph)
        outputs = self.model.predict(prepared.ordered, portion(progress, 0.1, 0.5), device)
        progress(f"making the {self.model.task.words.region}s", 0.5)
        return self.answer_from(prepared, outputs, alpha, policy)

    def answer_from(
        self, prepared: Prepared, outputs: np.ndarray, alpha: float, policy: Policy = PLAIN
    ) -> PredictorOutput:
        """Internal: do as `answer` does, given the model's output for `prepared.ordered`."""
        self.model.task.check(off_default(policy))
        graph, plain = prepared.given, self._prediction(prepared, outputs)
        new_nodes, fitted = np.count_nonzero(plain.parts == Part.NEW), self.model.nodes
        stored, baseline = self.node_ids[fitted.parts == Part.CALIBRATION], self.baseline
        on_columns = baseline.column_warnings(plain.graph, self.encoder) if baseline else []
        if are_other_nodes(plain, fitted, baseline):
            raise RcpError(
                f"The calibration nodes in {graph.name} no longer look like themselves: the model "
                "says quite other things of them than at the fit. They seem to be other nodes "
                "under the same ids, as when the rows have no id column or were numbered again. "
                "Give the nodes of the fit with the ids that they had, or fit again. "
                f"{' '.join(on_columns)}".strip()
            )
        if policy.calibrate_on == "new":
            plain = on_new_labels(plain, prepared.current_labels)
        elif self.rule.calibrated and not len(plain.calibration_nodes):
            raise RcpError(
                f"{graph.name} has none of the predictor's {len(stored):,} calibration nodes, such "
                f"as {listing(stored[:3].tolist())}. Give the whole graph, with the same ids."
            )
        report = PredictionReport(
            plain,
            alpha,
            policy,
            self.model.settings.seed,
            self.encoder,
            current_labels=prepared.checked_labels,
            is_later=self.split_caveat == SPLIT_BY_TIME and policy.calibrate_on != "new",
        )
        facts = {
            "nodes": graph.num_nodes,
            "new_nodes": int(new_nodes),
            "method": self.model.settings.method,
            **report.facts(),
            "caveat": on_sets(report, len(stored), self.split_caveat),
            "warnings": on_columns + prepared.warnings + report.warnings,
        }
        return PredictorOutput(report.table(prepared.shown_labels), facts, report)

    def prepare(self, graph: Graph) -> Prepared:
        """Internal: check the graph, and read its nodes, classes and features as the fit did."""
        check_score(graph, self.rule.score)
        return prepare(graph, self)

    def _prediction(self, prepared: Prepared, outputs: np.ndarray) -> Conformalized:
        model, ordered, back = self.model, prepared.ordered, prepared.back
        shared = prepared.labelled, outputs[back], prepared.parts, self.rule
        if model.task is REGRESSION:
            return IntervalPrediction(*shared, safe=True, calibrating_share=self._calibrating_share)
        draws = draws_by_id(ordered.node_ids, model.settings.seed, "score draws")
        weighted = goals.weighted_probabilities(outputs, model.settings, model.weights)
        scores = class_scores(weighted, self.rule.score, draws, ordered)[back]
        return Prediction(*shared, scores, safe=True, calibrating_share=self._calibrating_share)

    @property
    def _calibrating_share(self) -> float:
        """The share of further labels that would become calibration nodes.

        Rows that trained a user's own model were never split, so they do not count.
        """
        counts = np.bincount(self.model.nodes.parts, minlength=Part.TEST)[: Part.TEST]
        assigned = counts.sum() - (0 if self.encoder else counts[Part.TRAIN])
        return float(counts[Part.CALIBRATION] / assigned) if self.model.weights else 1


def load_predictor(path: str | os.PathLike[str]) -> Predictor:
    """Open a file that `Predictor.save` or `rcp fit` wrote. Nothing in it is ever run.

    Args:
        path: The file.

    Returns:
        The predictor.

    Example:
        >>> from rcp_core import fit, load_graph
        >>> graph = load_graph("synthetic", size=200)
        >>> fit(graph).save("blocks.rcp")
        >>> len(load_predictor("blocks.rcp").predict(graph))
        200
    """
    return from_file(open_file(path, COMMAND_LINE))


def from_file(file: File) -> Predictor:
    """Read a predictor from a file that is already in memory, such as an upload."""
    return Predictor(**vars(read_state(file)))


def check_size(predictor: Predictor, graph: Graph, limits: Limits) -> None:
    """Refuse a graph whose nodes, with this predictor's classes or columns, pass the limits."""
    both = f"{graph.name} with this predictor"
    limits.check_classes(graph.num_nodes, len(predictor.class_names), both)
    if isinstance(predictor.encoder, ColumnEncoder):
        limits.check("cells", graph.num_nodes * len(predictor.encoder.columns), both)
