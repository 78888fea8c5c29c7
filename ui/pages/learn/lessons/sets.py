"""The lessons on conformal prediction. All four use the base model on Cora."""

import numpy as np

from rcp_core.conformal.threshold import ALPHAS
from rcp_core.evaluation.diagnosis.chance import SHUFFLES
from rcp_core.evaluation.reports import palette
from ui.charts.coverages import against_the_law
from ui.jobs import resources
from ui.jobs.memory import remembered
from ui.live.frames import ALPHA, Control
from ui.pages.learn import charts, experiments, wording
from ui.pages.learn.lessons.scene import Lesson, Models, Scene
from ui.shell.options import SLIDER_STEPS

STATE = {"method": "base", "score": "thr"}
STRICT_ALPHA = 0.05  # at 0.1 the three scores mostly agree on Cora
SIZE = Control.of("calibration", tuple(n for n in SLIDER_STEPS["calibration"] if n <= 700))
TOP = Control("top", "Probability of class A", tuple(p / 100 for p in range(15, 100, 3)), 0.6)
RUNNER_UP = Control(
    "runner_up", "Class B's share of the rest", (*(p / 100 for p in range(20, 96, 5)), 0.99), 0.45
)
DRAWN = Control(
    "drawn",
    "Shuffles",
    (*range(1, 20), *range(20, 100, 5), *range(100, SHUFFLES + 1, 25)),
    10,
    playable=True,
)
_reaching_coverage = remembered(experiments.reaching_coverage)


def one_guess(models: Models, alpha: float) -> Scene:
    """Compare the coverage of conformal sets with that of trusting the softmax."""
    trusting, conformal = models[0].under("uncalibrated"), models[0].under("thr")
    under, kept = (one.summary(alpha)["coverage"] for one in (trusting, conformal))
    curve, (over,) = (_reaching_coverage(conformal, at) for at in (ALPHAS, (alpha,)))
    series = {
        ("softmax, reaching the total", palette.PINK): (curve, over),
        ("softmax, staying within it", palette.RED): (trusting.curve["coverage"], under),
        ("conformal", palette.BLUE): (conformal.curve["coverage"], kept),
    }
    takeaway = wording.one_guess(alpha, under, over, kept)
    state = STATE | {"score": "uncalibrated", "alpha": alpha}
    return Scene(charts.promises(series, alpha), takeaway, "overview", state)


def sorting(models: Models, alpha: float, calibration: int) -> Scene:
    """Show how the threshold is cut from the sorted calibration scores."""
    cut = experiments.cut(models[0].under("thr").first_scored, calibration, alpha)
    takeaway = wording.calibration(cut, alpha)
    state = STATE | {"view": "chance", "alpha": alpha, "calibration": len(cut.scores)}
    return Scene(charts.sorted_scores(cut), takeaway, "diagnose", state)


def three_scores(models: Models, top: float, runner_up: float) -> Scene:
    """Show the sets that THR, APS and RANK give to one made-up node."""
    node = experiments.made_up_node(top, runner_up, models[0].graph.num_classes)
    names = np.array([chr(ord("A") + index) for index in range(len(node))])
    sets = {
        score: experiments.set_of(node, models[0].under(score), STRICT_ALPHA)
        for score in ("thr", "aps", "rank")
    }
    kept = {score: names[one].tolist() for score, one in sets.items()}
    takeaway = wording.three_scores(kept, STRICT_ALPHA)
    state = STATE | {"alpha": STRICT_ALPHA}
    return Scene(charts.three_sets(names.tolist(), node, sets), takeaway, "scores", state)


def guarantee(models: Models, drawn: int, calibration: int) -> Scene:
    """Show the coverages of the first `drawn` re-splits against the exact law."""
    alpha = ALPHA.default
    shuffles = resources.shuffles(models[0].under("thr"), alpha, calibration)
    takeaway = wording.guarantee(shuffles.coverages[:drawn], shuffles.calibration_size, alpha)
    picture = against_the_law(shuffles.histogram(drawn), 1 - alpha, charts.HEIGHT)
    state = STATE | {"view": "chance", "calibration": shuffles.calibration_size}
    return Scene(picture, takeaway, "diagnose", state)


ONE_GUESS = Lesson(one_guess, (ALPHA,))
CALIBRATION = Lesson(sorting, (ALPHA, SIZE))
THREE_SCORES = Lesson(three_scores, (TOP, RUNNER_UP))
GUARANTEE = Lesson(guarantee, (DRAWN, SIZE))
