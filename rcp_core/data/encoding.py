"""How a graph's own data became its features, kept so that a newer graph gets the same ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, Column, folded, listing
from rcp_core.data.matrices import to_csr, with_self_loops
from rcp_core.data.spelling import positions
from rcp_core.data.text import WordEncoder

TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
NEAR = 10  # within this factor of the fitted size; the two readings are 1,000 times apart
ROWS_AT_ONCE = 2**14  # a block of a large matrix stays in the processor's cache
Encoded = tuple[sparse.csr_array, list[str]]  # the features, and what a user should know of them


class Encodable(Protocol):
    """What an encoder reads of a `Graph`."""

    @property
    def name(self) -> str:
        """What messages call the graph."""

    @property
    def adjacency(self) -> sparse.csr_array:
        """(nodes, nodes) its edges."""

    @property
    def features(self) -> sparse.csr_array:
        """(nodes, features) its own feature matrix."""

    @property
    def node_ids(self) -> np.ndarray:
        """(nodes,) its ids, as text."""

    @property
    def raw(self) -> Mapping[str, Column] | None:
        """The columns of the file that it was read from, if any."""

    @property
    def encoder(self) -> object:
        """The encoder that made its features."""


@dataclass(frozen=True)
class Scale:
    """How one column of numbers is scaled.

    Flags and mostly-zero columns are only divided, so they stay sparse. Others are also centred,
    and their long tails are compressed.
    """

    spread: float
    centre: float | None = None

    @classmethod
    def fit(cls, numbers: np.ndarray) -> "Scale":
        """Choose the scale for these numbers. NaN is ignored."""
        known = numbers[~np.isnan(numbers)].astype(np.float64)
        if not known.any():
            return cls(1.0)
        if np.isin(known, (0, 1)).all() or np.count_nonzero(known) < len(known) / 2:
            return cls(float(np.abs(known).max()))
        low, middle, high = np.quantile(known, (0.16, 0.5, 0.84))
        return cls(float((high - low) / 2 or known.std() or 1), float(middle))

    def apply(self, numbers: np.ndarray) -> np.ndarray:
        """Return the scaled numbers in float32, with 0 for NaN."""
        values = (numbers.astype(np.float64) - (self.centre or 0)) / self.spread
        values = values if self.centre is None else np.arcsinh(values)
        return np.nan_to_num(values).astype(np.float32)

    def reading_of(self, column: Column) -> Column:
        """Read an ambiguous `4.027` as about 4 or about 4,000, whichever is of the fitted size."""
        if not any(map(GROUPED.fullmatch, column.values[:3000])):
            return column
        readings = [replace(column, decimal=sign) for sign in ".,"]
        differ = np.abs(readings[0].numbers - readings[1].numbers) > 0
        size, quantile = abs(self.centre or 0) + self.spread, 1 if self.centre is None else 0.84
        for reading in readings if differ.any() else ():
            if size / NEAR < np.quantile(np.abs(reading.numbers[differ]), quantile) < size * NEAR:
                return reading
        return column


def numbers_of(column: Column) -> np.ndarray | None:
    """(rows,) with NaN for a blank, or None for a column of categories."""
    if column.is_numeric:
        return column.spread(column.numbers, np.nan)
    truths = [TRUTHS.get(text.casefold()) for text in column.values]
    return None if None in truths else column.spread(truths, np.nan)


def needs_anchor(values: np.ndarray) -> bool:
    """Whether any value is neither 0 nor 1, so that the features need `anchored`."""
    return not ((values == 1) | (values == 0)).all()


def anchored(features: sparse.csr_array) -> sparse.csr_array:
    """Append a column of ones, so that numbers keep their size when rows get unit length."""
    ones = sparse.csr_array(np.ones((features.shape[0], 1), np.float32))
    return sparse.hstack([features, ones], format="csr")


@dataclass(frozen=True)
class ColumnEncoder:
    """Encodes named columns: numbers are scaled, and each category gets a feature of its own."""

    columns: Mapping[str, "ColumnEncoding"]
    anchor: bool

    def encode(self, graph: Encodable) -> Encoded:
        """Return a later graph's features, made as at the fit, and any warnings."""
        return self.encode_columns(self.columns_in(graph))

    def columns_in(self, graph: Encodable) -> dict[str, Column]:
        """A later graph's columns, under the fit's names and with its reading of numbers."""
        own = graph.raw or {}
        spelled = dict(zip(folded(own), own.values(), strict=True))
        names = zip(self.columns, folded(self.columns), strict=True)
        found = {name: one for name, alike in names if (one := own.get(name) or spelled.get(alike))}
        if missing := [name for name in self.columns if name not in found]:
            noun = "columns" if len(missing) > 1 else "column"
            raise RcpError(
                f"The predictor needs the {noun} {listing(missing)}, which {graph.name} lacks."
                + (f" It has {listing(own, 30)}." if own else "")
            )
        for name, how in self.columns.items():
            if why := _why_unusable(found[name], how):
                raise RcpError(
                    f"The predictor needs the column {name!r}, which in {graph.name} {why}. Give "
                    "it as it was at the fit, or fit again without it."
                )
            if isinstance(how, Scale):
                found[name] = how.reading_of(found[name])
        return found

    def encode_columns(self, columns: Mapping[str, Column]) -> Encoded:
        """Return the features of these columns, and warnings of categories that are new."""
        blocks, warnings = [], []
        for name, how in self.columns.items():
            column = columns[name]
            if isinstance(how, Scale):
                blocks.append(sparse.csc_array(how.apply(_finite_numbers(column))[:, None]))
                continue
            if isinstance(how, MatrixEncoder | WordEncoder):
                blocks.append(sparse.csc_array(how.encode_column(column)))
                continue
            kinds = _categories(column, how)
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


