"""The one component through which the parts in `ui/web` are mounted, and answer."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import streamlit as st

from ui.live import visits
from ui.live.routes import SCRIPTS
from ui.shell import widgets

Hear = Callable[[Mapping[str, Any]], None]
# It only imports the real scripts, because it is sent again with every part.
_SCRIPT = f"""const app = import(new URL("{SCRIPTS}/app.js", document.baseURI));
export default async (given) => (await app).mount(given);"""


@cache
def _component() -> Any:
    return st.components.v2.component("rcp_live", js=_SCRIPT, isolate_styles=False)


def listen(key: str, hear: Hear) -> None:
    """From the next run on, `hear` gets once whatever the part of this key says."""

    def report(state: Mapping[str, Any]) -> None:
        said = state.get("said")
        if said and said["token"] != st.session_state.get(f"{key}-heard"):
            hear(said["values"])
            st.session_state[f"{key}-heard"] = said["token"]

    widgets.hearing(key, report)


def mount(part: str, key: str, data: Mapping[str, Any], **size: int) -> None:
    """Place one of the parts in `ui/web` on the page, and send it this data."""
    heard = st.session_state.get(f"{key}-heard")
    message = {"part": part, "heard": heard, "secret": visits.current().secret, **data}
    # As bytes, because Streamlit would sort and write anything else several times.
    _component()(key=key, data=json.dumps(message).encode(), on_said_change=widgets.listen, **size)
