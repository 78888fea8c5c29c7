"""The lesson on decisions with a bounded error."""

from ui.jobs.memory import remembered
from ui.live.frames import Control
from ui.pages.learn import charts, experiments, wording
from ui.pages.learn.lessons.scene import Lesson, Models, Scene

_risk_controls = remembered(experiments.risk_controls)


def deciding(models: Models, max_error: float, confidence: float) -> Scene:
    """Compare trusting the calibration error with Learn then Test."""
    outcomes = experiments.two_cuts(*_risk_controls(models[0].under("thr")), max_error, confidence)
    takeaway = wording.two_cuts(outcomes, max_error, confidence)
    state = {"method": "base", "score": "thr", "max_error": max_error, "confidence": confidence}
    return Scene(charts.two_cuts(outcomes, max_error), takeaway, "decide", state)


DECIDING = Lesson(deciding, (Control.of("max_error"), Control.of("confidence")))
