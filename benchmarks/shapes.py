"""Made-up graphs with the sizes of ogbn-arxiv and ogbn-products, and their long tail of degrees."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from rcp_core import Graph

HOMOPHILY = 0.55
SIGNAL = 0.15  # the spread of the classes' centres, against a noise of 1


class Shape(NamedTuple):
    nodes: int
    edges: int
    features: int
    classes: int

    def arrays(self) -> dict[str, np.ndarray]:
        random = np.random.default_rng(0)
        shares = 1 / np.arange(3, self.classes + 3)
        labels = random.choice(self.classes, self.nodes, p=shares / shares.sum())
        by_class, counts = np.argsort(labels, kind="stable"), np.bincount(labels)

        def ends(classes: np.ndarray) -> np.ndarray:
            places = (random.random(len(classes)) ** 2 * counts[classes]).astype(int)
            return by_class[(counts.cumsum() - counts)[classes] + places].astype(np.int32)

        own, other = random.choice(labels, (2, self.edges))
        other = np.where(random.random(self.edges) < HOMOPHILY, own, other)
        centres = SIGNAL * random.standard_normal((self.classes, self.features), dtype=np.float32)
        noise = random.standard_normal((self.nodes, self.features), dtype=np.float32)
        edges = np.column_stack([ends(own), ends(other)])
        return {"edges": edges, "labels": labels, "features": centres[labels] + noise}

    def graph(self) -> Graph:
        return Graph.from_edges(**self.arrays())

    def saved(self, path: Path) -> Path:
        np.savez(path, **self.arrays())
        return path

    def tenth(self) -> "Shape":
        return self._replace(nodes=self.nodes // 10, edges=self.edges // 10)


ARXIV = Shape(169_343, 1_166_243, 128, 40)
PRODUCTS = Shape(2_449_029, 61_859_140, 100, 47)
