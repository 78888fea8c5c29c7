"""The default fit at the shape of ogbn-products, and a tenth. It needs 16 GB of memory."""

import tempfile
from pathlib import Path

from benchmarks import ours
from benchmarks.commands import measure
from benchmarks.shapes import PRODUCTS, Shape
from benchmarks.timing import race
from rcp_core import Settings

EPOCHS = 5  # more take no more memory


def peak_megabytes(shape: Shape, folder: str) -> float:
    graph, saved = shape.saved(Path(folder, "graph.npz")), Path(folder, "a.rcp")
    commands = [
        ("fit", f"--epochs={EPOCHS}", "--save", saved),
        ("predict", saved, f"--out={folder}/sets.parquet"),
    ]
    return max(
        measure(f"rcp {words[0]}, {shape.nodes:,} nodes", *words, "--graph", graph).megabytes
        for words in commands
    )


def main() -> None:
    shapes = PRODUCTS.tenth(), PRODUCTS
    with tempfile.TemporaryDirectory() as folder:
        low, high = (peak_megabytes(shape, folder) for shape in shapes)
    print(f"  memory grows {high / low:.1f}x", flush=True)
    graphs = [shape.graph() for shape in shapes]
    for name, epoch_of in (
        ("base", ours.base_epoch),
        ("corrector", lambda graph: ours.corrector_epoch(graph, Settings(epochs=1))),
    ):
        race(
            f"{name} epoch, a tenth", epoch_of(graphs[0]), {"whole": epoch_of(graphs[1])}, rounds=3
        )
