"""The lessons, in their order. Their words are in `assets/lessons`."""

from ui.pages.learn.lessons.deciding import DECIDING
from ui.pages.learn.lessons.learning import GRAPHS, SMOOTHING, TRAINING
from ui.pages.learn.lessons.numbers import INTERVALS
from ui.pages.learn.lessons.sets import CALIBRATION, GUARANTEE, ONE_ARTICLE, THREE_SCORES

LESSONS = (
    ONE_ARTICLE,
    CALIBRATION,
    THREE_SCORES,
    GUARANTEE,
    SMOOTHING,
    TRAINING,
    GRAPHS,
    DECIDING,
    INTERVALS,
)
