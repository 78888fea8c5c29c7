"""What `rcp run` and `rcp sets` print and write."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from rcp_core.base.options import off_default, options_of
from rcp_core.base.writing import Content, write_together
from rcp_core.cli import inputs
from rcp_core.cli.console import print_json, progress_bar, say
from rcp_core.cli.flags import add_options, given, output_file, with_tasks_method
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.graph import Graph
from rcp_core.evaluation.failures import all_warnings
from rcp_core.evaluation.goal_evaluation import GoalEvaluation
from rcp_core.evaluation.measured_sets import MeasuredSets, SetMaker
from rcp_core.evaluation.measuring import Evaluation, check_choices
from rcp_core.evaluation.reports.recipe import Recipe
from rcp_core.evaluation.statements import (
    Side,
    fairness,
    goal_outcome,
    ignored,
    on_sets_measured,
    regions_named,
)
from rcp_core.io.export.formats import REPORTS, SETS
from rcp_core.io.export.sets import check_format_holds, encode_sets
from rcp_core.models.applicable import settings_read
from rcp_core.models.run import labels_used
from rcp_core.models.settings import Settings, used_values, with_method
from rcp_core.predict.caveats import caveat
from rcp_core.tasks import task_of
from rcp_core.training.plan import beside_base
from rcp_core.training.runs import train_all

SETTINGS = options_of(Settings)


def add_output_flags(parser: argparse.ArgumentParser, which_sets: str) -> None:
    """Add the flags for the sets and the outputs. `which_sets` goes into the help of `--out`."""
    parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
    for flag, formats, purpose in (
        ("--out", SETS, f"Write each node's set, {which_sets}, as {', '.join(SETS)} by its name."),
        ("--report", REPORTS, "Write one self-contained HTML report."),
    ):
        kind = partial(output_file, formats=formats)
        parser.add_argument(flag, type=kind, metavar="FILE", help=purpose)
    add_options(parser, "sets", [ALPHA, *options_of(Rule).values()])
    add_options(parser, "to measure a predictor's sets", options_of(MeasuredSets).values())
    parser.set_defaults(alpha=ALPHA.default)


def run_and_report(arguments: argparse.Namespace, settings: Settings) -> None:
    """Read the graph, get its runs, and give the result in every form that was asked for."""
    rule, alpha = Rule(**given(arguments, Rule)), arguments.alpha
    sets, origin = MeasuredSets(**given(arguments, MeasuredSets)), inputs.chosen_origin(arguments)
    graph = inputs.read(origin)
    task_of(graph).check(given(arguments, Settings))
    check_choices(graph, rule, sets)
    settings = with_tasks_method(arguments, graph, settings)
    if arguments.out:
        check_format_holds(arguments.out, graph)
    on_settings = unused_setting_warnings(graph, settings, arguments)
    say(*on_settings)
    wanted, beside = beside_base(settings, arguments.runs)
    with progress_bar() as progress:
        runs = train_all(graph, wanted + beside, progress)
    chosen = Evaluation(graph, runs[: len(wanted)], rule, sets)
    base = chosen if settings.method == "base" else replace(chosen, runs=runs[len(wanted) :])
    written, on_sets = SetMaker(chosen.exported, sets).prediction(chosen.exported.parts, alpha)
    warnings = all_warnings(chosen, alpha) + on_sets
    say(*warnings)
    files: dict[Path, Content] = {}
    if arguments.out:
        if chosen.caveat(alpha) and rule.calibrated and written.safe and not chosen.split_caveat:
            verdict = caveat(written, alpha) or "They are enough."
            say(f"{arguments.out} calibrates on all the labels. {verdict}")
        files[arguments.out] = encode_sets(arguments.out, graph, written.table(alpha))
    if arguments.report:
        from rcp_core.evaluation.reports.report import render  # Plotly is slow to import

        recipe = Recipe.of(origin, chosen, base, alpha)
        files[arguments.report] = render(chosen, base, recipe).encode()
    write_together(files)
    if arguments.json:
        print_json(_facts(chosen, base, alpha, warnings + on_settings))
        return
    print(_as_text(chosen, base, alpha))
    if arguments.out and written.safe:
        region, size = chosen.task.words.region, chosen.task.with_size(written.sizes(alpha).mean())
        print(f"{arguments.out} holds the {region}s of a prediction, with {size}.")


def unused_setting_warnings(
    graph: Graph, settings: Settings, arguments: argparse.Namespace, *, beside_base: bool = True
) -> list[str]:
    """Warn of the given settings that have no effect.

    A preset's settings count only where they set the base model apart from the method.
    """
    base = with_method(settings, "base")
    by_preset = {field: None for field in off_default(base) if field in settings_read(graph, base)}
    fields = [field for field in by_preset | given(arguments, Settings) if field != "method"]
    return ignored(graph, settings, fields, lambda field: f"--{SETTINGS[field].name}", beside_base)


def _facts(
    chosen: Evaluation, base: Evaluation, alpha: float, warnings: Sequence[str]
) -> dict[str, Any]:
    graph, goal_result = chosen.graph, GoalEvaluation.of(chosen, base)
    return chosen.task.public(
        {
            "dataset": graph.name,
            "nodes": graph.num_nodes,
            "edges": graph.num_edges,
            "classes": graph.num_classes,
            "method": chosen.first_run.settings.method,
            **vars(chosen.rule),
            **vars(chosen.sets),
            "caveat": " ".join(filter(None, [chosen.caveat(alpha), chosen.alarm()])) or None,
            "shift_p_value": chosen.shift and chosen.shift.p_value,
            "shift_alarm": bool(chosen.alarm()),
            "warnings": warnings,
            "notes": graph.notes,
            "alpha": alpha,
            "runs": len(chosen.runs),
            **chosen.summary(alpha),
            "base": base.task.public(base.summary(alpha)),
            "goal": goal_result and goal_result.facts(alpha),
            "labels_used": labels_used(graph, chosen.first_run),
            "base_labels_used": labels_used(graph, base.first_run),
            "device": chosen.first_run.device,
            "settings": _settings(chosen),
            "base_settings": _settings(base),
        }
    )


def _settings(evaluation: Evaluation) -> dict[str, Any]:
    """Return the settings for the JSON. Those that a user's own model does not use are null."""
    settings = evaluation.first_run.settings
    read = settings_read(evaluation.graph, settings)
    fields = [field for field in used_values(settings) if field not in evaluation.task.unread]
    return {SETTINGS[field].name: read.get(field) for field in fields}


