"""A small graph with a number to predict, whose noise grows with one feature."""

import numpy as np
import pandas as pd

from rcp_core import Settings, read_graph

QUICK = {"epochs": 40}


def quick(method, **more):
    corrector = {"corrector_epochs": 30} if method == "cf-gnn" else {}
    return Settings(method=method, **QUICK | corrector | more)


def tables(nodes=600, seed=0):
    """Houses along a street: the price follows the place and the area, and large ones vary more."""
    random = np.random.default_rng(seed)
    place, area = np.arange(nodes), random.uniform(0, 1, nodes)
    price = (
        100 + 30 * np.sin(place / 25) + 40 * area + (1 + 12 * area**2) * random.normal(size=nodes)
    )
    ids = np.char.add("h", place.astype(str))
    houses = pd.DataFrame(
        {"id": ids, "area": area, "side": np.where(place % 2, "odd", "even"), "price": price}
    )
    pairs = np.concatenate([np.column_stack([ids[:-gap], ids[gap:]]) for gap in (1, 2, 3)])
    return houses, pd.DataFrame(pairs, columns=["source", "target"])


def street(houses=None, **more):
    usual, edges = tables(600 if houses is None else len(houses))
    choices = more if "like" in more else {"value_column": "price"} | more
    return read_graph(nodes=usual if houses is None else houses, edges=edges, **choices)


def covered(table, values):
    return (table["low"] <= values) & (values <= table["high"])
