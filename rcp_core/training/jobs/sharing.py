"""Graphs on their way from the web server to its worker, as files in the cache."""

from pathlib import Path
from typing import Any

import numpy as np

from rcp_core.base.cache import cache_dir, load_arrays, mark_used, save_arrays
from rcp_core.base.errors import RcpError
from rcp_core.data.graph import OPTIONAL_ARRAYS, OPTIONAL_MATRICES, Graph
from rcp_core.data.matrices import from_arrays, to_arrays
from rcp_core.data.sealing import seal
from rcp_core.training.jobs import loans


def share_graph(graph: Graph) -> Path:
    """Write what training reads of a graph to a file for the worker, leaving out all names."""
    path = cache_dir() / "graphs" / f"{graph.fingerprint}-graph.npz"
    loans.note(path)
    if not path.exists():
        arrays = to_arrays(graph.adjacency, "adjacency") | to_arrays(graph.features, "features")
        for name, matrix in graph.optional_matrices.items():
            arrays |= to_arrays(matrix, name)
        optional = {name: getattr(graph, name) for name in OPTIONAL_ARRAYS}
        arrays |= {name: one for name, one in optional.items() if one is not None}
        facts = {"labels": graph.labels, "classes": graph.num_classes, "as_base": graph.as_base}
        save_arrays(path, arrays | facts)
    mark_used(path)
    return path


def read_shared_graph(path: Path) -> Graph:
    """The graph that `share_graph` wrote. Its nodes and classes are numbered."""
    arrays = load_arrays(path)
    if arrays is None:
        path.unlink(missing_ok=True)
        raise RcpError("The cached copy of the graph was lost or damaged. Try again.")
    optional: dict[str, Any] = {name: arrays.get(name) for name in OPTIONAL_ARRAYS}
    held = (name for name in OPTIONAL_MATRICES if f"{name}_data" in arrays)
    optional |= {name: seal(from_arrays(arrays, name)) for name in held}
    return Graph(
        path.stem,
        seal(from_arrays(arrays, "adjacency")),
        seal(from_arrays(arrays, "features")),
        arrays["labels"],
        tuple(map(str, range(arrays["classes"]))),
        np.arange(len(arrays["labels"])).astype(str),
        **optional,
        as_base=bool(arrays.get("as_base")),
    )
