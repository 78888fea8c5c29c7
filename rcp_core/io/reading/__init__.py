"""Users' own files. The page, the command line and Python all read them through this package.

File → source (parsed tables) → plan (what each column is for) → graph.
"""

import os
from collections.abc import Sequence

from rcp_core.base.errors import RcpError
from rcp_core.data.graph import Graph
from rcp_core.io.reading.assembly import assemble
from rcp_core.io.reading.files import File, encoding_for, open_file
from rcp_core.io.reading.formats import graph_source, table_source
from rcp_core.io.reading.limits import COMMAND_LINE
from rcp_core.io.reading.plan import Columns, PredictorLike, make_plan

FilePath = str | os.PathLike[str]


def read_graph(
    graph: FilePath | None = None,
    *,
    edges: FilePath | None = None,
    nodes: FilePath | None = None,
    label_column: str | None = None,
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
) -> Graph:
    """Read one graph file, or an edge table and a node table.

    Columns that are not named are found from the values.

    Args:
        graph: A workbook, a GraphML, GML, GEXF, JSON, npz or .mat file, or an OGB folder.
        edges: A table with a row for each edge, a matrix, or a Pajek file.
        nodes: A table with a row for each node.
        label_column: Holds the true class. A blank means: predict this one.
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

    Returns:
        The graph. Its `notes` list the clean-ups.

    Example:
        >>> read_graph(edges="examples/data/edges.csv", nodes="examples/data/nodes.csv").class_names
        ('birch', 'oak', 'pine')
    """
    _check_paths(graph=graph, edges=edges, nodes=nodes)
    if graph and sheet:
        raise RcpError("A sheet is named for --nodes or --model. Those of --graph are found.")
    if graph and not (edges or nodes):
        source = graph_source(_open(graph, encoding))
    elif edges and nodes and not graph:
        source = table_source(_open(nodes, encoding), _open(edges, encoding, "edges"), sheet=sheet)
    else:
        raise RcpError("Give one graph file (--graph), or both tables (--edges and --nodes).")
    given = Columns(
        label_column=label_column,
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
    return assemble(source, make_plan(source, given, like))


def read_model(
    model: FilePath,
    *,
    edges: FilePath | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
    class_columns: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    trained_column: str | None = None,
    logits: bool = False,
    as_base: bool = False,
    split_column: str | None = None,
    time_column: str | None = None,
    labels: FilePath | None = None,
    unknown: str | Sequence[str] | None = None,
    unlisted_nodes: str | None = None,
    similar_ids: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    like: PredictorLike | None = None,
) -> Graph:
    """Read a table of your own model's probabilities, as a graph whose base model that is.

    As it stands, `train` returns the model untouched, and every labelled row that did not train
    it calibrates or is tested.

    Args:
        model: A table with a column for each class, named by the class, or an array.
        edges: A table with a row for each edge.
        label_column: As for `read_graph`; so too `id_column`, `source_column`, `target_column`,
            `weight_column`, `split_column`, `time_column`, `unknown`, `unlisted_nodes`,
            `similar_ids`, `encoding`, `sheet` and `like`.
        class_columns: Hold the probabilities.
        class_names: The class of each of those columns, where their headers do not tell.
        trained_column: Marks the rows that trained the model. They never calibrate.
        logits: Whether the columns hold logits.
        as_base: Keep some labelled rows back for conformal training.
        labels: The true classes, in a file of their own: `.npy`, or one on each line.

    Returns:
        The graph. Its `notes` list the clean-ups.

    Example:
        >>> read_model("examples/data/model.csv").class_names
        ('oak', 'pine', 'birch')
    """
    _check_paths(model=model, edges=edges, labels=labels)
    source = table_source(
        _open(model, encoding),
        _open(edges, encoding, "edges") if edges else None,
        is_model=True,
        labels=_open(labels, encoding) if labels else None,
        sheet=sheet,
    )
    given = Columns(
        label_column=label_column,
        id_column=id_column,
        source_column=source_column,
        target_column=target_column,
        weight_column=weight_column,
        split_column=split_column,
        time_column=time_column,
        class_columns=class_columns,
        class_names=class_names,
        trained_column=trained_column,
        logits=logits,
        unknown=unknown,
        unlisted_nodes=unlisted_nodes,
        similar_ids=similar_ids,
    )
    return assemble(source, make_plan(source, given, like), as_base=as_base)


def _check_paths(**paths: object) -> None:
    for name, path in paths.items():
        if not isinstance(path, str | os.PathLike | None):
            raise RcpError(f"{name} must be the path of a file, not {type(path).__name__}.")


def _open(path: FilePath, encoding: str | None, role: str = "nodes") -> File:
    return open_file(path, COMMAND_LINE, encoding_for(role, encoding))
