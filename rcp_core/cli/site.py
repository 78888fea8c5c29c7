"""Write the lessons, Overview, Graph and Playground as a site that any file server can serve."""

import argparse
from pathlib import Path

from rcp_core.base.writing import check_folder, write_folder
from rcp_core.cli.app import app_module
from rcp_core.cli.console import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `rcp site`."""
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="A new or empty folder, or one that this command wrote before.",
    )


def execute(arguments: argparse.Namespace) -> None:
    """Build the site, and write it to the folder."""
    check_folder(arguments.out)  # before anything is trained in vain
    with progress_bar() as progress:
        files = app_module("ui.site").files(progress)
    write_folder(arguments.out, files)
    megabytes = sum(map(len, files.values())) / 1e6
    print(f"Wrote {len(files)} files, {megabytes:.1f} MB, to {arguments.out}. Serve that folder.")
