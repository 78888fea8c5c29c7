"""`explore`: a graph with its sets, in a notebook's cell."""

import json
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base import notebook
from rcp_core.base.errors import RcpError
from rcp_core.base.progress import silent
from rcp_core.conformal.threshold import ALPHA, ALPHAS
from rcp_core.data.graph import Graph
from rcp_core.data.split import PARTS
from rcp_core.io.reading import as_graph
from rcp_core.io.reading.limits import APP
from rcp_core.predict.set_table import class_names_of
from rcp_core.view import colours, drawing


def explore(graph: Any, sets: pd.DataFrame) -> Any:
    """Show the app's graph view in a notebook, with α, a search, and the selected node's set.

    It needs the extra `notebook`, and no server or network. Moving α needs no kernel either.

    Args:
        graph: The graph, with at most 100,000 nodes, in any form that `fit` takes.
        sets: What `Predictor.predict` returned for it, with every row, in any order.

    Returns:
        A widget. Its `selected` is the id of the selected node or None, and its `alpha` is the
        slider's value. You can set both, and `observe` them.

    Example:
        >>> from rcp_core import Settings, fit, load_graph
        >>> graph = load_graph("synthetic", size=200)
        >>> explore(graph, fit(graph, Settings(method="base")).predict(graph, alpha=0.2)).alpha
        0.2
    """
    from rcp_core.data.layout import cached_layout  # networkx would slow every `import rcp_core`

    try:
        from rcp_core.view.widget import GraphWidget
    except ImportError as error:
        raise RcpError(
            "explore needs an extra: pip install 'rcp-explorer[notebook]', or '.[notebook]' in a "
            "clone. Then restart Jupyter."
        ) from error
    names = class_names_of(sets)
    graph = as_graph(graph, unlabelled=names)
    if graph.num_nodes > APP.nodes:
        raise RcpError(f"explore draws at most {APP.nodes:,} nodes, not {graph.num_nodes:,}.")
    rows = _in_the_graphs_order(sets, graph)
    alpha = float(sets.attrs.get("alpha", ALPHA.default))
    alphas = sorted({*ALPHAS, alpha})
    p_values = rows[[f"p_value:{name}" for name in names]].to_numpy(float)
    labels = pd.Index(names).get_indexer(rows["label"].fillna("").astype(str))
    context = drawing.context(
        graph.fingerprint, names, labels, pd.Index(PARTS).get_indexer(rows["part"])
    )
    with notebook.shown(silent) as progress:
        positions = cached_layout(graph.adjacency, progress)
    return GraphWidget(
        graph,
        alpha=alpha,
        about=context | {"alphas": alphas, "help": ALPHA.help, "label": ALPHA.label},
        outline=drawing.outline(graph, positions),
        members=drawing.members(p_values, alphas),
        frames=_frames(p_values, alphas),
    )


def _in_the_graphs_order(sets: pd.DataFrame, graph: Graph) -> pd.DataFrame:
    for ids, own in ((graph.own_ids, sets["node"]), (graph.node_ids, sets["node"].astype(str))):
        listed = pd.Index(own, tupleize_cols=False)
        if listed.is_unique and (rows := listed.get_indexer(ids)).min() >= 0:
            return sets.iloc[rows]
    raise RcpError(
        f"sets takes one row for each of the graph's {graph.num_nodes:,} nodes. Give the whole "
        "table that predict returned for this graph."
    )


def _frames(p_values: np.ndarray, alphas: list[float]) -> bytes:
    """Return a payload of the nodes' colours at each α."""
    lit, frames = np.ones(len(p_values), bool), []
    for alpha in alphas:
        sizes = (p_values > alpha).sum(axis=1)
        look = colours.by_size(sizes)
        codes, legend = drawing.packed(look.codes, "<u2"), json.dumps(look.legend(lit))
        frames.append({"alpha": alpha, "codes": codes, "legend": legend, "size": sizes.mean()})
    return drawing.payload({"frames": frames, "lit": drawing.packed(lit, "u1")})
