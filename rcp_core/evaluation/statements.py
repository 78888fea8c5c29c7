"""Sentences about a result, made from its figures. The terminal, report and app share them."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from rcp_core.base.options import off_default
from rcp_core.base.questions import flag_words
from rcp_core.conformal.intervals import Interval
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.graph import Graph
from rcp_core.evaluation.goal_evaluation import GoalEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import Resplits
from rcp_core.models.applicable import base_name, settings_read
from rcp_core.models.goals import CONTROL
from rcp_core.models.methods import METHODS
from rcp_core.models.run import labels_used
from rcp_core.models.settings import Settings, with_method
from rcp_core.tasks import CLASSIFICATION, Task

UNLIKE_COVERAGE = 0.01  # from this gap on, the smaller sets may just be those that cover less


@dataclass(frozen=True)
class Side:
    """One side of a comparison."""

    name: str  # as it stands inside a sentence
    labels: int
    coverage: float
    task: Task = CLASSIFICATION

    @classmethod
    def of(cls, evaluation: Evaluation, alpha: float) -> "Side":
        """Take a side's name, number of labels and coverage from its evaluation."""
        graph, run = evaluation.graph, evaluation.first_run
        method = run.settings.method
        name = base_name(graph) if method == "base" else METHODS[method].title
        coverage = evaluation.summary(alpha)["coverage"]
        return cls(name, labels_used(graph, run), coverage, evaluation.task)


def on_sets_measured(evaluation: Evaluation) -> str:
    """Say which regions the figures measure."""
    if evaluation.sets.is_plain:
        return evaluation.task.words.on_plain
    flags = " ".join(flag_words(off_default(evaluation.sets)))
    return f"These figures measure the {evaluation.task.words.region}s of {flags}."


def regions_named(evaluation: Evaluation) -> str:
    """Name what is measured: sets with their score, or intervals."""
    score = evaluation.task.public_name("score") and SCORES[evaluation.rule.score].title
    return " ".join(filter(None, [score, f"{evaluation.task.words.region}s"]))


def headline(alpha: float, figures: Mapping[str, float], task: Task = CLASSIFICATION) -> str:
    """State the coverage that was asked for, the coverage reached, and the mean size."""
    return (
        f"Asked for {100 * (1 - alpha):.6g}% coverage and got {figures['coverage']:.1%}, "
        f"with {task.with_size(figures['size'])}"
    )


def verdict(chosen: Side, base: Side, change: Interval, stress: str = "") -> str:
    """Say whether the chosen method's sets are smaller than the base model's.

    `change` is in mean size, and `stress` goes on both sides of the words that matter.
    """
    words, opening = chosen.task.words, f"Compared with {base.name}, {chosen.name}"
    mean, low, high = (chosen.task.amount(one, "+") for one in vars(change).values())
    if not math.isfinite(change.mean):
        return f"{opening} cannot be judged, because their {words.region}s are infinite."
    if not change.low <= change.high:
        amount = "under 0.001" if mean[1:] == "0.000" else mean
        return (
            f"{opening} changes the {words.size} by {stress}{amount}{stress}{words.unit}. One run "
            "cannot tell that from chance."
        )
    found = f"has {stress}{change.verdict}{stress} {words.region}s"
    if change.low <= 0 <= change.high:
        found = f"shows {stress}{change.verdict}{stress}"
    return (
        f"{opening} {found}. The {words.size} changes by {mean}{words.unit} (95% interval {low} to "
        f"{high})."
    )


def labels_had(chosen: Side, base: Side) -> str:
    """Say how many labels each side learned from."""
    if chosen.labels == base.labels:
        return f"Both learned from {base.labels:,} labels."
    opening = f"{chosen.name} learned from {chosen.labels:,} labels"
    if not base.labels:
        return f"{opening}; no row is marked as having trained {base.name}."
    return f"{opening}, and {base.name} from {base.labels:,}."


def fairness(chosen: Side, base: Side) -> str:
    """Say how many labels each side had, and warn if their coverage differs."""
    said = labels_had(chosen, base)
    if abs(chosen.coverage - base.coverage) >= UNLIKE_COVERAGE:
        said += (
            f" Coverage is {chosen.coverage:.1%} against {base.coverage:.1%}, so the sizes cannot "
            "be compared fairly."
        )
    return said


