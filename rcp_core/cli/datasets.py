"""List the graphs, and whether each is at hand."""

import argparse

from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.datasets.published import PublishedFile


def configure(parser: argparse.ArgumentParser) -> None:
    """Add nothing, because `rcp datasets` has no flags."""


def execute(arguments: argparse.Namespace) -> None:
    """Print a line for each graph of the catalogue."""
    for name, dataset in DATASETS.items():
        file = f" [{dataset.source.filename}]" if isinstance(dataset.source, PublishedFile) else ""
        print(f"{name:<10} {dataset.availability:<12} {dataset.description}{file}")
    print("\nFiles are looked for in RCP_DATA_DIR, then in the cache, and else downloaded once.")
