"""Reading edge tables beside pandas, and refusing input past each limit under a 4 GB cap."""

import gzip
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import race, seconds_each
from rcp_core import read_graph
from rcp_core.io.reading.limits import COMMAND_LINE as LIMITS

CAP = 4 * 10**9


def node_table(path: Path, nodes: int, classes: int = 5) -> Path:
    numbers = np.arange(nodes)
    table = {"id": np.char.add("n", numbers.astype(str)), "class": numbers % classes}
    pd.DataFrame(table).to_csv(path, index=False)
    return path


def tables(folder: Path, edges: int) -> dict[str, Path]:
    ends = np.random.default_rng(0).integers(edges // 10, size=(edges, 2))
    table = pd.DataFrame(np.char.add("n", ends.astype(str)), columns=["source", "target"])
    table.to_csv(path := folder / f"edges-{edges}.csv", index=False)
    return {"edges": path, "nodes": node_table(folder / f"nodes-{edges}.csv", edges // 10)}


def too_large(folder: Path) -> Iterator[tuple[str, dict[str, Path]]]:
    fine, path = tables(folder, 10_000), folder / "large.csv"
    yield "nodes", fine | {"nodes": node_table(path, LIMITS.nodes + 1)}
    yield "classes", fine | {"nodes": node_table(path, 20_000, LIMITS.classes + 1)}
    nodes = LIMITS.scores // LIMITS.classes + 1
    yield "nodes × classes", fine | {"nodes": node_table(path, nodes, LIMITS.classes)}
    path.write_bytes(b"source,target\n" + b"n1,n2\n" * (LIMITS.edges + 1))
    yield "edges", fine | {"edges": path}
    path.write_bytes((b"n1" + b",0" * 999 + b"\n") * (LIMITS.cells // 1000 + 2))
    yield "cells", fine | {"nodes": path}
    packed = folder / "large.csv.gz"
    packed.write_bytes(gzip.compress(b"0" * 10**7) * (LIMITS.unpacked // 10**7 + 1))
    yield "bytes unpacked", fine | {"nodes": packed}
    markup = folder / "large.graphml"
    markup.write_bytes(b"<graphml>".ljust(LIMITS.markup + 1))
    yield "bytes of GraphML", {"graph": markup}
    yield "bytes of GraphML", {"graph": (markup := markup.rename(folder / "large.json"))}
    with zipfile.ZipFile(book := folder / "large.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(markup, "xl/worksheets/sheet1.xml")
    yield "bytes of GraphML", {"graph": book}
    yield "bytes of GraphML", fine | {"edges": markup.rename(folder / "large.net")}
    yield from declared_too_large(folder, fine)


def declared_too_large(
    folder: Path, fine: dict[str, Path]
) -> Iterator[tuple[str, dict[str, Path]]]:
    """These formats say how large they are, so their first bytes are enough."""
    matrix = folder / "large.mtx"
    matrix.write_text(f"%%MatrixMarket matrix coordinate pattern general\n9 9 {LIMITS.edges + 1}\n")
    yield "edges", fine | {"edges": matrix}
    shape = {"descr": "<f4", "fortran_order": False, "shape": (2, LIMITS.numbers)}
    with (array := folder / "large.npy").open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, shape)
    yield "cells", {"model": array, "edges": fine["edges"]}
    np.savez(arrays := folder / "large.npz", edge_index=[[0], [1]], y=[0, 1])
    with zipfile.ZipFile(arrays, "a") as archive:
        archive.write(array, "x.npy")
    yield "numbers", {"graph": arrays}
    inside = zlib.compress(struct.pack("<II", 14, 2**32 - 8))
    variable = struct.pack("<II", 15, len(inside)) + inside
    (matlab := folder / "large.mat").write_bytes(b"MATLAB".ljust(124) + b"\0\1IM" + 2 * variable)
    yield "bytes of arrays", {"graph": matlab}
    (raw := folder / "ogbn_large" / "raw").mkdir(parents=True)
    for name in ("edge", "node-label", "num-node-list", "num-edge-list"):
        (raw / f"{name}.csv").write_text(str(LIMITS.nodes + 1))
    yield "nodes", {"graph": raw.parent}


def refusal_seconds(limit: str, files: dict[str, Path]) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "rcp_core", "run", *(f"--{k}={v}" for k, v in files.items())],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    assert done.returncode == 2, done.stderr
    assert limit in done.stderr, done.stderr
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        small, large = (tables(Path(name), edges) for edges in (200_000, 2_000_000))
        ours = [partial(read_graph, **files) for files in (small, large)]
        peer = [partial(pd.read_csv, files["edges"], dtype=str) for files in (small, large)]
        race("2,000,000 edges", ours[1], {"pandas.read_csv, ids as text": peer[1]})
        race("200,000 edges", ours[0], {"2,000,000": ours[1]})
        growth = np.median([seconds_each(peer[1]) / seconds_each(peer[0]) for _ in range(5)])
        print(f"    pandas itself grows {growth:.1f}x")
        for limit, files in too_large(Path(name)):
            name = next(path.name for path in files.values() if "large" in path.name)
            print(f"  too many {limit} in {name}: refused in {refusal_seconds(limit, files):.1f} s")
