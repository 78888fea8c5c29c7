"""Show what the cache holds, fill it ahead of a class, or clear it."""

import argparse

from rcp_core.base.cache import SECTIONS, cache_dir, cached_files, clear, limit_in_bytes
from rcp_core.base.errors import RcpError
from rcp_core.cli.app import app_module
from rcp_core.cli.console import progress_bar
from rcp_core.cli.flags import add_options
from rcp_core.data.datasets.catalogue import DATASET


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the action and the flags of `rcp cache`."""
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
    """Warm or clear the cache if asked to, and print what it holds."""
    if arguments.action == "warm":
        with progress_bar() as progress:
            app_module("ui.warming").warm(arguments.dataset or DATASET.default, progress)
    elif arguments.dataset:
        raise RcpError("--dataset goes with warm only.")
    elif arguments.action == "clear":
        clear()
    print(f"{cache_dir()} (limit {limit_in_bytes() / 1e6:,.0f} MB, downloads apart)")
    for section in SECTIONS:
        sizes = [status.st_size for status in cached_files(section).values()]
        print(f"{section:<10} {len(sizes):>6,} files {sum(sizes) / 1e6:>9,.1f} MB")
