"""The table of datasets. The app, the command line and the docs all read it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Option
from rcp_core.base.progress import Progress, silent
from rcp_core.data.datasets import built_in
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.datasets.plane import plane
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.data.graph import Graph

CITATIONS = "https://github.com/abojchevski/graph2gauss/raw/master/data/"
BENCHMARK = "https://github.com/shchur/gnn-benchmark/raw/master/data/npz/"


@dataclass(frozen=True)
class Dataset:
    """One graph of the catalogue: how it is described, where it comes from, and its parameters."""

    title: str
    description: str
    credit: str
    source: Callable[[DatasetParams], Graph] | PublishedFile
    params: tuple[str, ...] = ()
    is_number: bool = False  # whether a number is to be predicted; known before it is loaded

    @property
    def availability(self) -> str:
        """Where the graph is now: "built in", "on disk" or "to download"."""
        if not isinstance(self.source, PublishedFile):
            return "built in"
        return "on disk" if self.source.local_path() else "to download"


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


CORA_ML_CLASSES = _names(
    "Case Based, Theory, Genetic Algorithms, Probabilistic Methods, Neural Networks, "
    "Rule Learning, Reinforcement Learning"
)
COMPUTERS_CLASSES = _names(
    "Desktops, Data Storage, Laptops, Monitors, Computer Components, Video Projectors, Routers, "
    "Tablets, Networking Products, Webcams"
)
PHOTO_CLASSES = _names(
    "Film Photography, Digital Cameras, Binoculars & Scopes, Lenses, Tripods & Monopods, "
    "Video Surveillance, Lighting & Studio, Flashes"
)
CS_CLASSES = _names(
    "Bioinformatics, Machine Learning, Computer Vision, NLP, Graphics, Networks, Security, "
    "Databases, Data Mining, Game Theory, HCI, Information Theory, Medical Informatics, Robotics, "
    "Theoretical CS"
)
PHYSICS_CLASSES = _names("Phys Rev D, Phys Rev A, Phys Rev B, Phys Rev C, Phys Rev E")

DATASETS = {
    "cora": Dataset(
        "Cora",
        "Machine-learning papers joined by citations, classed by topic.",
        "McCallum et al. 2000; Sen et al. 2008",
        lambda _: built_in.cora(),
    ),
    "articles": Dataset(
        "Articles",
        "Wikipedia articles joined by their links, classed by subject.",
        "West, Pineau and Precup 2009; West and Leskovec 2012; Wikipedia's contributors",
        lambda _: built_in.articles(),
    ),
    "counties": Dataset(
        "US counties",
        "Counties joined where they share a border. The number to predict is their median income.",
        "US Census Bureau; US Department of Agriculture; Jia and Benson 2020",
        lambda _: built_in.counties(),
        is_number=True,
    ),
    "digits": Dataset(
        "Digits",
        "Handwritten digits with the lower half hidden, joined to their 5 nearest look-alikes.",
        "Alpaydin and Kaynak 1998, through scikit-learn",
        lambda _: built_in.digits(),
    ),
    "synthetic": Dataset(
        "Synthetic",
        "A block model with parameters for size, classes, homophily and feature noise.",
        "generated",
        built_in.synthetic,
        ("size", "classes", "homophily", "noise"),
    ),
    "plane": Dataset(
        "Plane",
        "Points in a plane, joined to their 10 nearest; made to show what conformal training does.",
        "generated",
        lambda params: plane(params.layout),
        ("layout",),
    ),
    "pubmed-years": Dataset(
        "PubMed by year",
        "Papers from 1964 to 2010 on Type 1, Type 2 or experimental diabetes, split by time.",
        "Namata et al. 2012; Passos, Carlini and Trani 2024",
        lambda _: built_in.pubmed_years(),
    ),
    "cora-ml": Dataset(
        "Cora-ML",
        "Another cut of the Cora papers: the graph that the paper calls Cora.",
        "McCallum et al. 2000; Bojchevski and Günnemann 2018",
        PublishedFile(CITATIONS + "cora_ml.npz", 2995, 7, CORA_ML_CLASSES),
    ),
    "dblp": Dataset(
        "DBLP",
        "Computer-science papers joined by citations, classed by research area.",
        "Pan et al. 2016; Bojchevski and Günnemann 2018",
        PublishedFile(CITATIONS + "dblp.npz", 17716, 4),
    ),
    "citeseer": Dataset(
        "CiteSeer",
        "Papers joined by citations, in hundreds of separate components.",
        "Giles et al. 1998; Bojchevski and Günnemann 2018",
        PublishedFile(CITATIONS + "citeseer.npz", 4230, 6),
    ),
    "pubmed": Dataset(
        "PubMed",
        "Papers on diabetes joined by citations.",
        "Sen et al. 2008; Bojchevski and Günnemann 2018",
        PublishedFile(
            CITATIONS + "pubmed.npz",
            19717,
            3,
            ("Experimental", "Type 1", "Type 2"),
            (4103, 7875, 7739),  # as in the original of Namata et al. 2012
        ),
    ),
    "computers": Dataset(
        "Amazon Computers",
        "Computer products, joined when often bought together.",
        "McAuley et al. 2015; Shchur et al. 2018",
        PublishedFile(BENCHMARK + "amazon_electronics_computers.npz", 13752, 10, COMPUTERS_CLASSES),
    ),
    "photo": Dataset(
        "Amazon Photo",
        "Photography products, joined when often bought together.",
        "McAuley et al. 2015; Shchur et al. 2018",
        PublishedFile(BENCHMARK + "amazon_electronics_photo.npz", 7650, 8, PHOTO_CLASSES),
    ),
    "cs": Dataset(
        "Coauthor CS",
        "Computer scientists, joined when they wrote a paper together.",
        "Microsoft Academic Graph; Shchur et al. 2018",
        PublishedFile(BENCHMARK + "ms_academic_cs.npz", 18333, 15, CS_CLASSES),
    ),
    "physics": Dataset(
        "Coauthor Physics",
        "Physicists, joined when they wrote a paper together.",
        "Microsoft Academic Graph; Shchur et al. 2018",
        PublishedFile(BENCHMARK + "ms_academic_phy.npz", 34493, 5, PHYSICS_CLASSES),
    ),
}

DATASET = Option("cora", DATASETS, "Dataset", "The graph whose nodes are predicted.", "dataset")


def params_of(name: str) -> tuple[str, ...]:
    """Return the names of a dataset's parameters. A name outside the catalogue has none."""
    return DATASETS[name].params if name in DATASETS else ()


def load_graph(name: str, *, progress: Progress = silent, **params: Any) -> Graph:
    """Load a graph of the catalogue, and download it first if need be.

    Args:
        name: One of those that `rcp datasets` lists.
        progress: Called now and then with what is being done, and the finished share.
        **params: `size`, `classes`, `homophily` and `noise`, for "synthetic"; `layout` for "plane".

    Returns:
        The graph.

    Example:
        >>> load_graph("cora")
        Graph('cora', 2708 nodes, 5278 edges, 7 classes)
    """
    source, own = DATASETS[DATASET.check(name)].source, DATASETS[name].params
    if unknown := [param for param in params if param not in own]:
        known = (
            f"{key} has {', '.join(one.params)}" for key, one in DATASETS.items() if one.params
        )
        raise RcpError(f"{name} has no parameter {', '.join(unknown)}. Only {'; '.join(known)}.")
    if isinstance(source, PublishedFile):
        return source.load(name, progress)
    return source(DatasetParams(**params))