def _categories(column: Column, known: tuple[str, ...]) -> np.ndarray:
    return positions(folded(column.values), known)


def _why_unusable(column: Column, how: "ColumnEncoding") -> str | None:
    """Why a later column is as good as missing."""
    if isinstance(how, tuple) and column.filled:
        if (_categories(column, how) >= 0).any():
            return None
        return (
            f"has none of the fit's categories, such as {listing(how[:3])}, but "
            f"{listing(column.values, 3)}"
        )
    is_blank = not column.words.any() and np.isnan(column.numbers).all()
    return "is blank in every row" if is_blank else None


def _finite_numbers(column: Column) -> np.ndarray:
    numbers = numbers_of(column)
    if doubt := column.doubt() if numbers is None or column.is_numeric else None:
        raise RcpError(f"Column {column.name!r} held numbers at the fit, but {doubt[1]}.")
    if numbers is not None and np.isinf(numbers).any():
        raise RcpError(f"Column {column.name!r} holds an infinite number.")
    return np.full(len(column.codes), np.nan) if numbers is None else numbers


@dataclass(frozen=True)
class MatrixEncoder:
    """Encodes a vector for each node: as it is, or with a scale for each of its entries."""

    width: int
    scales: tuple[Scale, ...] = ()
    anchor: bool = False
    column: str = ""  # where a table held the vectors

    @classmethod
    def fit(cls, column: Column, *, alone: bool) -> "MatrixEncoder":
        """Choose the scales, unless the vectors are mostly zero. `alone`: no other feature."""
        matrix, plain = column.vectors(), cls(column.width, column=column.name)
        blanks = 0 if sparse.issparse(matrix) else np.count_nonzero(np.isnan(matrix))
        if sparse.issparse(matrix) or 2 * np.count_nonzero(matrix) < matrix.size + blanks:
            return plain
        scales = tuple(map(Scale.fit, matrix.T))
        scaled = (scale.apply(one) for scale, one in zip(scales, matrix.T, strict=True))
        return replace(plain, scales=scales, anchor=alone and any(map(needs_anchor, scaled)))

    def encode(self, graph: Encodable) -> Encoded:
        """Find the vectors in a later graph, and return them scaled as at the fit."""
        if graph.encoder == self:
            return graph.features, []
        columns = [one for one in (graph.raw or {}).values() if one.width]
        named = [one for one in columns if one.name == self.column]
        fitting = named or [one for one in columns if one.width == self.width] or columns[:1]
        if len(fitting) == 1:
            return to_csr(self.encode_column(fitting[0])), []
        is_plain = not columns and isinstance(graph.encoder, MatrixEncoder | None)
        if (has := graph.features.shape[1] if is_plain else "none") != self.width:
            source = f" (it was {self.column!r})" if self.column else ""
            raise RcpError(
                f"The predictor needs a matrix of {self.width:,} features in the order of the fit"
                f"{source}, and {graph.name} has {has}."
            )
        return to_csr(self._applied(graph.features)), []

    def encode_column(self, column: Column) -> np.ndarray | sparse.csr_array:
        """Return a column's vectors, scaled. Refuse a wrong width or an infinite number."""
        if column.width != self.width:
            raise RcpError(
                f"The predictor needs a matrix of {self.width:,} features in the order of the fit, "
                f"and {column.name!r} has {column.width or 'none'}."
            )
        matrix = column.vectors()
        if not sparse.issparse(matrix) and np.isinf(matrix).any():
            raise RcpError(f"Column {column.name!r} holds an infinite number.")
        return self._applied(matrix)

    def _applied(self, matrix: Any) -> np.ndarray | sparse.csr_array:
        """Scale the matrix into float32, in blocks, so that no copy is held beside the result."""
        if not self.scales:
            features = to_csr(matrix)
            features.data[np.isnan(features.data)] = 0
            features.eliminate_zeros()
            return features
        dense = np.ones((matrix.shape[0], self.width + self.anchor), np.float32)
        for first in range(0, len(dense), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            block = matrix[rows].toarray() if sparse.issparse(matrix) else matrix[rows]
            for at, scale in enumerate(self.scales):
                dense[rows, at] = scale.apply(block[:, at])
        return dense


@dataclass(frozen=True, eq=False)
class AdjacencyEncoder:
    """Without features, a node's row of A + I stands in, cut to the nodes that the fit saw."""

    ids: np.ndarray

    def encode(self, graph: Encodable) -> Encoded:
        """Return the rows of A + I, with a column for each node that the fit saw."""
        column = pd.Index(self.ids).get_indexer(graph.node_ids)
        rows = np.flatnonzero(column >= 0)
        entries = np.ones(len(rows), np.float32), (rows, column[rows])
        choice = sparse.csr_array(entries, shape=(len(column), len(self.ids)))
        return sparse.csr_array(with_self_loops(graph.adjacency) @ choice).sorted_indices(), []


ColumnEncoding = Scale | MatrixEncoder | WordEncoder | tuple[str, ...]  # the last: categories
Encoder = ColumnEncoder | MatrixEncoder | AdjacencyEncoder
