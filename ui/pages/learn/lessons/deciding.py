"""The lesson on decisions with a bounded error."""

import numpy as np
from markupsafe import Markup

from rcp_core.view import chips
from ui.jobs.memory import remembered
from ui.live.blocks import caption
from ui.live.frames import Control
from ui.pages.learn import charts, experiments, wording
from ui.pages.learn.lessons.scene import Lesson, Model, Models, Need, Scene, chart
from ui.pages.learn.lessons.sets import STATE

PLACES = (0.8, 0.5, 0.3, 0.15, 0.03)  # of the papers shown, among all by how sure the model is
_risk_controls = remembered(experiments.risk_controls)


def deciding(models: Models, max_error: float, confidence: float) -> Scene:
    """Compare trusting the calibration error with Learn then Test."""
    pool, each = _risk_controls(models[0].under("thr"))
    outcomes = experiments.two_cuts(pool, each, max_error, confidence)
    takeaway = wording.two_cuts(outcomes, max_error, confidence)
    state = STATE | {"dataset": "cora", "max_error": max_error, "confidence": confidence}
    decided = _decisions(models[0], each[0].cut(max_error, 1 - confidence))
    beside = [decided, caption("What Learn then Test does, for one choice of calibration nodes.")]
    return Scene([chart(charts.two_cuts(outcomes, max_error))], takeaway, "decide", state, beside)


def _decisions(model: Model, cut: float) -> Markup:
    """Return what becomes of a few test papers, from a sure one to an unsure one."""
    graph, shown = model.graph, model.under("thr").first_split
    sure, tested = shown.probabilities.max(axis=1), np.flatnonzero(shown.is_test)
    by_sureness, rows = tested[np.argsort(sure[tested], kind="stable")], []
    for node in by_sureness[[int(place * len(tested)) for place in PLACES]]:
        fate = Markup("<i>for review</i>")
        if sure[node] >= cut:
            is_right = shown.top[node] == graph.labels[node]
            fate = chips.chip(graph.class_names, shown.top[node]) + ("" if is_right else " ✕ wrong")
        rows.append((graph.node_ids[node], fate, f"{sure[node]:.1%}"))
    return chips.node_rows(("Paper", "Decision", "How sure"), rows)


# On Cora, because the network is too often wrong about the articles to decide any at 5%.
DECIDING = Lesson(
    deciding, (Control.of("max_error"), Control.of("confidence")), lambda _: [Need(dataset="cora")]
)
