"""A prediction's table as Python gets it. In files, its sets are JSON and its ids are text."""

import json

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.data.graph import Graph

P_VALUE = "p_value:"


def for_python(table: pd.DataFrame, graph: Graph) -> pd.DataFrame:
    """Return the table with its sets as lists, and its ids in the caller's own type."""
    sets = {
        name: as_lists(table[name]) for name in table.columns.intersection(["set", "shortlist"])
    }
    return table.assign(**sets, **({} if graph.typed_ids is None else {"node": graph.own_ids}))


def as_lists(sets: pd.Series) -> pd.Series:
    """Turn a column of sets, as files spell them, into lists. Each row gets a list of its own."""
    parsed = {text: json.loads(text or "[]") for text in sets.unique()}
    return pd.Series([parsed[text].copy() for text in sets.tolist()], sets.index, object)


def class_names_of(sets: pd.DataFrame) -> tuple[str, ...]:
    """Return the classes of a table that `predict` made, and refuse anything else."""
    columns = list(map(str, sets.columns)) if isinstance(sets, pd.DataFrame) else []
    names = tuple(one.removeprefix(P_VALUE) for one in columns if one.startswith(P_VALUE))
    if {"low", "high"} <= set(columns):
        raise RcpError("This takes sets of classes. To see intervals on their graph, use the app.")
    if not names or not {"node", "part", "label", "set"} <= set(columns):
        raise RcpError("sets takes the DataFrame that predict returned, with all its columns.")
    return names


def set_matrix(sets: pd.DataFrame) -> np.ndarray:
    """Turn the sets of a prediction into a Boolean matrix.

    Args:
        sets: What `Predictor.predict` returned, or some of its rows.

    Returns:
        (rows, classes), true where the row's set holds the class. The classes are in the order of
        the predictor's `class_names`.

    Example:
        >>> from rcp_core import fit, read_model
        >>> graph = read_model("examples/data/model.csv")
        >>> set_matrix(fit(graph).predict(graph)[:2]).shape
        (2, 3)
    """
    names = pd.Index(class_names_of(sets))
    members = sets["set"].reset_index(drop=True).explode().dropna()
    if (classes := names.get_indexer(members)).min(initial=0) < 0:
        raise RcpError("sets takes sets as lists of class names. Read a file's with json.loads.")
    matrix = np.zeros((len(sets), len(names)), bool)
    matrix[members.index, classes] = True
    return matrix