def _as_text(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    graph, method, runs = chosen.graph, chosen.first_run.settings.method, len(chosen.runs)
    task, rows = chosen.task, {"base": base.summary(alpha), method: chosen.summary(alpha)}
    table = pd.DataFrame(rows).T.map(task.amount)
    table["coverage"] = [f"{row['coverage']:.3f}" for row in rows.values()]
    table = pd.DataFrame(task.public(table)).rename(columns={"empty_share": "empty"})
    regions = regions_named(chosen)
    count = chosen.first_scored.resplits.count
    lines = [
        f"{graph.name}: {graph.num_nodes:,} nodes, {graph.num_edges:,} edges, "
        f"{task.describe(graph)}",
        f"{regions[0].upper()}{regions[1:]} at alpha {alpha:g}, "
        f"mean of {runs} x {count} {'re-splits' if count > 1 else 'split'}\n",
        table.to_string(),
    ]
    if method != "base":
        change = chosen.size_difference(base, alpha).describe(task.amount)
        lines.append(f"\n{task.public_name('size')} against base: {change}")
        lines.append(fairness(Side.of(chosen, alpha), Side.of(base, alpha)))
    if goal_result := GoalEvaluation.of(chosen, base):
        lines.append(goal_outcome(goal_result, alpha))
    return "\n".join([*lines, f"\n{on_sets_measured(chosen)}"])
