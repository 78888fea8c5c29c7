"""The site's pages. Each is a view with its controls, and the words around it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rcp_core.base.progress import Progress
from rcp_core.conformal.scores import SCORE
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.layout import cached_layout
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import Settings
from rcp_core.training.runs import train_all
from rcp_core.view import drawing
from ui.canvas import geometry
from ui.jobs import resources
from ui.live.frames import ALPHA, Control, View
from ui.pages.graph.view import Focus, graph
from ui.pages.learn.lessons import LESSONS
from ui.pages.learn.lessons.scene import Model, Need
from ui.pages.learn.lessons.text import lesson_text
from ui.pages.overview.view import overview
from ui.pages.playground.view import EXPERIMENT, EXPERIMENTS, experiments
from ui.pages.start import view as start
from ui.shell.options import COLOURINGS, CONTROLS, TITLES
from ui.site.prose import prose
from ui.site.reference import reference
from ui.traces import loading
from ui.traces.recording import stream_traces
from ui.traces.trace import control_of
from ui.traces.view import EPOCH
from ui.wording import NOUNS, WELCOME

GRAPHS = ("articles", "cora", "digits")


@dataclass(frozen=True)
class Page:
    """One page of the static site."""

    name: str  # of its file
    group: str
    title: str
    view: View | None  # None for a page of words alone
    above: str
    formula: str = ""
    context: Mapping[str, Any] = field(default_factory=dict)  # for its blocks
    payloads: Mapping[str, bytes] = field(default_factory=dict)  # that the context names


def _trained(need: Need, progress: Progress) -> Model:
    of = resources.graph(resources.origin(need.dataset, need.params))
    return Model(need, of, *train_all(of, [need.settings], progress))


def _compared(dataset: str, progress: Progress) -> tuple[Evaluation, ...]:
    """The base model and the default method, as the app opens with them."""
    needs = Need(dataset=dataset), Need(Settings(), dataset)
    return tuple(_trained(need, progress).under() for need in needs)


def _about(dataset: str) -> str:
    return f"**{DATASETS[dataset].title}:** {DATASETS[dataset].description}"


def _start(progress: Progress) -> Page:
    model = _trained(Need(Settings(), GRAPHS[0]), progress)
    evaluations = tuple(map(model.under, start.COMPARED))
    examples, titles = resources.examples(evaluations[0]), TITLES["score"]
    names = tuple(titles[name] for name in start.COMPARED)
    score = Control("score", "Score", start.COMPARED, start.COMPARED[0], SCORE.help, names)
    view = View(start.by_score, (evaluations, examples, NOUNS[GRAPHS[0]]), (ALPHA, score))
    context, payloads = _canvas("index", evaluations)
    context |= {"examples": examples, "bare": True}
    return Page("index", "Explore", "Start", view, "", context=context, payloads=payloads)


def _canvas(
    name: str, evaluations: Sequence[Evaluation]
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Return the context of a page's canvas, and the files that it names: one for each score."""
    of, shape = evaluations[0].graph, f"{name}.geometry"
    members = {one.rule.score: f"{name}-{one.rule.score}.members" for one in evaluations}
    files = {members[one.rule.score]: geometry.members(one, ALPHA.steps) for one in evaluations}
    files[shape] = drawing.outline(of, cached_layout(of.adjacency))
    context = geometry.context(evaluations[0], np.zeros(of.num_nodes, bool), None)
    return context | {"geometry": shape, "members": members, "describes": True}, files


def _overview(dataset: str, progress: Progress) -> Page:
    view = View(overview, (*_compared(dataset, progress), ()), (ALPHA,))
    name = f"overview-{dataset}"
    words = f"{WELCOME} Move **α**, the share of misses that you accept.\n\n{_about(dataset)}"
    return Page(name, "Explore", f"Overview of {DATASETS[dataset].title}", view, prose(words))


def _graph(dataset: str, progress: Progress) -> Page:
    base, chosen = _compared(dataset, progress)
    option, name = CONTROLS["colour"], f"graph-{dataset}"
    names = tuple(COLOURINGS.values())
    colour = Control(option.field, option.label, tuple(COLOURINGS), option.default, names=names)
    view = View(graph, (base, chosen, Focus()), (ALPHA, colour))
    context, payloads = _canvas(name, [chosen])
    words = (
        f"{_about(dataset)} Each dot is a node. Click one or zoom in to see its set, and move "
        "**α** to watch the sets grow and shrink."
    )
    title = f"Graph of {DATASETS[dataset].title}"
    return Page(name, "Explore", title, view, prose(words), context=context, payloads=payloads)


def _recorded(layout: str, configs: Sequence[Settings], progress: Progress) -> tuple[Any, ...]:
    """Return the plane's graph, and then its traces."""
    return (plane := loading.plane(layout)), *stream_traces(plane, configs, progress)


def _playground(progress: Progress) -> Page:
    traced = tuple(
        (name, _recorded(layout, [control_of(chosen), chosen], progress))
        for name, (_, layout, chosen) in EXPERIMENTS.items()
    )
    view = View(experiments, (traced,), (EXPERIMENT, EPOCH))
    words = "Choose an experiment, and press **Play** to watch the model learn."
    return Page("playground", "Explore", "Playground", view, prose(words))


def _lesson(number: int, progress: Progress) -> Page:
    lesson, text = LESSONS[number - 1], lesson_text(number)
    needs = lesson.needs({name: option.default for name, option in CONTROLS.items()})
    if lesson.traced:
        _recorded(needs[0].params.layout, [need.settings for need in needs], progress)
    view = lesson.view(tuple(_trained(need, progress) for need in needs))
    above, title = prose(f"## {text.question}\n{text.words}"), f"{number}. {text.title}"
    return Page(f"lesson-{number}", "Lessons", title, view, above, prose(text.formula))


def _reference(_: Progress) -> Page:
    return Page("reference", "Python", "API reference", None, prose(reference()))


PAGES: tuple[Callable[[Progress], Page], ...] = (
    _start,
    *(partial(make, dataset) for dataset in GRAPHS for make in (_overview, _graph)),
    _playground,
    *(partial(_lesson, number) for number in range(1, len(LESSONS) + 1)),
    _reference,
)
