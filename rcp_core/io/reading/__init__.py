"""Users' own files. The page, the command line and Python all read them through this package.

File → source (parsed tables) → plan (what each column is for) → graph.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, portion, silent
from rcp_core.data.graph import Graph
from rcp_core.io.reading import memory
from rcp_core.io.reading.assembly import assemble
from rcp_core.io.reading.files import File, encoding_for, open_file
from rcp_core.io.reading.formats import graph_source, table_source
from rcp_core.io.reading.limits import COMMAND_LINE
from rcp_core.io.reading.plan import Columns, PredictorLike, make_plan
from rcp_core.io.reading.sources import Source

Given = Any  # a path, or a table, an array or a graph in memory

STRETCHES = {"nodes": (0, 0.3), "edges": (0.3, 0.7)}  # of the bar, while each file is read


def read_graph(
    graph: Given = None,
    *,
    edges: Given = None,
    nodes: Given = None,
    label_column: str | None = None,
    value_column: str | None = None,
    id_column: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
    directed: bool = False,
    feature_columns: Sequence[str] | None = None,
    text_columns: Sequence[str] | None = None,
    text_model: str | None = None,
    split_column: str | None = None,
    time_column: str | None = None,
    unknown: str | Sequence[str] | None = None,
    unlisted_nodes: str | None = None,
    similar_ids: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    like: PredictorLike | None = None,
    progress: Progress = silent,
) -> Graph:
    """Read one graph file, or an edge table and a node table.

    Columns that are not named are found from the values. In place of a path, a table may be a
    DataFrame, an array, a sparse matrix or a tensor, and `graph` may be PyG's `Data` or a networkx
    graph. None of them is changed.

    Args:
        graph: A workbook, a GraphML, GML, GEXF, JSON, npz or .mat file, or an OGB folder.
        edges: A table with a row for each edge, a matrix, or a Pajek file.
        nodes: A table with a row for each node.
        label_column: Holds the true class. A blank means: predict this one.
        value_column: In its place, holds a number to predict. Each node then gets an interval.
        id_column: Holds the nodes' ids.
        source_column: Holds one end of each edge.
        target_column: Holds the other end.
        weight_column: Holds each edge's strength, which the method `auto` reads. A row with 0 or a
            blank there is no edge. With "", every row is one.
        directed: Let `auto` tell a node's incoming edges from its outgoing ones.
        feature_columns: The features. An empty list uses none.
        text_columns: Hold free text, which `auto` reads. An empty list uses none.
        text_model: A sentence-transformers model's name or folder, to read that text with.
        split_column: Names each node's part: train, validation, correction, calibration or test.
            With "", the split is random although the file has one.
        time_column: Numbers or dates. The earliest nodes train, and the latest are tested.
        unknown: Further labels that mean "no label". With "" among them, no other does, not even
            "NA".
        unlisted_nodes: "keep" predicts the nodes that only the edges name; "drop" leaves them out.
        similar_ids: Whether "7" is the "same" node as a predictor's "007", or a "different" one.
        encoding: Of text that is not UTF-8. Two, as in "utf-16,utf-8", are for nodes and edges.
        sheet: The title of the sheet that holds the nodes, in an Excel workbook.
        like: A predictor that is to predict on this graph. The file then needs no labels.
        progress: Called with what is being done, and with the share that is finished.

    Returns:
        The graph. Its `notes` list the clean-ups.

    Example:
        >>> read_graph(edges="examples/data/edges.csv", nodes="examples/data/nodes.csv").class_names
        ('birch', 'oak', 'pine')
    """
    if graph is not None and sheet:
        raise RcpError("A sheet is named for --nodes or --model. Those of --graph are found.")
    if graph is not None and edges is None and nodes is None:
        source = graph_source(_open(graph, "graph", encoding, progress))
    elif edges is not None and nodes is not None and graph is None:
        tables = (
            _open(nodes, "nodes", encoding, progress),
            _open(edges, "edges", encoding, progress),
        )
        source = table_source(*tables, sheet=sheet)
    else:
        raise RcpError("Give one graph file (--graph), or both tables (--edges and --nodes).")
    given = Columns(
        label_column=label_column,
        value_column=value_column,
        id_column=id_column,
        source_column=source_column,
        target_column=target_column,
        weight_column=weight_column,
        split_column=split_column,
        time_column=time_column,
        directed=directed,
        feature_columns=feature_columns,
        text_columns=text_columns,
        text_model=text_model,
        unknown=unknown,
        unlisted_nodes=unlisted_nodes,
        similar_ids=similar_ids,
    )
    made = _built(source, given, like, progress)
    return memory.with_typed_ids(made, nodes if graph is None else graph)


def read_model(
    model: Given,
    *,
    edges: Given = None,
    label_column: str | None = None,
    value_column: str | None = None,
    id_column: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
    class_columns: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    prediction_columns: Sequence[str] | None = None,
    trained_column: str | None = None,
    logits: bool = False,
    as_base: bool = False,
    split_column: str | None = None,
    time_column: str | None = None,
    labels: Given = None,
    trained: Any = None,
    unknown: str | Sequence[str] | None = None,
    unlisted_nodes: str | None = None,
    similar_ids: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    like: PredictorLike | None = None,
    progress: Progress = silent,
) -> Graph:
    """Read a table of your own model's output, as a graph whose base model that is.

    As it stands, `train` returns the model untouched, and every labelled row that did not train
    it calibrates or is tested. Each file may be a DataFrame, an array or a tensor instead, and
    `edges` and `labels` may be PyG's `Data`.

    Args:
        model: A table with a column for each class, named by the class, or an array.
        edges: A table with a row for each edge.
        label_column: As for `read_graph`; so too `id_column`, `source_column`, `target_column`,
            `weight_column`, `split_column`, `time_column`, `unknown`, `unlisted_nodes`,
            `similar_ids`, `encoding`, `sheet`, `like` and `progress`.
        class_columns: Hold the probabilities.
        class_names: The class of each of those columns, where their headers do not tell.
        value_column: Holds the true value, if your model predicts a number. With `labels`, give
            "labels".
        prediction_columns: For a number: your model's prediction, its low and high quantile, or all
            three in that order.
        trained_column: Marks the rows that trained the model. They never calibrate.
        trained: In place of that column, true or false for each row. By default it is what the
            masks of a PyG graph in `labels` or `edges` say.
        logits: Whether the columns hold logits.
        as_base: Keep some labelled rows back for conformal training.
        labels: The true classes or values, in a file of their own: `.npy`, or one on each line.

    Returns:
        The graph. Its `notes` list the clean-ups.

    Example:
        >>> read_model("examples/data/model.csv").class_names
        ('oak', 'pine', 'birch')
    """
    if labels is None and memory.is_pyg(edges) and edges.y is not None and not label_column:
        labels = edges
    source = table_source(
        _open(model, "model", encoding, progress),
        None if edges is None else _open(edges, "edges", encoding, progress),
        is_model=True,
        labels=None if labels is None else _open(labels, "labels", encoding, progress),
        sheet=sheet,
    )
    if trained is None and trained_column is None and not like:
        trained = memory.trained_by_masks(labels, edges)
    if trained is not None:
        marks = memory.column_of(memory.Held.of(memory.TRAINED, trained), source.nodes)
        source, trained_column = replace(source, nodes=source.nodes.adding(marks)), marks.name
    given = Columns(
        label_column=label_column,
        value_column=value_column,
        id_column=id_column,
        source_column=source_column,
        target_column=target_column,
        weight_column=weight_column,
        split_column=split_column,
        time_column=time_column,
        class_columns=class_columns,
        class_names=class_names,
        prediction_columns=prediction_columns,
        trained_column=trained_column,
        logits=logits,
        unknown=unknown,
        unlisted_nodes=unlisted_nodes,
        similar_ids=similar_ids,
    )
    made = _built(source, given, like, progress, as_base=as_base)
    return memory.with_typed_ids(made, model)


def as_graph(
    graph: Given, like: PredictorLike | None = None, unlabelled: Sequence[str] = ()
) -> Graph:
    """Return a `Graph` as it is, and read PyG's `Data` or a networkx graph with no further choices.

    A graph for the predictor `like` needs no labels. Nor does one whose classes are `unlabelled`.
    """
    if isinstance(graph, Graph):
        return graph
    if not (memory.is_networkx(graph) or memory.is_pyg(graph)):
        raise RcpError(
            f"graph takes a Graph, PyG's Data or a networkx graph, not {type(graph).__name__}. "
            "Tables and files become a Graph through read_graph."
        )
    known = SimpleNamespace(class_names=tuple(unlabelled), read_with={"label_column": ""})
    return read_graph(graph, like=like or (known if unlabelled else None))


def _built(
    source: Source,
    given: Columns,
    like: PredictorLike | None,
    progress: Progress,
    *,
    as_base: bool = False,
) -> Graph:
    progress("finding what each column holds", 0.7)
    plan = make_plan(source, given, like)
    progress("building the graph", 0.8)
    return assemble(source, plan, as_base=as_base)


def _open(given: Given, argument: str, encoding: str | None, progress: Progress) -> File:
    if not isinstance(given, str | os.PathLike):
        return memory.Held.of(argument, given)
    role = "edges" if argument == "edges" else "nodes"
    file = open_file(given, COMMAND_LINE, encoding_for(role, encoding))
    return replace(file, progress=portion(progress, *STRETCHES[role]))
