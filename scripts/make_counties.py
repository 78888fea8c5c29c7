"""Rebuild rcp_core/data/datasets/files/counties.npz, and the map that it is drawn on.

    python -m scripts.make_counties nodes.csv edges.csv outlines.json

nodes.csv has a row for each county: its `fips` code, its `name` with the state after a comma, the
measurements in `COUNTY_COLUMNS`, and its centre on the map in `map_x` and `map_y`. The edge table
holds pairs of codes. outlines.json is the counties' TopoJSON from the package us-atlas, in the same
projection. rcp_core/data/datasets/files/README.md has their credits and terms.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

from rcp_core.data.datasets import built_in
from rcp_core.data.layout import SHIPPED_LAYOUTS, layout_path

TOLERANCE = 0.12  # on a map about 1,000 wide, a point this near to a straight line is left out
GRID = 2**13  # the outlines' points are rounded to so many steps across the map


def simplified(line: np.ndarray) -> np.ndarray:
    """Douglas and Peucker's method. The ends stay, so neighbours still share their border."""
    across, offsets = line[-1] - line[0], line - line[0]
    distances = abs((offsets * across.conjugate()).imag) / abs(across) if across else abs(offsets)
    if distances.max() <= TOLERANCE:
        return line[[0, -1]]
    at = distances.argmax()
    return np.concatenate([simplified(line[: at + 1])[:-1], simplified(line[at:])])


def rings_of(topology: dict, kind: str) -> list[tuple[str, np.ndarray]]:
    """Every closed line of the counties or the states, as its id and its points x + iy."""
    scale, shift = (np.array(topology["transform"][name]) for name in ("scale", "translate"))
    arcs = [(np.cumsum(arc, axis=0) * scale + shift) @ [1, 1j] for arc in topology["arcs"]]
    arcs, rings = list(map(simplified, arcs)), []
    for shape in topology["objects"][kind]["geometries"]:
        for polygon in [shape["arcs"]] if shape["type"] == "Polygon" else shape["arcs"]:
            for ring in polygon:
                parts = [arcs[at][:-1] if at >= 0 else arcs[~at][:0:-1] for at in ring]
                rings.append((shape["id"], np.concatenate(parts)))
    return rings


def save_map(nodes: pd.DataFrame, topology: dict) -> None:
    ids, rings = zip(*rings_of(topology, "counties"), *rings_of(topology, "states"), strict=True)
    owners = pd.Index(nodes["fips"]).get_indexer(ids)  # a state's outline is no node's
    points = np.concatenate(rings).view(float).reshape(-1, 2)
    corner, side = points.min(axis=0), np.ptp(points, axis=0).max()
    np.savez_compressed(
        SHIPPED_LAYOUTS / layout_path(built_in.counties().adjacency).name,
        positions=((nodes[["map_x", "map_y"]].to_numpy() - corner) / side).astype(np.float32),
        points=((points - corner) / side * GRID).round().astype(np.uint16),
        grid=GRID,
        lengths=np.array(list(map(len, rings)), np.uint16),
        owners=owners.astype(np.int32),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("nodes", "edges", "outlines"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()

    nodes = pd.read_csv(arguments.nodes, dtype={"fips": str})
    links = pd.read_csv(arguments.edges, dtype=str)
    ends = np.column_stack([pd.Index(nodes["fips"]).get_indexer(links[end]) for end in links])
    assert ends.min() >= 0, "an edge names a county that is not in the table of nodes"
    np.savez_compressed(
        built_in.FILES / "counties.npz",
        allow_pickle=False,
        fips=nodes["fips"].to_numpy(str),
        name=nodes["name"].to_numpy(str),
        edges=ends.astype(np.int16),
        **{name: nodes[name].to_numpy() for name in (*built_in.COUNTY_COLUMNS, built_in.INCOME)},
    )
    save_map(nodes, json.loads(arguments.outlines.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
