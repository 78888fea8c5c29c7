"""The flags that choose between this process, local workers and a cluster."""

import argparse
import contextlib
import functools
from collections.abc import Iterator

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Number, Option
from rcp_core.cli.flags import reader
from rcp_core.training.runs import Runner, stream_runs

WORKERS = Option(1, Number(1, 1024), "Workers", "Train in this many local processes.", "workers")


def add_machine_flags(parser: argparse.ArgumentParser) -> None:
    """Add `--workers` and `--scheduler`, of which only one may be given."""
    group = parser.add_argument_group("more than one process").add_mutually_exclusive_group()
    group.add_argument("--workers", type=reader(WORKERS), metavar="N", help=WORKERS.help)
    group.add_argument("--scheduler", metavar="ADDRESS", help="Train on a running Dask cluster.")


@contextlib.contextmanager
def chosen_runner(arguments: argparse.Namespace) -> Iterator[Runner]:
    """Yield the function that trains runs: in this process, or on Dask if a flag asks for it."""
    if arguments.workers is None and arguments.scheduler is None:
        yield stream_runs
        return
    try:
        from rcp_core.training import cluster
    except ModuleNotFoundError as error:
        raise RcpError(
            "--workers and --scheduler need Dask. Install this project's extra `cluster`, or "
            "pip install 'dask[distributed]'."
        ) from error
    with cluster.connect(arguments.workers, arguments.scheduler) as client:
        yield functools.partial(cluster.stream_runs_on, client)
