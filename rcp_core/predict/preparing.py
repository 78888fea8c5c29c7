"""A later graph, read the way that the fit read its own: the same nodes, classes and features."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.columns import BLANK, Column, listing
from rcp_core.data.encoding import ColumnEncoder
from rcp_core.data.graph import Graph
from rcp_core.data.labels import as_texts, sort_marks
from rcp_core.data.sealing import seal
from rcp_core.data.spelling import by_value, positions
from rcp_core.data.split import UNLABELLED, Part, is_known
from rcp_core.models.methods import METHODS
from rcp_core.predict.file_format import PredictorState
from rcp_core.tasks import task_of


@dataclass(frozen=True, eq=False)
class Prepared:
    """A graph as a predictor reads it. Only running the model on `ordered` needs torch."""

    given: Graph
    labelled: Graph  # with the classes and labels of the fit, whatever its own say
    current_labels: np.ndarray  # its own targets as the fit's; another class is no label
    parts: np.ndarray
    warnings: list[str]
    ordered: Graph  # in the order of the ids, so that no sum is rounded by the order of the rows
    back: np.ndarray | slice  # each node's row in `ordered`

    @property
    def checked_labels(self) -> np.ndarray:
        """The `current_labels`, where a class that the fit never saw comes after all of its own."""
        is_other = (self.given.labels != UNLABELLED) & ~is_known(self.current_labels)
        return np.where(is_other, self.labelled.num_classes, self.current_labels)

    @property
    def shown_labels(self) -> np.ndarray:
        """Each node's truth as a table shows it: the graph's own, or else that of the fit."""
        now, then = (
            np.array([*one.class_names, ""], object)[one.labels] if one.class_names else one.targets
            for one in (self.given, self.labelled)
        )
        return np.where(self.given.labels != UNLABELLED, now, then)


def prepare(graph: Graph, predictor: PredictorState) -> Prepared:
    """Find the fitted nodes in `graph`, and make its features as the fit made them.

    Every graph in the result spells its ids and classes as the fit did.
    """
    model, encoder, class_names = predictor.model, predictor.encoder, predictor.class_names
    nodes, unknown = model.nodes, as_texts(predictor.read_with.get("unknown"))
    if task_of(graph) is not model.task:
        raise RcpError(
            f"The predictor gives each node a {model.task.words.target}, and {graph.name} was read "
            f"with a {task_of(graph).words.target} for each. Read it with like=predictor."
        )
    graph = _with_fitted_ids(graph, predictor.node_ids)
    if class_names:
        graph = _with_fitted_classes(graph, class_names, unknown)
    if isinstance(encoder, ColumnEncoder):
        columns = {one.name: one for one in encoder.columns_in(graph).values()}
        graph = replace(graph, raw={**(graph.raw or {}), **columns})
    current = model.adopt(graph, class_names)
    rows = nodes.rows_in(graph)
    parts, labels = np.full(graph.num_nodes, Part.NEW, np.uint8), current.targets.copy()
    parts[rows[rows >= 0]] = nodes.parts[rows >= 0]
    labels[rows[rows >= 0]] = nodes.labels[rows >= 0]
    position = pd.Index(class_names).get_indexer(graph.class_names)
    now = np.append(position, UNLABELLED)[graph.labels] if class_names else graph.targets
    said = _label_warnings(graph, now, labels)
    if encoder:
        features, on_features = encoder.encode(graph)
        current, said = replace(current, features=seal(features)), on_features + said
    current = replace(current, **_text_and_links(graph, predictor))
    # Short ids first, so that numbered nodes are in order as they come, and need no copy.
    order = np.lexsort((graph.node_ids, np.strings.str_len(graph.node_ids)))
    in_order = (np.diff(order) == 1).all()
    ordered = (current, slice(None)) if in_order else (current.reordered(order), order.argsort())
    return Prepared(graph, current.with_targets(labels), now, parts, said, *ordered)


def _text_and_links(graph: Graph, predictor: PredictorState) -> dict[str, Any]:
    """Return the graph's `text` and `links` as the fit had them, or refuse one that lacks them."""
    if not METHODS[predictor.model.settings.method].reads_all:
        return {"text": None, "links": None}
    asked = {"directed": "direction (--directed)", "weight_column": "weights (--weight-column)"}
    for role, what in asked.items():
        if bool(graph.read_with.get(role)) != (had := bool(predictor.read_with.get(role))):
            raise RcpError(
                f"The predictor was fitted {'with' if had else 'without'} the edges' {what}, and "
                f"{graph.name} was read the other way. Give the edges as at the fit."
            )
    return {"text": predictor.text_encoder and seal(predictor.text_encoder.encode(graph)[0])}


