"""Training on Dask workers, which need share no disk with us or with each other."""

import contextlib
import logging
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence

from distributed import Client, KilledWorker, LocalCluster, WorkerPlugin, as_completed, get_worker

from rcp_core.base import cores
from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress
from rcp_core.data.graph import Graph
from rcp_core.models.methods import versions
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings, effective, with_method
from rcp_core.training.plan import starting_point
from rcp_core.training.runs import stream_runs
from rcp_core.training.store import RunStore

CONNECT_SECONDS = 10
# A terminal sends Ctrl-C to our workers too. We stop them ourselves, without their tracebacks.
IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
_one_at_a_time = threading.Lock()  # training sets torch's thread count for the whole process


class GraphHolder(WorkerPlugin):  # type: ignore[misc]
    """Carries the graph to the workers.

    Dask gives a plugin to each worker once, also to one that joins or restarts later.
    """

    def __init__(self, graph: Graph):
        self.graph = graph


@contextlib.contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    """Connect to a Dask scheduler or, if none is given, start a local cluster of `workers`."""
    with contextlib.ExitStack() as stack:
        if scheduler is None:
            local = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                memory_limit=None,
                env=cores.leaving_room(sharers=workers or cores.available()),
                preload=[IGNORE_CTRL_C],
                silence_logs=logging.CRITICAL,
            )
            scheduler = stack.enter_context(local).scheduler_address
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise RcpError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
        yield stack.enter_context(client)


def stream_runs_on(
    client: Client, graph: Graph, wanted: Sequence[Settings], progress: Progress
) -> Iterator[Run]:
    """Do what `stream_runs` does on Dask. One task trains a base model and its later stages."""
    store, asked = RunStore(graph), dict.fromkeys(map(effective, wanted))
    families = defaultdict(list)
    for settings in asked:
        if run := store.get(settings):
            yield run
        else:
            families[with_method(settings, "base")].append(settings)
    if not families:
        return
    holder = f"rcp-graph-{uuid.uuid4().hex}"
    client.register_plugin(GraphHolder(graph), name=holder)
    futures = []
    try:
        for family in families.values():
            starts = map(store.get, filter(None, {starting_point(graph, one) for one in family}))
            known = tuple(filter(None, starts))
            futures.append(client.submit(_train, holder, tuple(family), known, versions()))
        progress("waiting for the workers", 0)
        for done, future in enumerate(as_completed(futures), start=1):
            runs = future.result()
            for run in runs:
                store[run.settings] = run
            progress(f"{done} of {len(futures)} base models and their runs", done / len(futures))
            yield from (run for run in runs if run.settings in asked)
    except KilledWorker as error:
        raise RcpError(
            "One task killed its worker several times, perhaps for lack of memory. "
            "Finished runs are cached."
        ) from error
    finally:
        if client.status == "running":
            client.cancel(futures)
            client.unregister_worker_plugin(holder)


def _train(
    holder: str, wanted: Sequence[Settings], known: Sequence[Run], expected: dict[str, int]
) -> list[Run]:
    """On a worker: the new runs, with the first stages that they needed."""
    if expected != versions():
        raise RcpError("A worker has another version of RCP Explorer. Install the same on all.")
    plugin = get_worker().plugins[holder]
    assert isinstance(plugin, GraphHolder)
    runs = {run.settings: run for run in known}
    with _one_at_a_time:
        list(stream_runs(plugin.graph, wanted, store=runs))
    return list(runs.values())[len(known) :]
