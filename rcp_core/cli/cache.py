"""Show what the cache holds, or clear it."""

import argparse

from rcp_core.cache import SECTIONS, cache_dir, cached_files
from rcp_core.errors import RcpError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("info", "clear"),
        default="info",
        help="clear removes all but the downloaded graphs, which may be hard to get again",
    )


def execute(arguments: argparse.Namespace) -> None:
    if arguments.action == "clear":
        _clear()
    print(cache_dir())
    for section in SECTIONS:
        sizes = [path.stat().st_size for path in cached_files(section)]
        print(f"{section:<10} {len(sizes):>6,} files {sum(sizes) / 1e6:>9,.1f} MB")


def _clear() -> None:
    for section in set(SECTIONS) - {"downloads"}:
        for path in cached_files(section):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise RcpError(f"Cannot remove {path}: {error.strerror}.") from error
