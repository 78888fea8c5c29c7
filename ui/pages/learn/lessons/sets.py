"""The lessons on conformal prediction. All four use the base model on the articles."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHAS
from rcp_core.evaluation.diagnosis.chance import SHUFFLES
from rcp_core.evaluation.diagnosis.inspection import class_table
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.view import chips
from ui.charts.coverages import against_the_law
from ui.jobs import resources
from ui.jobs.memory import remembered
from ui.live.bars import Bar, bars, how_many
from ui.live.blocks import Block, caption, heading, text
from ui.live.frames import ALPHA, Control
from ui.pages.learn import charts, experiments, wording
from ui.pages.learn.lessons import articles
from ui.pages.learn.lessons.scene import Lesson, Models, Scene, chart
from ui.shell.options import SLIDER_STEPS

STATE = {"dataset": "articles", "method": "base", "score": "thr"}
SIZE = Control.of("calibration", tuple(n for n in SLIDER_STEPS["calibration"] if n <= 1000))
DRAWN = Control(
    "drawn",
    "Re-splits",
    (*range(1, 20), *range(20, 100, 5), *range(100, SHUFFLES + 1, 25)),
    10,
    playable=True,
)
_reaching_coverage = remembered(experiments.reaching_coverage)


def one_article(models: Models, article: str, alpha: float) -> Scene:
    """Show one article's probabilities, the threshold, and the set that they make."""
    evaluation, graph = models[0].under("thr"), models[0].graph
    node, names = articles.position(graph, article), graph.class_names
    classes, label = class_table(evaluation, node, alpha), int(graph.labels[node])
    members = classes.index[classes["in_set"]]
    beside = [
        heading(article, 3),
        text("**Its set:**", chips.chips(names, members)),
        text("**Its true subject:**", chips.chip(names, label), chips.outcome(label in members)),
    ]
    key = f"The upright line is the threshold, now at {classes['needed'].iloc[0]:.1%}."
    picture = [_probabilities(evaluation, node, alpha), caption(key)]
    takeaway = wording.one_article(alpha, evaluation.summary(alpha))
    state = STATE | {"alpha": alpha, "node": article}
    return Scene(beside, takeaway, "graph", state, picture, _trusting(models, alpha), (2, 3))


def _probabilities(evaluation: Evaluation, node: int, alpha: float) -> Markup:
    classes = class_table(evaluation, node, alpha)
    rows = [
        Bar(one.Index, one.probability, f"{one.probability:.1%}", one.in_set, one.needed)
        for one in classes.head(how_many(classes["in_set"].to_numpy())).itertuples()
    ]
    return bars(evaluation.graph.class_names, rows)


def _trusting(models: Models, alpha: float) -> list[Block]:
    """Compare the coverage of conformal sets with that of trusting the probabilities."""
    trusting, conformal = models[0].under("uncalibrated"), models[0].under("thr")
    under, kept = (one.summary(alpha)["coverage"] for one in (trusting, conformal))
    curve, (over,) = (_reaching_coverage(conformal, at) for at in (ALPHAS, (alpha,)))
    series = {
        ("stop just after the total", palette.PINK): (curve, over),
        ("stop just before it", palette.RED): (trusting.curve["coverage"], under),
        ("with the threshold", palette.BLUE): (conformal.curve["coverage"], kept),
    }
    return [
        heading("Why not simply add up the probabilities?", 3),
        text(wording.trusting(alpha, under, over)),
        chart(charts.promises(series, alpha)),
    ]


def sorting(models: Models, alpha: float, calibration: int) -> Scene:
    """Show how the threshold is cut from the sorted calibration scores."""
    evaluation = models[0].under("thr")
    cut = experiments.cut(evaluation.first_scored, calibration, alpha)
    state = STATE | {"view": "chance", "alpha": alpha, "calibration": len(cut.scores)}
    picture, sets = (
        chart(charts.sorted_scores(cut)),
        articles.at_threshold(evaluation, cut.threshold),
    )
    return Scene([picture], wording.calibration(cut, alpha), "diagnose", state, [sets])


def three_scores(models: Models, article: str, alpha: float) -> Scene:
    """Show the sets that THR, APS and RANK give to one article."""
    graph, rows, sizes = models[0].graph, [], {}
    node = articles.position(graph, article)
    for score in ("thr", "aps", "rank"):
        evaluation, title = models[0].under(score), SCORES[score].title
        members, odds = evaluation.first_split.p_values[node] > alpha, models[0].run.probabilities
        rows.append((title, chips.set_chips(graph.class_names, members, odds[node])))
        sizes[title] = evaluation.summary(alpha)["size"]
    key = "The network's probabilities, with the threshold of THR."
    picture = [_probabilities(models[0].under("thr"), node, alpha), caption(key)]
    sets = chips.node_rows(("Score", f"The set of {article}"), rows)
    takeaway = wording.three_scores(sizes, alpha)
    return Scene([sets], takeaway, "scores", STATE | {"alpha": alpha}, picture)


def guarantee(models: Models, drawn: int, calibration: int) -> Scene:
    """Show the coverages of the first `drawn` re-splits against the exact law."""
    alpha, evaluation = ALPHA.default, models[0].under("thr")
    shuffles = resources.shuffles(evaluation, alpha, calibration)
    seen: np.ndarray = shuffles.coverages[:drawn]
    takeaway = wording.guarantee(seen, shuffles.calibration_size, alpha)
    picture = against_the_law(shuffles.histogram(drawn), 1 - alpha, charts.HEIGHT)
    state = STATE | {"view": "chance", "calibration": shuffles.calibration_size}
    sets = articles.at_threshold(evaluation, shuffles.thresholds[drawn - 1])
    beside = [sets, caption(f"The sets under the threshold of re-split {drawn}.")]
    return Scene([chart(picture)], takeaway, "diagnose", state, beside)


ONE_ARTICLE = Lesson(one_article, (articles.ARTICLE, ALPHA))
CALIBRATION = Lesson(sorting, (ALPHA, SIZE))
THREE_SCORES = Lesson(three_scores, (replace(articles.ARTICLE, default="Egypt"), ALPHA))
GUARANTEE = Lesson(guarantee, (DRAWN, SIZE))
