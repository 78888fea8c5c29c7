"""Groups of nodes that read no calibration or test label, so that each can have a threshold."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.data import measures
from rcp_core.data.columns import Column, folded, listing
from rcp_core.data.communities import communities
from rcp_core.data.dates import looks_like_dates, unread_date, years_of
from rcp_core.data.graph import Graph
from rcp_core.data.spelling import by_value

Groups = tuple[np.ndarray, Sequence[str]]  # each node's position in a list of names, and the list
MOST_COMMUNITIES, LEAST_COMMUNITY = 12, 0.02  # the second is a share of the nodes
MOST_NUMBERS, NUMBER_BINS = 20, 5  # a column with more numbers or dates is cut into bins
MOST_OFFERED = 100


def binned(values: np.ndarray, bins: Mapping[str, float]) -> Groups:
    """Group the values into bins. NaN falls into the last bin.

    `bins` maps each bin's name to the least value that it takes.
    """
    return np.searchsorted(list(bins.values()), values, side="right") - 1, list(bins)


def by_degree(graph: Graph) -> Groups:
    """Group the nodes by their number of neighbours."""
    bins = {"0": 0, "1": 1, "2": 2, "3–4": 3, "5–8": 5, "9–16": 9, "17–32": 17, "33 or more": 33}
    return binned(measures.degrees(graph), bins)


def by_agreement(graph: Graph, predicted: np.ndarray) -> Groups:
    """Group the nodes by the share of their neighbours that have the same predicted class."""
    bins = {"under 25%": 0, "25–49%": 0.25, "50–74%": 0.5, "75–99%": 0.75, "all": 1}
    return binned(measures.same_class_share(graph, predicted), bins | {"no neighbour": np.inf})


def by_community(graph: Graph) -> Groups:
    """Group the nodes by Leiden's largest communities, with one group for all the rest."""
    found = communities(graph)
    is_large = np.bincount(found) > max(LEAST_COMMUNITY * graph.num_nodes, 1)
    kept = min(int(is_large.sum()), MOST_COMMUNITIES)
    return np.minimum(found, kept), [*(f"community {n + 1}" for n in range(kept)), "the rest"]


def _bin_starts(numbers: np.ndarray) -> np.ndarray:
    return np.nanquantile(numbers, np.arange(NUMBER_BINS) / NUMBER_BINS, method="lower")


def _by_date(column: Column) -> Groups:
    if unread := unread_date(column):
        raise RcpError(f"Cannot group by {column.name!r}: {unread[1]}")
    times, texts = years_of(column), column.texts()
    bins = {f"from {by_value(texts[(times == low).argmax()])}": low for low in _bin_starts(times)}
    return binned(times, bins | {"blank": np.inf})


def by_column(column: Column) -> Groups:
    """Group the nodes by a column's values. Many numbers or dates are cut into bins."""
    if column.is_numeric and len(column.values) > MOST_NUMBERS:
        numbers = column.spread(column.numbers, np.nan)
        lows = _bin_starts(numbers)
        # Two bins under one name would become one, and leave the lower numbers in none.
        namings = ({f"from {low:.{digits}g}": low for low in lows} for digits in range(8, 18))
        bins = next(one for one in namings if len(one) == len(set(lows)))
        return binned(numbers, bins | {"blank": np.inf})
    if len(column.values) > MOST_NUMBERS and looks_like_dates(column):
        return _by_date(column)
    spellings = np.sort(column.values)
    codes, _ = pd.factorize(folded(spellings), sort=True)
    names = spellings[np.unique(codes, return_index=True)[1]].tolist()
    of_value = codes[np.searchsorted(spellings, column.values)]
    return column.spread(of_value, len(names)), [*names, "blank"]


def of_graph(graph: Graph) -> dict[str, Callable[[], Groups]]:
    """Return the groupings that read the edges alone, by their names."""
    return {"degree": partial(by_degree, graph), "community": partial(by_community, graph)}


def _own_columns(graph: Graph) -> dict[str, Column]:
    """The user's columns that may group nodes: neither the ids nor the labels."""
    columns = graph.raw if isinstance(graph.raw, Mapping) else {}
    taken = [graph.read_with.get(role) for role in ("id_column", "label_column")]
    return {name: one for name, one in columns.items() if name not in taken}


def offered_columns(graph: Graph) -> list[str]:
    """Those of the user's columns that make few enough groups to be worth a place in a menu."""
    columns = _own_columns(graph).items()
    return [
        name
        for name, one in columns
        if len(one.values) <= MOST_OFFERED or one.is_numeric or looks_like_dates(one)
    ]


def groups_of(graph: Graph, built_in: Mapping[str, Callable[[], Groups]], by: str) -> Groups:
    """Group the nodes by the column named `by`, or else by the `built_in` grouping of that name."""
    own, (wanted,) = _own_columns(graph), folded([by.strip()])
    if column := own.get(by) or dict(zip(folded(own), own.values(), strict=True)).get(wanted):
        return by_column(column)
    if wanted in built_in:
        return built_in[wanted]()
    of_classes = ["class", "cluster"] if graph.class_names else []
    names = ", ".join([*of_classes, *built_in])
    if by == graph.read_with.get("label_column"):
        raise RcpError(f"{by!r} holds the truth, which new nodes lack. Group by one of {names}.")
    raise RcpError(
        f"Cannot group by {by!r}. Choose {names}"
        + (f", or a column: {listing(own, 30)}." if own else ".")
    )
