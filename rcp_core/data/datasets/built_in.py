"""The graphs that need no download."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rcp_core.base.options import Number, option, validate
from rcp_core.base.randomness import stream
from rcp_core.data.columns import Column
from rcp_core.data.datasets.plane import LAYOUTS
from rcp_core.data.encoding import ColumnEncoder, Scale
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import from_arrays

FILES = Path(__file__).parent / "files"
PUBMED_WORDS = 500
DIGIT_NEIGHBOURS = 5
VISIBLE_ROWS = 4
COUNTY_COLUMNS = (
    *("population", "birth_rate", "death_rate", "migration_rate"),
    *("bachelor_rate", "unemployment_rate"),
)
INCOME = "median_income"
SYNTHETIC_DEGREE = 8
SYNTHETIC_FEATURES = 32


def articles() -> Graph:
    """Load the Wikipedia articles, with their titles as ids and their words as features."""
    with np.load(FILES / "articles.npz", allow_pickle=False) as file:
        vocabulary = tuple(file["vocabulary"].tolist())
        graph = Graph.from_edges(
            file["edges"].T,
            file["labels"],
            np.unpackbits(file["words"], axis=1, count=len(vocabulary)),
            class_names=file["class_names"].tolist(),
            node_ids=file["titles"],
            name="articles",
        )
    return replace(graph, vocabulary=vocabulary)


def cora() -> Graph:
    """Load the Cora citation graph from the file that ships with the package."""
    with np.load(FILES / "cora.npz", allow_pickle=False) as file:
        return Graph.from_edges(
            file["edges"],
            file["labels"],
            from_arrays(file, "words"),
            class_names=file["class_names"].tolist(),
            node_ids=file["ids"],
            name="cora",
        )


def counties() -> Graph:
    """Load the US counties, with their columns as if they had been read from a table."""
    with np.load(FILES / "counties.npz", allow_pickle=False) as file:
        cells = dict(file)
    edges, cells["state"] = cells.pop("edges"), np.strings.rpartition(cells["name"], ", ")[2]
    raw = {name: Column.of(name, values) for name, values in cells.items()}
    encoder = ColumnEncoder({name: Scale.fit(cells[name]) for name in COUNTY_COLUMNS}, anchor=True)
    features, _ = encoder.encode_columns(raw)
    graph = Graph.from_edges(edges, None, features, values=cells[INCOME], node_ids=cells["fips"])
    read_with = {"id_column": "fips", "label_column": INCOME, "value_column": INCOME}
    return replace(graph, name="counties", notes=(), encoder=encoder, raw=raw, read_with=read_with)


def pubmed_years() -> Graph:
    """Load the PubMed citation graph, with each paper's year as its time."""
    with np.load(FILES / "pubmed-years.npz", allow_pickle=False) as file:
        labels, names = file["labels"], file["class_names"].tolist()
        words = np.unpackbits(file["words"], axis=1, count=PUBMED_WORDS)
        graph = Graph.from_edges(file["edges"], labels, words, class_names=names)
        return replace(graph, name="pubmed-years", times=file["years"].astype(np.float64))


def digit_pictures() -> tuple[np.ndarray, np.ndarray]:
    """(nodes, 8, 8) grey levels from 0 to 16, and each picture's digit."""
    from sklearn.datasets import load_digits  # a slow import that only this graph needs

    bunch = load_digits()
    return bunch.images, bunch.target


def digits() -> Graph:
    """Build a nearest-neighbour graph of handwritten digits from the upper half of each picture."""
    pictures, labels = digit_pictures()
    visible = pictures[:, :VISIBLE_ROWS].reshape(len(pictures), -1)
    # Whole-number distances and a stable sort break ties the same way on every machine.
    lengths = (visible**2).sum(axis=1)
    distances = lengths[:, None] + lengths - 2 * visible @ visible.T
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argsort(axis=1, kind="stable")[:, :DIGIT_NEIGHBOURS]
    edges = np.column_stack([np.arange(len(visible)).repeat(DIGIT_NEIGHBOURS), nearest.ravel()])
    return Graph.from_edges(edges, labels, visible - visible.mean(axis=0), name="digits")


@dataclass(frozen=True, kw_only=True)
class DatasetParams:
    """The parameters of the generated graphs. `Dataset.params` says which each graph reads."""

    size: int = option(2000, Number(100, 1_000_000), "Nodes", "How many nodes the graph has.")
    classes: int = option(5, Number(2, 26), "Classes", "How many classes, all about equally large.")
    homophily: float = option(
        0.6, Number(0, 1), "Homophily", "The share of edges that join two nodes of one class."
    )
    noise: float = option(
        1.0,
        Number(0, 10),
        "Feature noise",
        "How far features scatter around their class's centre, which is at distance 1 from zero.",
    )
    layout: str = option("strays", LAYOUTS, "Layout", "Where the points of the plane lie.")

    def __post_init__(self) -> None:
        validate(self)


def synthetic(params: DatasetParams) -> Graph:
    """A block model with Gaussian features, in time and memory linear in its size."""
    random = stream(0, "synthetic")
    labels = np.sort(np.arange(params.size) % params.classes)
    counts = np.bincount(labels)
    sources = random.integers(params.size, size=params.size * SYNTHETIC_DEGREE // 2)
    crosses = random.random(len(sources)) >= params.homophily
    steps = crosses * random.integers(1, params.classes, size=len(sources))
    blocks = (labels[sources] + steps) % params.classes
    targets = (counts.cumsum() - counts)[blocks] + random.integers(counts[blocks])
    centres = np.linalg.qr(random.normal(size=(SYNTHETIC_FEATURES, params.classes)))[0].T
    scatter = random.standard_normal((params.size, SYNTHETIC_FEATURES), dtype=np.float32)
    return Graph.from_edges(
        np.column_stack([sources, targets]),
        labels,
        centres.astype(np.float32)[labels] + params.noise * scatter,
        class_names=[f"Class {chr(ord('A') + index)}" for index in range(params.classes)],
        name="synthetic",
    )
