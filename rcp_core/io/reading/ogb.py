"""The folder of an Open Graph Benchmark node dataset, as its package unpacks it.

Only the tables are read: `processed/` holds pickles.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.io.reading.arrays import of_arrays
from rcp_core.io.reading.files import File
from rcp_core.io.reading.sources import Source

CELLS_AT_ONCE = 2_000_000
PARTS = ("train", "valid", "test")


def read_folder(file: File) -> Source:
    """Read the edges, labels, features, years and splits of an OGB folder."""
    folder = file.content
    assert isinstance(folder, Path)
    raw = folder / "raw"
    for name in ("edge", "node-label", "num-node-list", "num-edge-list"):
        if not _path(raw, name):
            raise RcpError(
                f"{file.name} has no raw/{name}.csv.gz. A folder must be an OGB node dataset with "
                "one kind of node, such as dataset/ogbn_arxiv."
            )
    nodes, edges = (int(_read(file, raw, f"num-{of}-list", 1)[0, 0]) for of in ("node", "edge"))
    file.check("nodes", nodes)
    file.check("edges", edges)
    arrays = {"label": _read(file, raw, "node-label", nodes, np.float64)}
    if _path(raw, "node-feat"):
        arrays["features"] = _read(file, raw, "node-feat", nodes, np.float32)
    arrays["edges"] = _read(file, raw, "edge", edges)
    if _path(raw, "node_year"):
        arrays["year"] = _read(file, raw, "node_year", nodes, np.float64)
    for scheme in sorted(folder.glob("split/*/")):
        parts = np.zeros(nodes, np.uint8)
        for number, part in reversed(list(enumerate(PARTS, 1))):  # what trains is never tested
            parts[_read(file, scheme, part, nodes, exact=False)] = number
        arrays[f"split/{scheme.name}"] = np.array(["", *PARTS])[parts]
    for path in folder.glob("mapping/labelidx2*.csv*"):
        names = pd.read_csv(path, index_col=0, na_filter=False, nrows=file.limits.classes)
        arrays["class_names"] = names.sort_index().iloc[:, 0].to_numpy(str)
    return of_arrays(file, arrays, {key: one.shape for key, one in arrays.items()})


def _path(folder: Path, name: str) -> Path | None:
    paths = (folder / f"{name}.csv.gz", folder / f"{name}.csv")
    return next(filter(Path.exists, paths), None)


def _read(
    file: File, folder: Path, name: str, rows: int, kind: Any = np.int32, *, exact: bool = True
) -> np.ndarray:
    """Read a table of `rows` rows, or fewer if not `exact`, in chunks into one array."""
    path, done = _path(folder, name) or folder / f"{name}.csv.gz", 0
    width = pd.read_csv(path, header=None, nrows=1).shape[1]
    file.check("numbers", rows * width)
    values = np.empty((rows, width), kind)
    wide = np.int64 if kind is np.int32 else kind  # pandas would wrap a number that is too large
    size = CELLS_AT_ONCE // width + 1
    skip = name != "node-label"  # there, a blank line is a node without a label
    with pd.read_csv(
        path, header=None, dtype=wide, chunksize=size, skip_blank_lines=skip, names=range(width)
    ) as parts:
        for part in parts:
            if (done := done + len(part)) > rows:
                break
            numbers = part.to_numpy() if wide is kind else part.to_numpy().clip(-1, 2**31 - 1)
            values[done - len(part) : done] = numbers
    if done > rows or (exact and done < rows):
        unit = "row" if rows == 1 else "rows"
        raise RcpError(f"{path.name} of {file.name} should have {rows:,} {unit}.")
    return values[:done]
