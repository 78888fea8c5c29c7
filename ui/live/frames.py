"""A view, and its frames at every step of its controls. The app and the site both use these."""

import itertools
import json
import math
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rcp_core.view.drawing import payload
from ui.live.blocks import Slots, encoded
from ui.shell.options import CONTROLS, SLIDER_STEPS

SHORTEST_SHARED = 20  # letters


@dataclass(frozen=True)
class Control:
    """A slider or, with `names` for its steps, a menu. A playable slider can step by itself."""

    field: str
    label: str
    steps: tuple[Any, ...]
    default: Any
    help: str = ""
    names: tuple[str, ...] | None = None
    playable: bool = False

    @classmethod
    def of(cls, field: str, steps: tuple[Any, ...] = ()) -> "Control":
        """One of the link's controls, with its usual steps unless others are given."""
        option = CONTROLS[field]
        steps = steps or tuple(SLIDER_STEPS[field])
        return cls(field, option.label, steps, option.default, option.help)


ALPHA = Control.of("alpha")


class View(NamedTuple):
    """`draw` takes the inputs, and then each control's value by the name of its field."""

    draw: Callable[..., Slots]
    inputs: tuple[Hashable, ...]
    controls: tuple[Control, ...]

    def frame(self, values: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
        """Return the encoded blocks of each slot, at these values of the controls."""
        slots = self.draw(*self.inputs, **values)
        return {slot: encoded(blocks) for slot, blocks in slots.items()}

    def places(self) -> list[tuple[int, ...]]:
        """Every combination of steps, from the defaults outwards."""
        start = [one.steps.index(one.default) for one in self.controls]
        places = itertools.product(*(range(len(one.steps)) for one in self.controls))
        return sorted(places, key=lambda place: math.dist(place, start))


class NearView(View):
    """A view of which only the frames one step from the defaults are wanted."""

    def places(self) -> list[tuple[int, ...]]:
        """Those where a single control has moved."""
        start, *others = super().places()
        return [place for place in others if math.dist(place, start) == 1]


class FrameCache:
    """A view's frames, in which each long text stands once. Many may share the work on it.

    Those that `most_seconds` of computing do not reach are left out.
    """

    def __init__(self, view: View, most_seconds: float = math.inf):
        self._view, self._seconds_left, self._waiting = view, most_seconds, view.places()[::-1]
        self._frames: dict[str, Any] = {}
        self._texts: dict[str, int] = {}
        self._payload, self._lock = b"", threading.Lock()
        count = len(self._waiting)
        self.nbytes = count * len(json.dumps(self._add_frame()))  # about, while it is being made

    def advance(self, seconds: float = math.inf) -> bytes:
        """Work on it for so long. Returns its payload, which is empty until it is done."""
        with self._lock:
            until = time.monotonic() + seconds
            while self._waiting and self._seconds_left > 0 and time.monotonic() < until:
                start = time.thread_time()
                self._add_frame()
                self._seconds_left -= time.thread_time() - start
            if not (self._payload or (self._waiting and self._seconds_left > 0)):
                controls = [(one.field, one.steps) for one in self._view.controls]
                content = {"controls": controls, "frames": self._frames, "texts": [*self._texts]}
                self._payload, self._frames, self._texts = payload(content), {}, {}
            return self._payload

    def _add_frame(self) -> dict[str, Any]:
        steps = zip(self._view.controls, self._waiting[-1], strict=True)
        frame = self._view.frame({one.field: one.steps[index] for one, index in steps})
        self._frames[",".join(map(str, self._waiting.pop()))] = self._shared(frame)
        return frame

    def _shared(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._shared(one) for name, one in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self._shared, value))
        if isinstance(value, str) and len(value) >= SHORTEST_SHARED:
            return {"$": self._texts.setdefault(value, len(self._texts))}
        return value
