"""Record what each method trains to, so that a test notices a change without a new version.

    python -m scripts.record_methods

Training is cut short, because over many epochs the rounding of another processor grows into
another result. The schedules that would have been followed are recorded in its place.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from rcp_core import Graph, Settings, load_graph
from rcp_core.models.learning.loop import Schedule
from rcp_core.models.methods import METHODS
from rcp_core.models.setting_groups import BACKBONES
from rcp_core.training.runs import stream_runs

RECORD = Path(__file__).parents[1] / "tests" / "fixtures" / "method-results.json"
EPOCHS = 8
TOLERANCE = 2e-5  # of a probability; rounding stays well below it
SHORT = Settings(epochs=EPOCHS, corrector_epochs=EPOCHS, device="cpu")


@cache
def graphs() -> dict[str, Graph]:
    """One for each form in which features are multiplied, and one with many labels."""
    dense = load_graph("synthetic", size=200, classes=4, homophily=0.7, noise=0.8)
    edges, random = np.transpose(dense.adjacency.nonzero()), np.random.default_rng(0)
    rates = random.random((4, 200)) * 0.04
    patterns = random.random((12, 40))[dense.labels * 3 + np.arange(200) % 3] < 0.4
    return {
        "dense": dense,
        "sparse": Graph.from_edges(
            edges, dense.labels, random.random((200, 200)) < rates[dense.labels]
        ),
        "patterns": Graph.from_edges(edges, dense.labels, patterns),
        "large": load_graph("synthetic", size=11_000, classes=2),
    }


def cases(method: str) -> Iterator[tuple[str, Graph, Settings]]:
    settings = replace(SHORT, method=method)
    for name, graph in graphs().items():
        if name != "large" or method in ("base", "fold-ensemble"):
            yield name, graph, settings
    if "goal" in METHODS[method].uses:
        yield "goal", graphs()["dense"], replace(settings, goal="class")
    if method == "base":
        for backbone in BACKBONES:
            yield backbone, graphs()["sparse"], replace(settings, backbone=backbone, layers=3)


def measure(method: str) -> dict[str, Any]:
    """The method's version, its schedules, and a few numbers for each case."""
    schedules = set()

    def cut_short(schedule: Schedule, name: str) -> Any:
        if name not in ("epochs", "warm_up"):  # the last epoch is kept, as a near tie could flip
            return object.__getattribute__(schedule, name)
        fields = vars(schedule)
        numbers = ("epochs", "patience", "learning_rate", "decay", "warm_up")
        schedules.add(" ".join(f"{fields[one]:g}" for one in numbers))
        return min(fields["epochs"], EPOCHS)

    results = {}
    with mock.patch.object(Schedule, "__getattribute__", cut_short):
        for name, graph, settings in cases(method):
            (run,) = stream_runs(graph, [settings], store={})
            results[name] = _summary(run.probabilities)
    return {"version": METHODS[method].version, "schedules": sorted(schedules), **results}


def _summary(probabilities: np.ndarray) -> list[float]:
    """Each number moves by about as much as a typical probability does."""
    waves = np.cos(np.outer([1, 2, 3, 5], np.arange(probabilities.size) ** 2))
    return (waves @ probabilities.ravel() / np.sqrt(probabilities.size)).round(7).tolist()


def differences(recorded: dict[str, Any], measured: dict[str, Any]) -> list[str]:
    """The cases of both that differ by more than rounding."""

    def same(name: str) -> bool:
        if name in ("version", "schedules"):
            return recorded[name] == measured[name]
        return np.allclose(recorded[name], measured[name], rtol=0, atol=TOLERANCE)

    return [name for name in measured if name in recorded and not same(name)]


def main() -> None:
    old = json.loads(RECORD.read_text(encoding="utf-8")) if RECORD.exists() else {}
    new = {method: measure(method) for method in METHODS}
    for method in new.keys() & old.keys():
        if new[method]["version"] <= old[method]["version"]:
            if changed := differences(old[method], new[method]):
                sys.exit(f"{method} has changed ({', '.join(changed)}). Raise its version first.")
            new[method] |= old[method]  # so that small steps cannot add up unseen
    lines = [f"{json.dumps(method)}: {json.dumps(one)}" for method, one in new.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
