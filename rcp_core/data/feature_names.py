"""From a graph's encoded features back to the user's columns, so that a message can name them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rcp_core.data.columns import BLANK
from rcp_core.data.encoding import ColumnEncoder, Encoder, MatrixEncoder, Scale, numbers_of
from rcp_core.data.graph import Graph


@dataclass(frozen=True)
class Feature:
    """One column of the feature matrix."""

    name: str  # as it stands inside a sentence
    title: str  # as it stands in a list
    scale: Scale | None = None

    def encode(self, value: float) -> float:
        """Scale one value that is in the user's own units."""
        return value if self.scale is None else float(self.scale.apply(np.array([value]))[0])

    def decode(self, encoded: np.ndarray) -> np.ndarray:
        """Undo the scaling, so that the values are in the user's own units."""
        if self.scale is None:
            return encoded
        if self.scale.centre is None:
            return encoded * self.scale.spread
        return np.sinh(encoded.astype(float)) * self.scale.spread + self.scale.centre


def features_of(encoder: Encoder | None) -> list[Feature]:
    """Describe the feature matrix's columns in order, without its column of ones.

    A graph that was given no features has none.
    """
    if isinstance(encoder, MatrixEncoder):
        return list(_vector(encoder))
    if not isinstance(encoder, ColumnEncoder):
        return []
    found: list[Feature] = []
    for name, how in encoder.columns.items():
        if isinstance(how, Scale):
            found.append(Feature(repr(name), name, how))
        elif isinstance(how, MatrixEncoder):
            found.extend(_vector(how))
        elif isinstance(how, tuple):
            found.extend(
                Feature(f"share with {name!r} = {one!r}", f"{name} = {one}") for one in how
            )
    return found


def _vector(encoder: MatrixEncoder) -> Iterator[Feature]:
    source = f" of {encoder.column!r}" if encoder.column else ""
    for at in range(encoder.width):
        name = f"feature {at + 1}{source}"
        yield Feature(name, name, encoder.scales[at] if encoder.scales else None)


def blank_cells(graph: Graph, encoder: Encoder | None) -> Iterator[tuple[str, np.ndarray]]:
    """Each column that the encoder reads and that has a blank, with (nodes,) bool for those."""
    if not isinstance(encoder, ColumnEncoder):
        return
    for name, column in encoder.columns_in(graph).items():
        numbers = numbers_of(column) if isinstance(encoder.columns[name], Scale) else None
        is_blank = column.codes == BLANK if numbers is None else np.isnan(numbers)
        if is_blank.any():
            yield name, is_blank
