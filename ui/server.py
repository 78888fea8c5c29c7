"""What the web server does once, when it starts."""

import asyncio
import contextlib
import webbrowser
from collections.abc import AsyncIterator

import streamlit as st


@contextlib.asynccontextmanager
async def opening_a_browser(_: st.App) -> AsyncIterator[None]:
    """Streamlit does so itself only for an app that has no routes of its own."""
    if not st.get_option("server.headless"):
        host, port = st.get_option("server.address"), st.get_option("server.port")
        host = "localhost" if host in ("0.0.0.0", "::", "::1") else host
        address = f"http://{host}:{port}/{st.get_option('server.baseUrlPath')}"
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
    yield
