"""The lessons, in their order. Their words are in `assets/lessons`."""

from ui.lessons.deciding import DECIDING
from ui.lessons.learning import GRAPHS, SMOOTHING, TRAINING
from ui.lessons.sets import CALIBRATION, GUARANTEE, ONE_GUESS, THREE_SCORES

LESSONS = (ONE_GUESS, CALIBRATION, THREE_SCORES, GUARANTEE, SMOOTHING, TRAINING, GRAPHS, DECIDING)
