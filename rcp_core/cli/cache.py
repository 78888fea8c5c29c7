"""Show what the cache holds, fill it ahead of a class, or clear it."""

import argparse

from rcp_core import lessons
from rcp_core.cache import SECTIONS, cache_dir, cached_files, clear, limit_in_bytes
from rcp_core.cli.display import progress_bar
from rcp_core.cli.flags import add_options
from rcp_core.diagnosis import drift
from rcp_core.errors import RcpError
from rcp_core.evaluation.selection import FEWEST_SEEDS, PAPER_GRID, SLIDER_GRID, grid
from rcp_core.execution.filming import stream_films
from rcp_core.execution.store import RunStore
from rcp_core.execution.training import stream_runs
from rcp_core.graphs.catalogue import DATASET, load_graph
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.layout import cached_layout
from rcp_core.playground import take
from rcp_core.progress import portion
from rcp_core.settings import Settings, over_seeds


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("info", "warm", "clear"),
        default="info",
        help="warm trains the lessons, the class in docs/teaching.md, every step of the tau, "
        "lambda and kappa sliders, and the Tune and Shift pages; clear removes what rcp "
        "wrote, except the downloaded graphs, which may be hard to get again",
    )
    add_options(parser, "what to warm", [DATASET])


def execute(arguments: argparse.Namespace) -> None:
    if arguments.action == "warm":
        _warm(arguments.dataset or DATASET.default)
    elif arguments.dataset:
        raise RcpError("--dataset goes with warm only.")
    elif arguments.action == "clear":
        clear()
    print(f"{cache_dir()} (limit {limit_in_bytes() / 1e6:,.0f} MB, downloads apart)")
    for section in SECTIONS:
        sizes = [about.st_size for about in cached_files(section).values()]
        print(f"{section:<10} {len(sizes):>6,} files {sum(sizes) / 1e6:>9,.1f} MB")


def _warm(name: str) -> None:
    tuned = [run for one in grid(Settings(), PAPER_GRID) for run in over_seeds(one, FEWEST_SEEDS)]
    with progress_bar() as progress:
        graph = load_graph(name, progress=progress)
        work: list[tuple[Graph, list[Settings]]] = [
            (graph, grid(Settings(), SLIDER_GRID) + tuned),
            *lessons.models(),
        ]
        shown = [of for of, _ in work]
        work.append((drift.opening(), [lessons.BASE, Settings()]))
        for done, (of, wanted) in enumerate(work):
            step = portion(progress, done / len(work), (done + 1) / len(work), f"{of.name}: ")
            for _ in stream_runs(of, wanted, step, RunStore(of, must_save=True)):
                pass
            if of in shown:  # Shift draws no graph
                cached_layout(of.adjacency)
        for layout, takes in lessons.TAKES.items():
            list(stream_films(load_graph("plane", layout=layout), [*takes, take()], progress))
