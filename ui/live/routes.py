"""What the browser fetches beside Streamlit's stream: scripts, and payloads such as frames.

A fetch needs no rerun, so it can neither wait for one nor undo one.
"""

import gzip
import hashlib
import secrets
import time
import weakref
from collections.abc import Callable, Hashable
from functools import cache, partial

import anyio
import plotly
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ui import PLOTLY, WEB
from ui.jobs.memory import remembered
from ui.live import visits
from ui.shell.menu import landing

# A version in each address, so that no browser keeps an old script.
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(WEB.iterdir())))
SCRIPTS = f"rcp/web-{_VERSION.hexdigest()[:12]}"
PLOTLY_ADDRESS = f"rcp/plotly-{plotly.__version__}/{PLOTLY.name}"
PAYLOADS = "rcp/payloads"
VISIT_HEADER = "RCP-Visit"  # as in store.js
GIVING_WAY = 6  # seconds of rest after a turn, for each that the rest of the server used during it

_makers: weakref.WeakValueDictionary[str, Callable[[], bytes]] = weakref.WeakValueDictionary()
_turns = anyio.CapacityLimiter(1)  # long work takes turns, and leaves room for everybody's reruns


class NotReadyError(Exception):
    """A payload waits for the worker, so the browser is to ask again later."""


def offer(make: Callable[..., bytes], *inputs: Hashable) -> str:
    """The address of a payload, which is made when it is first fetched, for this visit alone.

    `make` may give nothing, to be called again.
    """
    name, _ = _offered(make, *inputs)
    visits.current().offered.add(name)
    return f"{PAYLOADS}/{name}"


@remembered
def _offered(make: Callable[..., bytes], *inputs: Hashable) -> tuple[str, Callable[[], bytes]]:
    """The address lasts while this is remembered."""
    name, maker = secrets.token_hex(16), partial(make, *inputs)
    _makers[name] = maker
    return name, maker


def _turn(make: Callable[[], bytes]) -> bytes:
    """Python runs one thread at a time, so on a busy server this would halve everybody's speed."""
    before = time.process_time() - time.thread_time()
    if not (made := make()):
        time.sleep(GIVING_WAY * max(time.process_time() - time.thread_time() - before, 0))
    return made


async def _payload(request: Request) -> Response:
    name, secret = request.path_params["name"], request.headers.get(VISIT_HEADER, "")
    if not (visits.may_fetch(secret, name) and (make := _makers.get(name))):
        return Response(status_code=404)
    try:
        made = await anyio.to_thread.run_sync(make)
        while not made and not await request.is_disconnected():
            made = await anyio.to_thread.run_sync(_turn, make, limiter=_turns)
    except NotReadyError:
        return Response(status_code=202)
    return Response(made, media_type="application/gzip", headers={"Cache-Control": "no-store"})


@cache
def packed_plotly() -> bytes:
    """Compress Plotly once. Streamlit would compress its 5 MB again for every visitor."""
    return gzip.compress(PLOTLY.read_bytes(), 5)


def _plotly(_: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(packed_plotly(), media_type="text/javascript", headers=headers)


def _onward(request: Request) -> Response:
    """Send `/` on at once. The app could do so too, but then Back would lead nowhere."""
    query = request.url.query
    return RedirectResponse(landing(request.query_params) + (query and f"?{query}"))


def routes(base: str) -> list[BaseRoute]:
    """Return the routes for `/`, scripts and payloads, for an app served under the path `base`."""
    root = f"/{base.strip('/')}".rstrip("/")
    return [
        Route(f"{root}/", _onward),
        Mount(f"{root}/{SCRIPTS}", StaticFiles(directory=WEB)),
        Route(f"{root}/{PLOTLY_ADDRESS}", _plotly),
        Route(f"{root}/{PAYLOADS}/{{name}}", _payload),
    ]
