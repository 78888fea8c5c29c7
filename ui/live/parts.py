"""What a page places: controls, and the slots of a view that follows them."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ui.jobs.memory import remembered
from ui.live import bridge
from ui.live.blocks import Block, encoded
from ui.live.frames import Control, FrameCache, NearView, View
from ui.live.routes import PLOTLY_ADDRESS, offer

MOST_SECONDS = 8  # of the server's time for one view's frames; it answers for the rest one by one
TURN_SECONDS = 0.05


def control(
    of: Control, value: Any, keep: Callable[[Any], None], *, key: str = "", disabled: bool = False
) -> None:
    """Place a control. `keep` gets its value whenever it comes to rest."""
    # A link may hold a value between two steps. It stays a step for the rest of the visit.
    key = f"control-{key or of.field}"
    between = st.session_state.setdefault(f"{key}-steps", set())
    between |= {value} - set(of.steps)
    steps = sorted({*of.steps, *between}) if between else of.steps

    def hear(said: Mapping[str, Any]) -> None:
        keep(steps[steps.index(said["value"])])  # the step itself, as JSON makes 1.0 an integer

    bridge.listen(key, hear)
    with st.container(key=of.field):
        bridge.mount(
            "control", key, vars(of) | {"steps": steps, "value": value, "disabled": disabled}
        )


def following(view: View, near: NearView | None = None, /, **values: Any) -> Callable[..., None]:
    """Gives `show(slot)`, which places a slot as it is at the controls' `values`.

    `show` also takes a `context` for the slot's blocks, and `hear` for what they say. `near` has
    the same slots, for a step of further controls.
    """
    frame = _frame(view, *values.items())
    sources: dict[str, Any] = {"view": offer(_frames, view), "at": values}
    if near:
        further = {one.field: one.default for one in near.controls if one.field not in values}
        sources["near"] = {"view": offer(_frames, near), "at": further}

    def show(
        slot: str, context: Mapping[str, Any] | None = None, hear: bridge.Hear | None = None
    ) -> None:
        if hear:
            bridge.listen(f"live-{slot}", hear)
        data = sources | {"slot": slot, "blocks": frame[slot]}
        given = {"plotly": PLOTLY_ADDRESS, **(context or {})}
        bridge.mount("stage", f"live-{slot}", data | {"context": given})

    return show


def place(key: str, *blocks: Block, **context: Any) -> None:
    """Place blocks that no frame holds. They fade until the server has answered a moved control."""
    context["plotly"] = PLOTLY_ADDRESS
    bridge.mount("stage", key, {"at": {}, "blocks": encoded(blocks), "context": context})


def drawn_at(training: Mapping[str, float] | None = None, /, **values: Any) -> None:
    """Place this last in the container "result", which then fades once the controls move on.

    A move away from `training` also fades the views, except those that have a frame for it.
    """
    bridge.mount("end", "unseen-end", {"at": values, "training": training or {}})


def scroll_to_top_of(place: str) -> None:
    """Scroll to the top whenever `place` differs from that of the last rerun."""
    bridge.mount("top", "unseen-top", {"place": place})


@remembered
def _frame(view: View, *values: tuple[str, Any]) -> dict[str, Any]:
    return view.frame(dict(values))


@remembered
def _frame_cache(view: View) -> FrameCache:
    return FrameCache(view, MOST_SECONDS)


def _frames(view: View) -> bytes:
    return _frame_cache(view).advance(TURN_SECONDS)
