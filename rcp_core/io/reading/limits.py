"""How much input is taken. Each bound is checked before the memory is."""

from dataclasses import dataclass

from rcp_core.base.errors import RcpError
from rcp_core.data.labels import MOST_CLASSES

MEGABYTE = 10**6
UNITS = {
    "nodes": "nodes",
    "edges": "edges",
    "classes": "classes",
    "scores": "nodes × classes",
    "cells": "cells",
    "columns": "columns",
    "sheets": "sheets",
    "numbers": "numbers in its vectors",
    "unpacked": "bytes unpacked",
    "arrays": "bytes of arrays",
    "markup": "bytes of GraphML, GML, GEXF, JSON, Pajek or Excel",
    "description": "bytes of ids and names",
}


@dataclass(frozen=True)
class Limits:
    """The most that a file may hold of each thing, and advice for a file that holds more."""

    nodes: int = 3_000_000
    edges: int = 130_000_000  # as listed, before repeats are merged
    classes: int = MOST_CLASSES
    scores: int = 150_000_000
    cells: int = 100_000_000
    columns: int = 200_000
    sheets: int = 30  # every pair of them is tried
    numbers: int = 300_000_000
    unpacked: int = 1000 * MEGABYTE
    arrays: int = 5000 * MEGABYTE  # npz and .mat, unpacked; they take little more to read
    markup: int = 200 * MEGABYTE  # these take some twenty times their size to parse
    description: int = 1000 * MEGABYTE  # of a saved predictor
    advice: str = ""

    def check(self, bound: str, count: int, file: str) -> None:
        """Refuse the file if `count` exceeds the limit that `bound` names."""
        if count > (most := getattr(self, bound)):
            raise RcpError(
                f"{file} has more than {most:,} {UNITS[bound]}, which is the limit.{self.advice}"
            )

    def check_classes(self, nodes: int, classes: int, file: str) -> None:
        """Refuse the file if it has too many classes, or too many nodes × classes."""
        self.check("classes", classes, file)
        self.check("scores", nodes * classes, file)


COMMAND_LINE = Limits()
# Visitors share one server, and every node is drawn.
APP = Limits(
    nodes=100_000,
    edges=2_000_000,
    scores=3_000_000,
    cells=20_000_000,
    columns=20_000,
    numbers=20_000_000,
    unpacked=200 * MEGABYTE,
    arrays=200 * MEGABYTE,
    markup=25 * MEGABYTE,
    description=25 * MEGABYTE,
    advice=" The rcp command takes larger input.",
)
