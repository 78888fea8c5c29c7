"""Our methods, and a user's trainers and scores, on shared splits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.errors import RcpError
from rcp_core.evaluation import plugins
from rcp_core.evaluation.comparison import against_base
from rcp_core.evaluation.conditional import conditional_figures
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.measuring import METRICS, trials_of
from rcp_core.evaluation.plugins import Plugin
from rcp_core.evaluation.presentation import caption, readable
from rcp_core.evaluation.tidy import run_facts
from rcp_core.evaluation.trials import Trials
from rcp_core.execution.training import train, train_all
from rcp_core.export import check_outputs, write_whole
from rcp_core.export.latex import to_latex
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import UNLABELLED
from rcp_core.own_model import check_method
from rcp_core.result import Run
from rcp_core.scoring import check_score, seeded_scores
from rcp_core.settings import RUNS, Settings, over_seeds, with_method

Score = str | Plugin


def compare(
    graph: Graph,
    methods: Mapping[str, Settings | Plugin],
    *,
    scores: Sequence[Score] | Mapping[str, Score] = (Rule.score,),
    runs: int = 10,
    alpha: float = ALPHA.default,
    never_empty: bool = False,
    class_conditional: bool = False,
    latex: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """Measure every method under every score on the same splits, against the base model.

    Args:
        graph: The graph, with all its labels.
        methods: By name, `Settings` or a trainer. A trainer takes `(graph)`, `(graph, split)` or
            `(graph, split, seed)`, and returns (nodes, classes) probabilities as an array or a
            tensor. Its graph lacks the labels of `split.pool`. The reference is the entry named
            "base", or else the base model of the first `Settings`.
        scores: Names such as "thr", or functions; a mapping gives them other names. A function
            takes `(probabilities)`, `(probabilities, graph)` or `(probabilities, graph, seed)`,
            and returns (nodes, classes) scores. Low means plausible.
        runs: How many seeds, from that of the settings. Two or more give intervals.
        alpha: The share of nodes whose set may miss the truth.
        never_empty: Always keep the top class.
        class_conditional: Calibrate each class alone.
        latex: A file that gets the table as LaTeX, with its caption.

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
    runs, alpha = RUNS.check(runs), ALPHA.check(alpha)
    rule = Rule(score="thr", never_empty=never_empty, class_conditional=class_conditional)
    dealer = _dealer(graph, methods)
    contenders, named = {"base": dealer, **methods}, _named(graph, scores)
    if latex is not None:
        check_outputs([Path(latex)])
    ours = {
        name: train_all(graph, over_seeds(method, runs))
        for name, method in contenders.items()
        if isinstance(method, Settings)
    }
    rows: list[dict[str, Any]] = []
    for index, settings in enumerate(over_seeds(dealer, runs)):
        round_ = _Round(graph, train(graph, settings), rule, alpha)
        for name, method in contenders.items():
            entry = ours[name][index] if isinstance(method, Settings) else method
            rows += round_.rows(name, entry, named)
    table = against_base(pd.DataFrame(rows))
    table.attrs["caption"] = caption(table)
    if latex is not None:
        write_whole(Path(latex), to_latex(readable(table), caption(table)).encode())
    return table


def _dealer(graph: Graph, methods: Mapping[str, Settings | Plugin]) -> Settings:
    """The base model whose runs give every method its splits. It checks the methods too."""
    if not isinstance(methods, Mapping) or not all(isinstance(name, str) for name in methods):
        raise RcpError('Give the methods by name, as in {"paper": Settings(), "mine": trainer}.')
    for name, method in methods.items():
        if isinstance(method, Settings):
            check_method(graph, method.method)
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
class _Round:
    """One seed. Its base run fixes the split and the re-splits of every method."""

    graph: Graph
    base: Run
    rule: Rule
    alpha: float

    def rows(
        self, name: str, entry: Run | Plugin, scores: Mapping[str, Score]
    ) -> Iterator[dict[str, Any]]:
        graph, seed = self.graph, self.base.settings.seed
        seen = plugins.without_pool(graph, self.base.split)
        probabilities, facts = self._predict(name, entry, seen)
        scored = entry.scored if isinstance(entry, Run) else probabilities
        correct = probabilities.argmax(axis=1) == graph.labels
        for score_name, score in scores.items():
            trials = self._trials(probabilities, scored, score_name, score, seen)
            measured = curves(trials, [self.alpha])
            yield {
                "dataset": graph.name,
                "method": name,
                "score": score_name,
                "alpha": self.alpha,
                "seed": seed,
                "test_nodes": trials.resplits.test_size,
                "accuracy": correct[self.base.split.pool].mean(),
                **{metric: getattr(measured, metric).mean() for metric in METRICS},
                **conditional_figures(trials, graph.features, self.alpha, seed),
                **facts,
                "never_empty": self.rule.never_empty,
                "class_conditional": self.rule.class_conditional,
            }

    def _predict(
        self, name: str, entry: Run | Plugin, seen: Graph
    ) -> tuple[np.ndarray, dict[str, Any]]:
        split, seed = self.base.split, self.base.settings.seed
        if not isinstance(entry, Run):
            given = int((seen.labels != UNLABELLED).sum())
            facts = run_facts(self.graph, self.base) | {"labels": given, "settings": "own trainer"}
            return plugins.call_trainer(name, entry, seen, split, seed), facts
        if not np.array_equal(entry.split.pool, split.pool):
            raise RcpError(f"{name!r} holds out other nodes than the base model: use one split.")
        facts = run_facts(self.graph, entry)
        if name != entry.settings.method:
            facts["settings"] = f"{entry.settings.method}, {facts['settings']}"
        return entry.probabilities, facts

    def _trials(
        self, probabilities: np.ndarray, scored: np.ndarray, name: str, score: Score, seen: Graph
    ) -> Trials:
        rule, seed = self.rule, self.base.settings.seed
        if isinstance(score, str):
            rule = replace(rule, score=score)
            matrix = seeded_scores(scored, score, seed, self.graph)
        else:
            matrix = plugins.call_score(name, score, scored, seen, seed)
        shared = trials_of(self.graph, self.base, rule)
        return replace(shared, scores=matrix, always_kept=rule.always_kept(probabilities))
