"""How a graph's own data became its features, kept so that a newer graph gets the same ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from rcp_core.columns import BLANK, Column, folded, listing
from rcp_core.errors import RcpError
from rcp_core.graphs.matrices import with_self_loops

if TYPE_CHECKING:
    from rcp_core.graphs.graph import Graph

TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
Encoded = tuple[sparse.csr_array, list[str]]  # the features, and what a user should know of them


@dataclass(frozen=True)
class Scale:
    """Flags and mostly-zero columns stay sparse. Others are centred, and long tails drawn in."""

    spread: float
    centre: float | None = None

    @classmethod
    def fit(cls, numbers: np.ndarray) -> "Scale":
        known = numbers[~np.isnan(numbers)].astype(np.float64)
        if not known.any():
            return cls(1.0)
        if np.isin(known, (0, 1)).all() or np.count_nonzero(known) < len(known) / 2:
            return cls(float(np.abs(known).max()))
        low, middle, high = np.quantile(known, (0.16, 0.5, 0.84))
        return cls(float((high - low) / 2 or known.std() or 1), float(middle))

    def apply(self, numbers: np.ndarray) -> np.ndarray:
        values = (numbers.astype(np.float64) - (self.centre or 0)) / self.spread
        values = values if self.centre is None else np.arcsinh(values)
        return np.nan_to_num(values).astype(np.float32)


def numbers_of(column: Column) -> np.ndarray | None:
    """(rows,) with NaN for a blank, or None for a column of categories."""
    if column.is_numeric:
        return column.spread(column.numbers, np.nan)
    truths = [TRUTHS.get(text.casefold()) for text in column.values]
    return None if None in truths else column.spread(truths, np.nan)


def anchored(features: sparse.csr_array) -> sparse.csr_array:
    """Training scales each row to unit length. Beside a constant, a number keeps its size."""
    ones = sparse.csr_array(np.ones((features.shape[0], 1), np.float32))
    return sparse.hstack([features, ones], format="csr")


@dataclass(frozen=True)
class ColumnEncoder:
    """Named columns: numbers are scaled, and each category gets a feature of its own."""

    columns: Mapping[str, Scale | tuple[str, ...]]
    anchor: bool

    def encode(self, graph: "Graph") -> Encoded:
        own = graph.raw if isinstance(graph.raw, Mapping) else {}
        spelled = dict(zip(folded(own), own.values(), strict=True))
        names = zip(self.columns, folded(self.columns), strict=True)
        found = {name: own.get(name) or spelled.get(alike) for name, alike in names}
        if missing := [name for name, column in found.items() if column is None]:
            raise RcpError(
                f"The predictor needs the column{'s' * (len(missing) > 1)} {listing(missing)}, "
                f"which {graph.name} lacks." + f" It has {listing(own, 30)}." * bool(own)
            )
        return self.encode_columns({name: one for name, one in found.items() if one})

    def encode_columns(self, columns: Mapping[str, Column]) -> Encoded:
        blocks, warnings = [], []
        for name, how in self.columns.items():
            column = columns[name]
            if isinstance(how, Scale):
                blocks.append(sparse.csc_array(how.apply(_finite_numbers(column))[:, None]))
                continue
            kinds = pd.Index(how, dtype=object).get_indexer(folded(column.values))
            of_row = column.spread(kinds, BLANK)
            rows = np.flatnonzero(of_row != BLANK)
            entries = np.ones(len(rows), np.float32), (rows, of_row[rows])
            blocks.append(sparse.csc_array(entries, shape=(len(of_row), len(how))))
            if unseen := column.values[kinds < 0].tolist():
                warnings.append(
                    f"Column {name!r} has categories that the fit never saw, in "
                    f"{column.counts[kinds < 0].sum():,} rows: {listing(unseen, 5)}. They count as "
                    "blank, so those rows may be covered less often."
                )
        features = sparse.hstack(blocks, format="csc").tocsr()
        return anchored(features) if self.anchor else features, warnings


def _finite_numbers(column: Column) -> np.ndarray:
    numbers = numbers_of(column)
    if doubt := column.doubt() if numbers is None or column.is_numeric else None:
        raise RcpError(f"Column {column.name!r} held numbers at the fit, but {doubt[1]}.")
    if numbers is not None and np.isinf(numbers).any():
        raise RcpError(f"Column {column.name!r} holds an infinite number.")
    return np.full(len(column.codes), np.nan) if numbers is None else numbers


@dataclass(frozen=True)
class MatrixEncoder:
    """A matrix whose columns have no names, as it is or with a scale for each."""

    width: int
    scales: tuple[Scale, ...] = ()
    anchor: bool = False

    def encode(self, graph: "Graph") -> Encoded:
        matrix = graph.raw if isinstance(graph.raw, np.ndarray) else graph.features
        has = matrix.shape[1] if isinstance(graph.encoder, MatrixEncoder | None) else "none"
        if has != self.width:
            raise RcpError(
                f"The predictor needs a matrix of {self.width:,} features in the order of the fit, "
                f"and {graph.name} has {has}."
            )
        return self.encode_matrix(matrix), []

    def encode_matrix(self, matrix: Any) -> sparse.csr_array:
        if self.scales:
            dense = matrix.toarray() if sparse.issparse(matrix) else matrix
            pairs = zip(self.scales, dense.T, strict=True)
            matrix = np.column_stack([scale.apply(column) for scale, column in pairs])
        features = sparse.csr_array(matrix, dtype=np.float32)
        return anchored(features) if self.anchor else features


@dataclass(frozen=True, eq=False)
class AdjacencyEncoder:
    """Without features, a node's row of A + I stands in, cut to the nodes that the fit saw."""

    ids: np.ndarray

    def encode(self, graph: "Graph") -> Encoded:
        column = pd.Index(self.ids).get_indexer(graph.node_ids)
        rows = np.flatnonzero(column >= 0)
        entries = np.ones(len(rows), np.float32), (rows, column[rows])
        choice = sparse.csr_array(entries, shape=(graph.num_nodes, len(self.ids)))
        return sparse.csr_array(with_self_loops(graph.adjacency) @ choice).sorted_indices(), []


Encoder = ColumnEncoder | MatrixEncoder | AdjacencyEncoder
