"""A hundred visitors each come to rest on a new α every 5 s on the Overview, while one retrains."""

import asyncio
import contextlib
import itertools
import json
import random
import re
import time
import urllib.request
from collections.abc import AsyncIterator
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.Slider_pb2 import Slider
from websockets.asyncio.client import ClientConnection, connect

from tests.browser import driving

VISITORS, PERIOD, DURATION = 100, 5, 120
RETRAINING_PAUSE, LONGEST_WAIT = 2, 60


class Visitor:
    """Speaks Streamlit's protocol as a browser does. So many browsers would measure themselves."""

    def __init__(self, url: str, socket: ClientConnection, link: str):
        self.url, self.socket, self.link, self.headline = url, socket, link, ""
        self.activity = ""  # beside the latest progress bar
        self.buttons: dict[str, str] = {}  # their ids, by label
        self.sliders: dict[str, Slider] = {}
        self.alpha: dict[str, Any] = {}  # its control
        self.frames = ""  # their address
        self.headers: dict[str, str] = {}  # that a fetch of them needs
        self.poll: tuple[str, float] | None = None  # a fragment and its period, while training
        self._announced = self.poll
        self._fetched: set[str] = set()

    async def rerun(
        self, fragment: str = "", press: str = "", alpha: float | None = None, **moved: str
    ) -> None:
        request = BackMsg(
            rerun_script={
                "page_name": "overview",
                "query_string": self.link,
                "fragment_id": fragment,
            }
        )
        widgets = request.rerun_script.widget_states.widgets
        for field, stop in moved.items():
            widgets.add(id=self.sliders[field].id).string_array_value.data.append(stop)
        if alpha:
            said = {"token": str(time.perf_counter()), "values": {"value": alpha}}
            widgets.add(id=self.alpha["id"], json_value=json.dumps({"said": said}))
        if press:
            widgets.add(id=self.buttons[press], trigger_value=True)
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(LONGEST_WAIT):
            while self._take(ForwardMsg.FromString(await self.socket.recv())):
                pass

    async def fetch_frames(self, patience: float = LONGEST_WAIT) -> None:
        """Of each view once. The server computes them for the first who asks."""
        if self.frames not in self._fetched:
            self._fetched.add(self.frames)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            address = urllib.request.Request(self.url + self.frames, headers=self.headers)
            assert await asyncio.to_thread(lambda: direct.open(address, timeout=patience).read())

    def _take_part(self, identity: str, part: dict[str, Any]) -> None:
        if part.get("field") == "alpha":
            self.alpha = part | {"id": identity}
        if part.get("slot") == "overview":
            self.frames, self.headers = part["view"], {"RCP-Visit": part["secret"]}
            (self.headline,) = re.findall("<h2>(.*?)</h2>", part["blocks"][0]["html"])

    def _take(self, message: ForwardMsg) -> bool:
        """Whether more is to come."""
        element = message.delta.new_element
        assert not element.HasField("exception"), element.exception.message
        assert not (element.HasField("alert") and element.alert.format == element.alert.ERROR)
        if element.HasField("slider"):
            self.sliders[element.slider.id.rpartition("-")[2].rstrip()] = element.slider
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
                if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                    self.poll = self._announced
                self._announced = None
                return message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return True

    async def await_training(self) -> None:
        while poll := self.poll:
            await asyncio.sleep(poll[1])
            await self.rerun(poll[0])


@contextlib.asynccontextmanager
async def visit(url: str, link: str = "", *, wait: bool = True) -> AsyncIterator[Visitor]:
    address = url.replace("http", "ws") + "_stcore/stream"
    async with connect(address, max_size=None, proxy=None) as socket:
        visitor = Visitor(url, socket, link)
        await visitor.rerun()
        if wait:
            await visitor.await_training()
        yield visitor


async def move_alpha(visitor: Visitor, seed: int) -> list[float]:
    """Each answer is timed from when its move was due, so a slow server gets no lighter load."""
    await visitor.fetch_frames()
    chance, waits = random.Random(seed), []
    start = time.perf_counter() + chance.uniform(0, PERIOD)
    for due in start + np.arange(0, DURATION, PERIOD):
        await asyncio.sleep(due - time.perf_counter())
        alpha = chance.choice(
            [one for one in visitor.alpha["steps"] if one != visitor.alpha["value"]]
        )
        await visitor.rerun(alpha=alpha)
        assert f"Asked for {100 - 100 * alpha:.3g}%" in visitor.headline, visitor.headline
        waits.append(time.perf_counter() - due)
        if time.perf_counter() > start + DURATION + LONGEST_WAIT:
            break
    return waits


async def retrain(visitor: Visitor, finished: list[float]) -> None:
    stops = (visitor.sliders[field].options for field in ("tau", "lambda_", "kappa"))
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
        trainer, *others = [
            await stack.enter_async_context(visit(server.url)) for _ in range(VISITORS + 1)
        ]
        beside = [
            tasks.create_task(retrain(trainer, retrained)),
            tasks.create_task(watch_memory(psutil.Process(server.process.pid), megabytes)),
        ]
        waits = np.concatenate(await asyncio.gather(*map(move_alpha, others, itertools.count())))
        for task in beside:
            task.cancel()
    median, high = np.percentile(waits, [50, 95])
    print(f"  {len(waits):,} answers, no error: median {median:.2f} s, 95% within {high:.2f} s")
    print(f"  {len(retrained)} retrainings meanwhile: median {np.median(retrained):.1f} s")
    quarters = ", ".join(f"{part.max():,.0f}" for part in np.array_split(np.array(megabytes), 4))
    print(f"  server and worker, peak MB in each quarter of the time: {quarters}")


def main() -> None:
    with driving.running_app() as server:
        asyncio.run(lecture(server))
