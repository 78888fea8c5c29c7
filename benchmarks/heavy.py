"""One visitor trains the heaviest settings that a link allows, while others ask for the default."""

import asyncio
import time
from urllib.parse import urlencode

import psutil

from benchmarks.classroom import Visitor, visit, watch_memory
from rcp_core import Settings, load_graph
from rcp_core.models.setting_groups import BACKBONES
from rcp_core.training.jobs.queue import FIRST_TURN_SECONDS
from rcp_core.training.memory_estimate import MOST_BYTES, peak_bytes
from tests.browser import driving

DIALS = {"size": 50_000, "classes": 26}
ENDLESS = {"epochs": 10_000, "patience": 10_000}
ANSWER_SECONDS, CANCEL_SECONDS, TOTAL_MEGABYTES = 20, 3, 7000  # the last is in docs/hosting.md


def heaviest() -> dict[str, object]:
    """The network with the highest estimate that the app still takes, on the largest dials."""
    graph = load_graph("synthetic", **DIALS)
    networks = [
        {"backbone": backbone, "layers": layers, "width": width}
        for backbone in BACKBONES
        for layers in range(1, 5)
        for width in range(8, 257, 8)
    ]
    peaks = [peak_bytes(graph, Settings(method="base", **network)) for network in networks]
    return networks[peaks.index(max(peak for peak in peaks if peak <= MOST_BYTES))]


def report(what: str, value: float, bound: float, unit: str) -> None:
    print(f"  {what}: {value:,.1f} {unit}, {'within' if value <= bound else 'OVER'} {bound:,}")


async def ask_for_default(url: str, seed: int, when: str) -> None:
    start = time.perf_counter()
    async with visit(url, f"seed={seed}") as visitor:
        assert "Asked for 90%" in visitor.headline, visitor.headline
        report(f"cora, asked for {when}", time.perf_counter() - start, ANSWER_SECONDS, "s")


async def cancel(visitor: Visitor, worker: psutil.Process) -> None:
    """Until the page says so and the worker has stopped computing."""
    assert visitor.poll
    await visitor.rerun(visitor.poll[0])
    print(f"  the heavy job had come to: {visitor.activity}")
    start = time.perf_counter()
    await visitor.rerun(visitor.poll[0], press="Cancel")
    assert "Try again" in visitor.buttons
    await asyncio.to_thread(await_rest, worker)
    report("Cancel", time.perf_counter() - start, CANCEL_SECONDS, "s")


def await_rest(worker: psutil.Process) -> None:
    try:
        while worker.cpu_percent(interval=0.2):
            pass
    except psutil.NoSuchProcess:
        return


async def contest(server: driving.Server) -> None:
    process, megabytes = psutil.Process(server.process.pid), []
    link = urlencode({"dataset": "synthetic", **DIALS, **heaviest(), **ENDLESS, "runs": 10})
    print(f"  /?{link}")
    watching = asyncio.create_task(watch_memory(process, megabytes))
    async with visit(server.url, link, wait=False) as heavy:
        while "starting" in heavy.activity and heavy.poll:
            await asyncio.sleep(heavy.poll[1])
            await heavy.rerun(heavy.poll[0])
        (worker,) = process.children()
        await ask_for_default(server.url, 1, "as the heavy job's turn begins")
        await asyncio.sleep(2 * FIRST_TURN_SECONDS)
        await ask_for_default(server.url, 2, "when that job has proved long")
        await cancel(heavy, worker)
    watching.cancel()
    report("server and workers at their peak", max(megabytes), TOTAL_MEGABYTES, "MB")


def main() -> None:
    with driving.running_app() as server:
        asyncio.run(contest(server))