def _with_fitted_ids(graph: Graph, fitted: np.ndarray) -> Graph:
    """Spell ids as the fit did. `7.0` is taken for `7`, but the user is asked about `007`."""
    ids, rows = graph.node_ids, pd.Index(graph.node_ids).get_indexer(fitted)
    gone, new = fitted[rows < 0], np.delete(np.arange(len(ids)), rows[rows >= 0])
    if not len(gone) or not len(new):
        return graph
    twins, answer = positions(ids[new], gone, by_value), graph.read_with.get("similar_ids")
    if answer != "different":
        loose = positions(ids[new], gone)
        if len(unsure := np.flatnonzero((twins < 0) & (loose >= 0))) and not answer:
            now, then = str(ids[new[unsure[0]]]), str(gone[loose[unsure[0]]])
            raise _similar_ids(graph, now, then, len(unsure))
        twins = np.where(twins < 0, loose, twins)
    found = (twins >= 0) & ~pd.Index(twins).duplicated(keep=False)
    spelled = ids.astype(np.result_type(ids, gone))
    spelled[new[found]] = gone[twins[found]]
    return replace(graph, node_ids=seal(spelled))


def _similar_ids(graph: Graph, now: str, then: str, count: int) -> RcpError:
    doubt = (
        f"Is the node {now!r} of {graph.name} the fit's {then!r}? {count:,} of its ids differ from "
        "one of the fit's only in leading zeros or in upper and lower case."
    )
    if not graph.read_with:  # it came from arrays, and so has no reader to take the answer
        return RcpError(
            f"{doubt} Spell the old nodes' ids as at the fit, and give new nodes other ids."
        )
    answers = {
        "they are the same nodes": {"similar_ids": "same"},
        "they are other nodes": {"similar_ids": "different"},
    }
    return Question(doubt, answers)


def _with_fitted_classes(graph: Graph, classes: tuple[str, ...], unknown: list[str]) -> Graph:
    """Spell classes as the fit did (`1` for `1.0`), and drop what meant no label at the fit."""
    found = positions(graph.class_names, classes)
    names = [
        classes[at] if at >= 0 else own for own, at in zip(graph.class_names, found, strict=True)
    ]
    as_read = tuple(names)
    column = Column("", graph.labels, np.array(names, object))
    marks, _ = sort_marks(column, unknown, classes)
    is_unlabelled = column.spread([name in marks for name in names], True)
    labels = np.where(is_unlabelled, UNLABELLED, graph.labels)
    # The reader may have taken a class of the fit for a mark, or have given it a title.
    if cells := (graph.raw or {}).get(graph.read_with.get("label_column", "")):
        marks, _ = sort_marks(cells, as_texts(graph.read_with.get("unknown")), classes)
        unplaced = np.append(found, -1)[labels] < 0
        for code in np.unique(cells.codes[unplaced & (cells.codes != BLANK)]):
            # A class that the reader knew is missing only where the user has hidden it.
            if (value := cells.values[code]) in classes and value not in (*marks, *as_read):
                names = names if value in names else [*names, value]
                labels[unplaced & (cells.codes == code)] = names.index(value)
    return replace(graph, labels=seal(labels), class_names=tuple(names))


def _label_warnings(graph: Graph, now: np.ndarray, fitted: np.ndarray) -> list[str]:
    given, said = graph.labels != UNLABELLED, []
    if (unknown := given & ~is_known(now)).any():
        names = [graph.class_names[label] for label in np.unique(graph.labels[unknown])]
        said.append(
            f"{unknown.sum():,} nodes have a class that the predictor does not know: "
            f"{listing(names, 5)}. No set can hold it, so fit again."
        )
    if changed := np.count_nonzero(given & is_known(fitted) & (now != fitted)):
        said.append(
            f"{changed:,} nodes have another label than at the fit, whose labels are used. If "
            "these are other nodes under the same ids, there is no guarantee."
        )
    return said
