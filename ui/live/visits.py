"""A visit is one open tab. What it is offered is served to it alone, and only while it is open."""

import contextlib
import math
import secrets
import time
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rcp_core.training.jobs import loans

UPLOAD_PAGE = "data"
BUSY_RERUNS, BUSY_SECONDS = 12, 2  # more than one person causes


@dataclass(eq=False)
class Visit:
    """One open tab, and what it may fetch."""

    session: str  # Streamlit's id for it
    # It travels in a header, because addresses are kept in histories and in proxies' logs.
    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    offered: set[str] = field(default_factory=set)  # the names of its payloads
    may_have_uploads: bool = False

    @property
    def is_open(self) -> bool:
        """Whether the tab is still connected."""
        return runtime.get_instance().is_active_session(self.session)


_by_secret: weakref.WeakValueDictionary[str, Visit] = weakref.WeakValueDictionary()
_rerun_times = deque([-math.inf], BUSY_RERUNS)


def current() -> Visit:
    """The visit that this rerun belongs to."""
    if "visit" not in st.session_state:
        context = get_script_run_ctx()
        assert context, "only a rerun belongs to a visit"
        visit = st.session_state["visit"] = Visit(context.session_id)
        _by_secret[visit.secret] = visit
    return st.session_state["visit"]


def may_fetch(secret: str, payload: str) -> bool:
    """Whether an open visit has this secret, and was offered this payload."""
    visit = _by_secret.get(secret)
    return visit is not None and payload in visit.offered and visit.is_open


def is_server_busy() -> bool:
    """Whether so many are asking that work which nobody asked for would hold them up."""
    return time.monotonic() - _rerun_times[0] < BUSY_SECONDS


@contextlib.contextmanager
def showing(page: str) -> Iterator[None]:
    """Goes around every rerun, so that the visit's end can remove what the reruns left."""
    visit = _until_disconnected(current())
    _rerun_times.append(time.monotonic())
    visit.may_have_uploads |= page == UPLOAD_PAGE
    try:
        with loans.made_by(visit.secret):
            yield
    finally:
        if not visit.is_open:  # its tab was closed during this rerun
            _end(visit)


def _end(visit: Visit) -> None:
    """If the same tab connects again, its next rerun makes anew whatever it needs."""
    loans.end(visit.secret, remove=visit.may_have_uploads)
    if visit.may_have_uploads:
        # Streamlit goes on serving a downloaded file until it has twice found it unused.
        for _ in range(2):
            runtime.get_instance().media_file_mgr.remove_orphaned_files()


@st.cache_resource(scope="session", on_release=_end, show_spinner=False)
def _until_disconnected(_visit: Visit) -> Visit:
    return _visit
