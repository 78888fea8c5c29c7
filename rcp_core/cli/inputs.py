"""The flags that choose a graph: one of the catalogue, or the user's own files."""

import argparse
import inspect
from collections.abc import Callable
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.base.writing import check_outputs
from rcp_core.cli.console import progress_bar, say
from rcp_core.cli.flags import add_options, given
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.datasets.catalogue import DATASET, load_graph
from rcp_core.data.graph import Graph
from rcp_core.evaluation.reports.recipe import Origin
from rcp_core.io.reading import read_graph, read_model
from rcp_core.io.reading.plan import SIMILAR, UNLISTED, PredictorLike

READERS: dict[str, Callable[..., Graph]] = {"read_graph": read_graph, "read_model": read_model}
FILES = {
    "graph": "A workbook, a GraphML, GML, GEXF, JSON, npz or .mat file, or an OGB folder.",
    "edges": "A row for each edge (CSV, TSV, Excel or Parquet), a matrix, or a Pajek file.",
    "nodes": "A table with a row for each node; it goes with --edges.",
    "model": "Your own model's output, in the base model's place; it goes with --edges.",
    "labels": "The true classes of your model's rows, if its own file lacks them.",
}
COLUMNS = {
    "label_column": "Holds the true class. A blank means: predict this one.",
    "value_column": "In its place, holds a number to predict. Each node then gets an interval.",
    "id_column": "Holds the nodes' ids.",
    "source_column": "Holds one end of each edge.",
    "target_column": "Holds the other end.",
    "weight_column": (
        "Holds each edge's strength, which the method auto reads. A row with 0 or a blank there is "
        "no edge. With '', every row is one."
    ),
    "feature_columns": "The features. With no name after it, none is used.",
    "text_columns": "Hold free text, which auto reads. With no name after it, none is used.",
    "class_columns": "Hold your model's probabilities, each named by its class.",
    "prediction_columns": (
        "For a number: your model's prediction, its low and high quantile, or all three in order."
    ),
    "trained_column": "Marks the rows that trained your model. They never calibrate.",
    "split_column": "Names each node's part: train, validation, correction, calibration or test.",
    "time_column": "Numbers or dates. The earliest nodes train, the next calibrate, the last test.",
}
TAKES_SEVERAL: dict[str, Any] = {"nargs": "*", "action": "extend"}
OTHERS: dict[str, dict[str, Any]] = {
    "class_names": {
        "nargs": "+",
        "action": "extend",
        "metavar": "CLASS",
        "help": "The class of each of your model's columns, where their headers do not tell.",
    },
    "text_model": {
        "metavar": "NAME_OR_FOLDER",
        "help": "A sentence-transformers model to read the text with. Give it to predict too.",
    },
    "directed": {
        "action": "store_true",
        "default": None,
        "help": "Let auto tell a node's incoming edges from its outgoing ones.",
    },
    "logits": {
        "action": "store_true",
        "default": None,
        "help": "Your model's columns hold logits.",
    },
    "unknown": {
        "action": "append",
        "metavar": "MARK",
        "help": "A further value that means no label. It may be given again. With '', values such "
        "as NA that are not named are classes.",
    },
    "unlisted_nodes": {
        "choices": UNLISTED,
        "help": "Predict the nodes that only the edges name, or leave them out.",
    },
    "similar_ids": {
        "choices": SIMILAR,
        "help": "Whether an id such as 7 is the same node as the predictor's 007.",
    },
    "encoding": {
        "metavar": "NAME",
        "help": "Of text that is not UTF-8. Two, as in utf-16,utf-8, are for nodes and edges.",
    },
    "sheet": {
        "metavar": "TITLE",
        "help": "The sheet of a workbook that holds the nodes, or your model's output.",
    },
}


def add_graph_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that choose a graph of the catalogue or the user's own files."""
    add_options(parser, "a graph of the catalogue", [DATASET, *options_of(DatasetParams).values()])
    add_file_flags(parser)
    parser.set_defaults(as_base=True)


def add_file_flags(parser: argparse.ArgumentParser, without: tuple[str, ...] = ()) -> None:
    """Add the flags that name the user's files and columns, except the fields in `without`."""
    about = "Columns that you do not name are found. Without a header they are numbered from 1."
    group = parser.add_argument_group("your own files", about)
    for field, purpose in (FILES | COLUMNS).items():
        if field not in without:
            many = TAKES_SEVERAL if field.endswith("columns") else {}
            kind = "FILE" if field in FILES else "COLUMN"
            group.add_argument(_flag(field), metavar=kind, help=purpose, **many)
    for field, details in OTHERS.items():
        if field not in without:
            group.add_argument(_flag(field), **details)


def chosen_origin(arguments: argparse.Namespace) -> Origin:
    """Return the call that loads the chosen graph. Refuse flags and outputs that conflict."""
    values = {field: getattr(arguments, field, None) for field in (*FILES, *COLUMNS, *OTHERS)}
    own = {field: value for field, value in values.items() if value is not None}
    dataset, params = getattr(arguments, "dataset", None), given(arguments, DatasetParams)
    outputs = [getattr(arguments, flag, None) for flag in ("out", "report", "save", "to_label")]
    check_outputs(outputs, [*map(own.get, FILES), getattr(arguments, "predictor", None)])
    if not own:
        return Origin("load_graph", {"name": dataset or DATASET.default, **params})
    if dataset or params:
        raise RcpError(
            f"{_flag(next(iter(own)))} is for your own files, not the catalogue's graphs."
        )
    if "model" in own:
        origin = Origin("read_model", own | {"as_base": arguments.as_base})
    else:
        origin = Origin("read_graph", own)
    for field in own.keys() - inspect.signature(READERS[origin.function]).parameters.keys():
        raise RcpError(f"{_flag(field)} goes {'without' if 'model' in own else 'with'} --model.")
    return origin


def read(origin: Origin, like: PredictorLike | None = None) -> Graph:
    """Load the graph, and print on stderr the notes on how a user's files were read."""
    if origin.function == "load_graph":
        with progress_bar() as progress:
            return load_graph(**origin.arguments, progress=progress)
    with progress_bar(late_in_logs=True) as progress:
        progress("opening the files", 0)
        graph = READERS[origin.function](**origin.arguments, like=like, progress=progress)
    for note in graph.notes:
        say(f"{note}.")
    return graph


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")
