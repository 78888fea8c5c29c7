"""The lesson on decisions with a bounded error."""

from rcp_core import lessons
from ui.charts import lessons as pictures
from ui.lessons.scene import Lesson, Models, Scene
from ui.live.frames import Control
from ui.memory import remembered
from ui.wording import lessons as wording

_risk_controls = remembered(lessons.risk_controls)


def deciding(models: Models, max_error: float, confidence: float) -> Scene:
    outcomes = lessons.two_cuts(*_risk_controls(models[0].under("thr")), max_error, confidence)
    takeaway = wording.two_cuts(outcomes, max_error, confidence)
    state = {"method": "base", "score": "thr", "max_error": max_error, "confidence": confidence}
    return Scene(pictures.two_cuts(outcomes, max_error), takeaway, "decide", state)


DECIDING = Lesson(deciding, lambda _: [Control.of("max_error"), Control.of("confidence")])
