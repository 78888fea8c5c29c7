"""Every 5 s, ninety visitors come to rest on a new α and ten edit a node, while one retrains."""

import asyncio
import contextlib
import itertools
import json
import random
import re
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.util import calc_hash
from websockets.asyncio.client import ClientConnection, connect

from rcp_core import load_graph
from tests.browser import driving

MOVING, EDITING, PERIOD, DURATION = 90, 10, 5, 120
RETRAINING_PAUSE, LONGEST_WAIT = 2, 60


class Visitor:
    """Speaks Streamlit's protocol as a browser does. So many browsers would measure themselves."""

    def __init__(self, url: str, socket: ClientConnection, link: str, page: str):
        self.url, self.socket, self.link, self.page, self.headline = url, socket, link, page, ""
        self.activity = ""  # beside the latest progress bar
        self.buttons: dict[str, str] = {}  # their ids, by label
        self.sliders: dict[str, dict[str, Any]] = {}  # by field
        self.link_box = ("", "")  # the id of the editor's box for a new link, and its fragment
        self.pane = ""  # the selected node's
        self.frames: list[str] = []  # their addresses
        self.headers: dict[str, str] = {}  # that a fetch of them needs
        self.poll: tuple[str, float] | None = None  # a fragment and its period, while training
        self._announced = self.poll
        self._fetched: set[str] = set()

    async def rerun(
        self, fragment: str = "", press: str = "", link_to: str = "", **moved: float
    ) -> None:
        request = BackMsg(
            rerun_script={
                "page_script_hash": calc_hash(self.page),
                "query_string": self.link,
                "fragment_id": fragment,
            }
        )
        widgets = request.rerun_script.widget_states.widgets
        for field, value in moved.items():
            said = {"token": str(time.perf_counter()), "values": {"value": value}}
            widgets.add(id=self.sliders[field]["id"], json_value=json.dumps({"said": said}))
        if link_to:
            widgets.add(id=self.link_box[0], string_value=link_to)
        if press:
            widgets.add(id=self.buttons[press], trigger_value=True)
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(LONGEST_WAIT):
            while self._take(ForwardMsg.FromString(await self.socket.recv())):
                pass

    async def fetch_frames(self, patience: float = LONGEST_WAIT) -> None:
        """Of each view once. The server computes them for the first who asks."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def fetch(address: str) -> bytes:
            request = urllib.request.Request(self.url + address, headers=self.headers)
            return bytes(direct.open(request, timeout=patience).read())

        for address in self.frames:
            if address not in self._fetched and await asyncio.to_thread(fetch, address):
                self._fetched.add(address)

    def _take_part(self, identity: str, part: dict[str, Any]) -> None:
        if part["part"] == "control":
            self.sliders[part["field"]] = part | {"id": identity}
        if identity.endswith("node-pane"):
            self.pane = str(part["blocks"])
        if part.get("slot") == "overview":
            self.frames = [one["view"] for one in (part, part.get("near")) if one]
            self.headers = {"RCP-Visit": part["secret"]}
            (self.headline,) = re.findall("<h2>(.*?)</h2>", part["blocks"][0]["html"])

    def _take(self, message: ForwardMsg) -> bool:
        """Whether more is to come."""
        element = message.delta.new_element
        assert not element.HasField("exception"), element.exception.message
        assert not (element.HasField("alert") and element.alert.format == element.alert.ERROR)
        if element.text_input.label == "Add one link to":
            self.link_box = element.text_input.id, message.delta.fragment_id
        if element.HasField("button"):
            self.buttons[element.button.label] = element.button.id
        if element.HasField("progress"):
            self.activity = element.progress.text
        if element.bidi_component.component_name == "rcp_live":
            self._take_part(element.bidi_component.id, json.loads(element.bidi_component.bytes))
        match message.WhichOneof("type"):
            case "auto_rerun":
                self._announced = message.auto_rerun.fragment_id, message.auto_rerun.interval
            case "script_finished":
                if self._announced or message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                    self.poll = self._announced
                self._announced = None
                return message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return True

    async def await_training(self) -> None:
        while poll := self.poll:
            await asyncio.sleep(poll[1])
            await self.rerun(poll[0])


@contextlib.asynccontextmanager
async def visit(
    url: str, link: str = "", page: str = "overview", *, wait: bool = True
) -> AsyncIterator[Visitor]:
    address = url.replace("http", "ws") + "_stcore/stream"
    async with connect(address, max_size=None, proxy=None) as socket:
        visitor = Visitor(url, socket, link, page)
        await visitor.rerun()
        if wait:
            await visitor.await_training()
        yield visitor


async def keep_doing(
    act: Callable[[Visitor, random.Random], Awaitable[None]], visitor: Visitor, seed: int
) -> list[float]:
    """Each answer is timed from when its act was due, so a slow server gets no lighter load."""
    await visitor.fetch_frames()
    chance, waits = random.Random(seed), []
    start = time.perf_counter() + chance.uniform(0, PERIOD)
    for due in start + np.arange(0, DURATION, PERIOD):
        await asyncio.sleep(due - time.perf_counter())
        await act(visitor, chance)
        waits.append(time.perf_counter() - due)
        await visitor.fetch_frames()
        if time.perf_counter() > start + DURATION + LONGEST_WAIT:
            break
    return waits


async def move_alpha(visitor: Visitor, chance: random.Random) -> None:
    slider = visitor.sliders["alpha"]
    alpha = chance.choice([one for one in slider["steps"] if one != slider["value"]])
    await visitor.rerun(alpha=alpha)
    assert f"Asked for {100 - 100 * alpha:.3g}%" in visitor.headline, visitor.headline


async def add_link(ids: list[str], visitor: Visitor, chance: random.Random) -> None:
    visitor.pane = ""
    await visitor.rerun(visitor.link_box[1], link_to=chance.choice(ids))
    await visitor.await_training()
    assert "after your edits" in visitor.pane, visitor.pane


async def retrain(visitor: Visitor, finished: list[float]) -> None:
    stops = (visitor.sliders[field]["steps"] for field in ("tau", "lambda_", "kappa"))
    settings = list(itertools.product(*stops))
    for tau, weight, kappa in random.Random(0).sample(settings, len(settings)):
        start = time.perf_counter()
        await visitor.rerun(tau=tau, lambda_=weight, kappa=kappa)
        await visitor.await_training()
        finished.append(time.perf_counter() - start)
        pause = asyncio.create_task(asyncio.sleep(RETRAINING_PAUSE))
        with contextlib.suppress(TimeoutError):  # a browser gives up the frames of a view it leaves
            await visitor.fetch_frames(RETRAINING_PAUSE)
        await pause


async def watch_memory(server: psutil.Process, megabytes: list[float]) -> None:
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):  # a worker that was just ended
            processes = [server, *server.children()]
            megabytes.append(sum(one.memory_info().rss for one in processes) / 1e6)
        await asyncio.sleep(0.1)


async def lecture(server: driving.Server) -> None:
    retrained: list[float] = []
    megabytes: list[float] = []
    async with contextlib.AsyncExitStack() as stack, asyncio.TaskGroup() as tasks:
        trainer, *movers = [
            await stack.enter_async_context(visit(server.url)) for _ in range(MOVING + 1)
        ]
        ids = load_graph("cora").node_ids.tolist()
        editors = [
            await stack.enter_async_context(visit(server.url, f"node={node}&pane=edit", "graph"))
            for node in ids[:EDITING]
        ]
        beside = [
            tasks.create_task(retrain(trainer, retrained)),
            tasks.create_task(watch_memory(psutil.Process(server.process.pid), megabytes)),
        ]
        acts = [move_alpha] * MOVING + [partial(add_link, ids)] * EDITING
        waits = await asyncio.gather(*map(keep_doing, acts, movers + editors, itertools.count()))
        for task in beside:
            task.cancel()
    for title, own in (("answers, no error", waits), ("of them to edits", waits[MOVING:])):
        median, high = np.percentile(every := np.concatenate(own), [50, 95])
        print(f"  {len(every):,} {title}: median {median:.3f} s, 95% within {high:.2f} s")
    print(f"  {len(retrained)} retrainings meanwhile: median {np.median(retrained):.1f} s")
    quarters = ", ".join(f"{part.max():,.0f}" for part in np.array_split(np.array(megabytes), 4))
    print(f"  server and worker, peak MB in each quarter of the time: {quarters}")


def main() -> None:
    with driving.running_app() as server:
        asyncio.run(lecture(server))
