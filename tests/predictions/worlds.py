"""Users' models whose probabilities are the true ones, with the labels that an input withholds."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from rcp_core import Graph


def drawn(probabilities, seed):
    draws = np.random.default_rng([seed, 1]).random((len(probabilities), 1))
    return (probabilities.cumsum(axis=1)[:, :-1] < draws).sum(axis=1)


def rows(nodes, classes=6, sharpness=3.0, seed=0):
    """`sharpness` may have a value for each node."""
    noise = np.random.default_rng(seed).normal(size=(nodes, classes))
    return softmax(np.reshape(sharpness, (-1, 1)) * noise, axis=1)


def rare_positives(nodes, seed=0):
    """One node in twenty, which the model all but never predicts."""
    positive = expit(np.random.default_rng(seed).normal(-3.37, 1, nodes))
    return np.column_stack([1 - positive, positive])


def model(probabilities, truth, labelled):
    """Its classes are called 0, 1, …, and its ids are the rows. `labelled` is a mask or a count."""
    if isinstance(labelled, int):
        labelled = np.arange(len(truth)) < labelled
    names = [str(number) for number in range(probabilities.shape[1])]
    graph = Graph.from_edges([], np.where(labelled, truth, -1), probabilities, class_names=names)
    trained = np.zeros(len(truth), bool)
    return replace(graph, **{"own_output": probabilities, "trained": trained, "as_base": False})


def first(graph, nodes):
    return graph.reordered(np.arange(nodes))


def relabelled(graph, truth, labelled):
    return replace(graph, labels=np.where(labelled, truth, -1))


def as_table(graph):
    labels = np.array([*(f"class {name}" for name in graph.class_names), ""])[graph.labels]
    table = pd.DataFrame(graph.own_output).add_prefix("class ")
    return table.assign(id="n" + pd.Series(graph.node_ids), label=labels)


def holds(cells, truth):
    """Whether each list, or its JSON text, has its row's true class."""
    pairs = zip(
        [json.loads(one) if isinstance(one, str) else one for one in cells],
        truth[cells.index],
        strict=True,
    )
    return np.array([bool({str(label), f"class {label}"} & set(cell)) for cell, label in pairs])
