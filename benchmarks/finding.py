"""Lists of one class: their recall and their share of false entries, on withheld labels."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from benchmarks.auto_quality import twitch, with_some_labels
from benchmarks.promises import simulated
from rcp_core import Graph, Settings, fit
from rcp_core.predict.policy import Policy

SEEDS, TRIALS = 20, 200
WISHES = ({"recall": 0.8}, {"recall": 0.9}, {"max_error": 0.1}, {"max_error": 0.3})


def measure(title: str, graphs: Iterable[Graph], wanted: str) -> None:
    rows = []
    for seed, graph in enumerate(graphs):
        given = with_some_labels(graph, seed)
        members = (graph.labels == graph.class_names.index(wanted)) & (given.labels < 0)
        predictor = fit(given, Settings(seed=seed))
        prepared = predictor.prepare(given)
        probabilities = predictor.model.predict(prepared.ordered)
        for wish in WISHES:
            policy = Policy(find=wanted, **wish)
            found = predictor.answer_from(prepared, probabilities, 0.1, policy).report.found
            false = (found & ~members).sum() / max(found.sum(), 1)
            figures = {"recall": found[members].mean(), "false": false, "listed": found.sum()}
            rows.append({"asked": str(wish), **figures})
    table = pd.DataFrame(rows).groupby("asked", sort=False).agg(["mean", "sem"])
    print(f"  {title}\n{table.round(3).to_string()}", flush=True)


def rare_class(seed: int) -> Graph:
    chances = np.random.default_rng(seed).beta(0.05, 0.5, 4000).clip(1e-6, 1 - 1e-6)
    return simulated(np.column_stack([1 - chances, chances]), seed)


def main() -> None:
    measure("simulated, 9% in the class", map(rare_class, range(TRIALS)), "1")
    measure("Twitch, partner", [twitch("partner")] * SEEDS, "True")
