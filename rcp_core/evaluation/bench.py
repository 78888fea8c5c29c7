"""Our methods, and a user's trainers and scores, on shared splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base import notebook
from rcp_core.base.errors import RcpError
from rcp_core.base.options import off_default
from rcp_core.base.progress import portion, silent
from rcp_core.base.questions import keywords
from rcp_core.base.writing import check_outputs, write_whole
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED
from rcp_core.evaluation import plugins
from rcp_core.evaluation.comparison import against_base
from rcp_core.evaluation.conditional import conditional_figures
from rcp_core.evaluation.experiment import Experiment, run_table
from rcp_core.evaluation.measured_sets import MeasuredSets
from rcp_core.evaluation.measuring import score_resplits
from rcp_core.evaluation.plugins import Plugin
from rcp_core.evaluation.presentation import caption, readable
from rcp_core.io.export.latex import to_latex
from rcp_core.io.reading import as_graph
from rcp_core.models.applicable import check_method, for_task
from rcp_core.models.run import Run, given_run
from rcp_core.models.settings import RUNS, Settings, with_method
from rcp_core.predict.scoring import check_score
from rcp_core.tasks import task_of
from rcp_core.training.runs import train

Score = str | Plugin
DEFAULT_SCORES = (Rule.score,)


def compare(
    graph: Any,
    methods: Mapping[str, Settings | Plugin],
    *,
    scores: Sequence[Score] | Mapping[str, Score] = DEFAULT_SCORES,
    runs: int = 10,
    alpha: float = ALPHA.default,
    never_empty: bool = False,
    class_conditional: bool = False,
    latex: str | PathLike[str] | None = None,
    **sets: Any,
) -> pd.DataFrame:
    """Measure every method under every score on the same splits, against the base model.

    Args:
        graph: The graph, with all its labels.
        methods: By name, `Settings` or a trainer. A trainer takes `(graph)`, `(graph, split)` or
            `(graph, split, seed)`, and returns (nodes, classes) probabilities as an array or a
            tensor. For a number, it returns (nodes,) predictions, or (nodes, 3) with a low and a
            high quantile. Its graph lacks the labels of `split.pool`. The reference is the entry
            named "base", or else the base model of the first `Settings`.
        scores: Names such as "thr", or functions; a mapping gives them other names. A function
            takes `(probabilities)`, `(probabilities, graph)` or `(probabilities, graph, seed)`,
            and returns (nodes, classes) scores. Low means plausible.
        runs: How many seeds, from that of the settings. Two or more give intervals.
        alpha: The share of nodes whose set may miss the truth.
        never_empty: Always keep the top class.
        class_conditional: Calibrate each class alone.
        latex: A file that gets the table as LaTeX, with its caption.
        **sets: As for `evaluate`, to measure what a predictor gives.

    Returns:
        A row for each method and score, with coverage, size, the paired change in size from the
        base model and its 95% interval. `attrs["caption"]` says what the table holds.

    Example:
        >>> from rcp_core import load_graph
        >>> def guess(graph):
        ...     return np.full((graph.num_nodes, graph.num_classes), 1 / graph.num_classes)
        >>> graph = load_graph("synthetic", size=200)
        >>> compare(graph, {"guess": guess}, scores=["thr"], runs=3)[["method", "verdict"]]
          method    verdict
        0   base  reference
        1  guess     larger
    """
    graph, runs, alpha = as_graph(graph), RUNS.check(runs), ALPHA.check(alpha)
    rule = Rule(score="thr", never_empty=never_empty, class_conditional=class_conditional)
    measured, task, named = MeasuredSets(**sets), task_of(graph), _named(graph, scores)
    task.check(off_default(measured) | off_default(replace(rule, score=Rule.score)))
    task.check({} if scores is DEFAULT_SCORES else {"score": scores})
    reference = _reference(graph, methods)
    contenders = {"base": reference} | {
        name: for_task(graph, one) if isinstance(one, Settings) else one
        for name, one in methods.items()
    }
    if latex is not None:
        check_outputs([Path(latex)])
    measure = _Measure(graph, rule, measured, named, alpha, reference)
    parts = []
    with notebook.shown(silent) as progress:
        for done, (name, method) in enumerate(contenders.items()):
            step = portion(
                progress, done / len(contenders), (done + 1) / len(contenders), f"{name}: "
            )
            if isinstance(method, Settings):
                rows = Experiment(graph, (method,), runs).perform(
                    partial(measure.ours, name), progress=step
                )
            else:
                trainer = partial(measure.trainer, name, method)
                rows = Experiment(graph, (reference,), runs).perform(trainer, progress=step)
            parts.append(rows.assign(method=name))
    table = against_base(pd.concat(parts, ignore_index=True))
    said = caption(table, task)
    if latex is not None:
        write_whole(Path(latex), to_latex(readable(table, task), said).encode())
    table = pd.DataFrame(task.public(table))
    table.attrs["caption"] = said
    return table


def _reference(graph: Graph, methods: Mapping[str, Settings | Plugin]) -> Settings:
    """Check the methods, and return the base model whose runs give them all their splits."""
    if not isinstance(methods, Mapping) or not all(isinstance(name, str) for name in methods):
        raise RcpError('Give the methods by name, as in {"paper": Settings(), "mine": trainer}.')
    for name, method in methods.items():
        if isinstance(method, Settings):
            check_method(graph, for_task(graph, method).method)
        elif callable(method) and not isinstance(method, type):
            plugins.arguments_taken(name, method, plugins.TRAINER)
        else:
            raise RcpError(f"{name!r} must be Settings(...) or a function, not {method!r}.")
    ours = [one for one in (methods.get("base"), *methods.values()) if isinstance(one, Settings)]
    if len({one.seed for one in ours}) > 1:
        raise RcpError("The methods share their splits, so give all the settings the same seed.")
    return with_method(ours[0] if ours else Settings(), "base")


def _named(graph: Graph, scores: Sequence[Score] | Mapping[str, Score]) -> dict[str, Score]:
    if isinstance(scores, str) or callable(scores) or not len(scores):
        raise RcpError('Give a list of one or more scores, as in ["thr", my_score].')
    if isinstance(scores, Mapping):
        named = dict(scores)
    else:
        named = {_name_of(score): score for score in scores}
    if len(named) < len(scores):
        raise RcpError('Two scores have the same name. Name them, as in {"mine": my_score}.')
    for name, score in named.items():
        if callable(score):
            plugins.arguments_taken(name, score, plugins.SCORER)
        else:
            check_score(graph, score)
    return named


def _name_of(score: Score) -> str:
    return getattr(score, "__name__", type(score).__name__) if callable(score) else str(score)


@dataclass(frozen=True, eq=False)
class _Measure:
    """Makes a run's rows, one for each score. The `reference` fixes every method's split."""

    graph: Graph
    rule: Rule
    sets: MeasuredSets
    scores: Mapping[str, Score]
    alpha: float
    reference: Settings

    def ours(self, name: str, run: Run) -> pd.DataFrame:
        base = train(self.graph, replace(self.reference, seed=run.settings.seed))
        if not np.array_equal(run.split.pool, base.split.pool):
            raise RcpError(f"{name!r} holds out other nodes than the base model: use one split.")
        rows, method = self._rows(run), run.settings.method
        return rows if name == method else rows.assign(settings=f"{method}, " + rows["settings"])

    def trainer(self, name: str, trainer: Plugin, base: Run) -> pd.DataFrame:
        seen = plugins.without_pool(self.graph, base.split)
        output = plugins.call_trainer(name, trainer, seen, base.split, base.settings.seed)
        run = given_run(replace(self.graph, own_output=output), base.settings, base.split)
        labels = np.count_nonzero(seen.labels != UNLABELLED)
        return self._rows(run).assign(labels=labels, settings="own trainer")

    def _rows(self, run: Run) -> pd.DataFrame:
        graph, seed, rows = self.graph, run.settings.seed, []
        for name, score in self.scores.items():
            rule, matrix = self.rule, None
            if isinstance(score, str):
                rule = replace(rule, score=score)
            else:
                seen = plugins.without_pool(graph, run.split)
                matrix = plugins.call_score(name, score, run.weighted_probabilities, seen, seed)
            scored = score_resplits(graph, run, rule, self.sets, scores=matrix)
            more = conditional_figures(scored, graph.features, self.alpha, seed)
            row = run_table(graph, run, rule, [self.alpha], scored)
            rows.append(row.assign(score=name, **more))
        table = pd.concat(rows)
        return table if self.sets.is_plain else table.assign(sets=keywords(off_default(self.sets)))