def _goal_named(goal_result: GoalEvaluation, quote: Callable[[str], str] = repr) -> str:
    """Name what the goal makes small, as a noun phrase."""
    first, names = goal_result.goals[0], goal_result.chosen.graph.class_names
    own, *other = (quote(names[position]) for position in first.classes)
    if len(set(goal_result.goals)) > 1:
        chosen = "that each run's validation nodes chose"
        return f"the confusion {chosen}" if other else f"the size of the sets of the class {chosen}"
    return (
        f"the share of {own} nodes that have {other[0]} in their set"
        if other
        else f"the set size of {own} nodes"
    )


def _paying_class(goal_result: GoalEvaluation, quote: Callable[[str], str]) -> str:
    if len(set(goal_result.goals)) > 1:
        return "that class" if goal_result.goals[0].other is None else "the class that is kept out"
    return quote(goal_result.chosen.graph.class_names[goal_result.goals[0].classes[-1]])


def goal_outcome(
    goal_result: GoalEvaluation, alpha: float, quote: Callable[[str], str] = repr
) -> str:
    """State the goal's value and its cost in size, for the method and for the control."""
    facts, method = goal_result.facts(alpha), goal_result.chosen.first_run.settings.method
    before = facts["base"]
    if before["value"] is None:
        return "The goal cannot be measured: no test node has its class."
    style = ".2f" if goal_result.goals[0].other is None else ".1%"
    said = (
        f"{METHODS[method].title} takes {_goal_named(goal_result, quote)} from "
        f"{before['value']:{style}} to {facts[method]['value']:{style}}, and the mean size from "
        f"{before['size']:.2f} to {facts[method]['size']:.2f}."
    )
    if None not in (ends := [one["class_coverage"] for one in (before, facts[method])]):
        fell = round(ends[1], 3) < round(ends[0], 3)
        said += (
            f" {'The cost is that the' if fell else 'The'} coverage of "
            f"{_paying_class(goal_result, quote)} goes from {ends[0]:.1%} to {ends[1]:.1%}."
        )
    if method == CONTROL:
        return said
    return (
        f"{said} The method Cost weights, which trains nothing, gives "
        f"{facts[CONTROL]['value']:{style}} at a mean size of {facts[CONTROL]['size']:.2f}."
    )


def promise(rule: Rule, voided: bool = False, kind: str = "class") -> str:
    """Say what the guarantee covers under this rule. A split or a shift may have `voided` it."""
    if not rule.calibrated:
        return "These sets are not calibrated, so nothing is promised."
    if voided:
        return "Nothing is promised unless the calibration nodes are a random sample of the others."
    scope = (
        "The promise holds for each class, as an average over its nodes and over choices of "
        "calibration nodes. One node can fare worse."
        if rule.by_class
        else "The promise is an average over nodes and over choices of calibration nodes. One "
        f"{kind} or one node can fare worse."
    )
    if rule.never_empty:
        return f"{scope} Keeping the top class can lift coverage above it."
    return scope


def sampling(rule: Rule, resplits: Resplits, runs: int) -> str:
    """Say which nodes, re-splits and runs the figures are means over."""
    nodes = f"{resplits.test_size:,} test nodes"
    if rule.calibrated:
        nodes = f"{resplits.calibration_size:,} calibration and {nodes}"
    of_runs = "" if runs == 1 else f" for each of {runs} runs"
    if resplits.count == 1:
        return f"Measured on one split{of_runs}, with {nodes}."
    return (
        f"The figures are means over {resplits.count} random re-splits{of_runs}, each with {nodes}."
    )


def spread(resplits: Resplits, runs: int) -> str | None:
    """Say what the band around a curve holds, or return None if it has no width."""
    if resplits.count > 1:
        return "90% of the re-splits"
    return "90% of the runs" if runs > 1 else None


def ignored(
    graph: Graph,
    settings: Settings,
    given: Iterable[str],
    name: Callable[[str], str],
    beside_base: bool = True,
) -> list[str]:
    """Warn of the `given` fields of `settings` that the method does not read."""
    read, title = settings_read(graph, settings), METHODS[settings.method].title
    by_base = settings_read(graph, with_method(settings, "base")) if beside_base else {}
    unread = [field for field in given if read.get(field) != getattr(settings, field)]
    said = []
    if fields := [field for field in unread if field in by_base]:
        said.append(
            f"{title} ignores {', '.join(map(name, fields))}: only the base model beside it "
            f"takes {'them' if fields[1:] else 'that'}."
        )
    if fields := [field for field in unread if field not in by_base]:
        said.append(f"Here the method {settings.method} ignores {', '.join(map(name, fields))}.")
    return said
