"""Each lesson draws its controls and returns its scene, or None while its model trains."""

from collections.abc import Callable

from ui.lessons.learning import FRAME_SECONDS, graphs, smoothing, training
from ui.lessons.scene import Scene
from ui.lessons.sets import calibration, guarantee, one_guess, three_scores

__all__ = ["FRAME_SECONDS", "LESSONS", "training"]

LESSONS: tuple[Callable[[], Scene | None], ...] = (
    one_guess,
    calibration,
    three_scores,
    guarantee,
    smoothing,
    training,
    graphs,
)
