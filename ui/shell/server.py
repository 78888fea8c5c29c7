"""What the web server does once, when it starts."""

import asyncio
import contextlib
import webbrowser
from collections.abc import AsyncIterator

import streamlit as st

from ui.live.routes import packed_plotly


@contextlib.asynccontextmanager
async def starting(_: st.App) -> AsyncIterator[None]:
    """Open a browser and compress Plotly, in the background, as the server starts."""
    for task in (_open_a_browser, packed_plotly):
        asyncio.get_running_loop().run_in_executor(None, task)
    yield


def _open_a_browser() -> None:
    """Streamlit does so itself only for an app that has no routes of its own."""
    if not st.get_option("server.headless"):
        host, port = st.get_option("server.address"), st.get_option("server.port")
        host = "localhost" if host in ("0.0.0.0", "::", "::1") else host
        webbrowser.open(f"http://{host}:{port}/{st.get_option('server.baseUrlPath')}")
