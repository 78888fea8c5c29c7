"""A model with its calibration nodes: fit once, and predict for nodes that come later."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core import goals
from rcp_core.answers import Findings, on_new_labels
from rcp_core.columns import listing
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.errors import RcpError
from rcp_core.graphs.encoding import AdjacencyEncoder, Encoder
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import UNLABELLED, Part
from rcp_core.model import Model
from rcp_core.policy import PLAIN, Policy
from rcp_core.prediction import Prediction
from rcp_core.preparing import Prepared, prepare
from rcp_core.progress import Progress, portion, silent
from rcp_core.randomness import draws_by_id
from rcp_core.remedies import promise_of
from rcp_core.scoring import check_score, scores_of


@dataclass(frozen=True, eq=False)
class Answer:
    """What `rcp predict` prints and writes."""

    table: pd.DataFrame
    facts: dict[str, Any]  # plain values, among them `caveat` and `warnings`
    findings: Findings


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """What `fit` and `load_predictor` return. It needs neither the cache nor the training files.

    Example:
        >>> from rcp_core import fit, load_graph
        >>> fit(load_graph("synthetic", size=200)).class_names[0]
        'Class A'
    """

    class_names: tuple[str, ...]
    model: Model  # internal, as are the rest
    encoder: Encoder | None  # None for a model that reads no features
    rule: Rule
    read_with: Mapping[str, Any]
    split_caveat: str | None = None

    def __repr__(self) -> str:
        return f"Predictor({self.model.settings.method!r}, {self.rule.score!r})"

    def predict(
        self,
        graph: Graph,
        alpha: float = ALPHA.default,
        *,
        max_error: float | None = None,
        confidence: float = Policy.confidence,
        pac: bool = False,
        group_by: str | None = None,
        reweight: str | None = None,
        calibrate_on: str = Policy.calibrate_on,
    ) -> pd.DataFrame:
        """Make every node's set on the graph as it is now.

        New nodes and edges change the old nodes' scores too, so the calibration nodes are found by
        their ids and scored again. The graph's own labels reach no model.

        Args:
            graph: The whole current graph, with the calibration nodes in it, in any order.
            alpha: The share of nodes whose set may miss the true class.
            max_error: Decide as many nodes as can be with at most this share of errors among them.
            confidence: The chance that this bound holds, or that PAC sets do.
            pac: Make sets that cover 1 − α with that confidence on this one calibration set.
            group_by: Keep the promise and the bound within each "class", "cluster" of classes,
                "degree", "community", "agreement" with the neighbours, or value of a column.
            reweight: "covariates", "labels" or "neighbourhood": approximate repairs of a shift.
            calibrate_on: "fit", or "new" for only those labels of `graph` that the fit never saw.

        Returns:
            A row for each node: `node`, `part`, `label`, `prediction`, `size`, `set`, and each
            class's `probability:` and `p_value:`. Where asked for, `decision` (blank for "review")
            and `group` follow. Its `attrs` hold `calibration_nodes`, `shift_p_value`, `caveat`
            (what the guarantee assumes) and `warnings`, which are also raised as warnings.

        Example:
            >>> from rcp_core import fit, load_graph
            >>> graph = load_graph("synthetic", size=200)
            >>> fit(graph).predict(graph, alpha=0.2).columns[:7].tolist()
            ['node', 'part', 'label', 'prediction', 'size', 'set', 'probability:Class A']
        """
        policy = Policy(
            max_error=max_error,
            confidence=confidence,
            pac=pac,
            group_by=group_by or Policy.group_by,
            reweight=reweight or Policy.reweight,
            calibrate_on=calibrate_on,
        )
        answer = self.answer(graph, alpha, policy)
        for warning in answer.facts["warnings"]:
            warnings.warn(warning, stacklevel=2)
        answer.table.attrs.update(answer.facts)
        return answer.table

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file of plain arrays and JSON, whole or not at all.

        Args:
            path: Where to write. The file holds the ids and labels of the nodes that were fitted.

        Example:
            >>> from rcp_core import fit, load_graph, load_predictor
            >>> fit(load_graph("synthetic", size=200), score="thr").save("blocks.rcp")
            >>> load_predictor("blocks.rcp")
            Predictor('rcp-gnn', 'thr')
        """
        from rcp_core.export.writing import write_whole
        from rcp_core.predictor_file import to_bytes  # it imports this module

        write_whole(Path(path), to_bytes(self))

    def answer(
        self, graph: Graph, alpha: float, policy: Policy = PLAIN, progress: Progress = silent
    ) -> Answer:
        progress("encoding the features", 0)
        alpha, prepared = ALPHA.check(alpha), self.prepare(graph)
        probabilities = self.model.predict(prepared.ordered, portion(progress, 0.1, 0.5))
        progress("making the sets", 0.5)
        return self.answer_from(prepared, probabilities, alpha, policy)

    def answer_from(
        self, prepared: Prepared, probabilities: np.ndarray, alpha: float, policy: Policy = PLAIN
    ) -> Answer:
        """`probabilities` are the model's for `prepared.ordered`."""
        graph, plain = prepared.given, self._prediction(prepared, probabilities)
        is_new, fitted = plain.parts == Part.NEW, self.model.nodes
        stored = fitted.ids[fitted.parts == Part.CALIBRATION]
        if policy.calibrate_on == "new":
            plain = on_new_labels(plain, prepared.labels_now)
        elif self.rule.calibrated and not len(plain.calibration_nodes):
            raise RcpError(
                f"{graph.name} has none of the predictor's {len(stored):,} calibration nodes, such "
                f"as {listing(stored[:3].tolist())}. Give the whole graph, with the same ids."
            )
        # Without features, only the nodes of the fit have weights of their own.
        by_model = not (isinstance(self.encoder, AdjacencyEncoder) and is_new.any())
        findings = Findings(plain, alpha, policy, self.model.settings.seed, by_model)
        table, found = findings.table(), len(plain.calibration_nodes)
        names = np.array([*graph.class_names, ""], dtype=object)
        table["label"] = np.where(graph.labels == UNLABELLED, table["label"], names[graph.labels])
        facts = {
            "nodes": graph.num_nodes,
            "new_nodes": int(is_new.sum()),
            "method": self.model.settings.method,
            **findings.facts(),
            "caveat": self._assumption(policy, found, len(stored)),
            "warnings": prepared.warnings + findings.warnings,
        }
        return Answer(table, facts, findings)

    def _assumption(self, policy: Policy, found: int, stored: int) -> str:
        if not self.rule.calibrated:
            return "No guarantee: these sets are not calibrated."
        opening = f"Found {found:,} of the {stored:,} calibration nodes."
        if policy.calibrate_on == "new":
            said = (
                f"Calibrated on {found:,} labels that the fit never saw. The guarantee is exact if "
                "they are a random sample of the nodes to predict."
            )
        elif self.split_caveat:
            said = f"{opening} {self.split_caveat}"
        else:
            said = (
                f"{opening} The guarantee assumes that they and the nodes to predict are random "
                "samples of the same nodes"
                + ", and that chance alone decided which are gone"
                * (found < stored)
                + ". For new nodes it is then approximate: training saw the calibration nodes' "
                "features and edges, and not theirs."
            )
        return f"{said} {promise_of(policy)}".strip()

    def prepare(self, graph: Graph) -> Prepared:
        check_score(graph, self.rule.score)
        return prepare(graph, self.model, self.encoder, self.class_names)

    def _prediction(self, prepared: Prepared, probabilities: np.ndarray) -> Prediction:
        ordered, back = prepared.ordered, prepared.back
        draws = draws_by_id(ordered.node_ids, self.model.settings.seed, "score draws")
        weighed = goals.scored(probabilities, self.model.settings, self.model.weights)
        scores = scores_of(weighed, self.rule.score, draws, ordered)
        return Prediction(
            prepared.labelled, probabilities[back], scores[back], prepared.parts, self.rule
        )
