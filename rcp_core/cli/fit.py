"""Train a model to keep, save it as one file, and report how good it is."""

import argparse
from pathlib import Path

import numpy as np

from rcp_core.base.options import options_of
from rcp_core.base.writing import Content
from rcp_core.cli import inputs, predict
from rcp_core.cli.console import print_json, progress_bar, say
from rcp_core.cli.flags import add_options, given
from rcp_core.cli.outputs import unused_setting_warnings
from rcp_core.conformal.rule import Rule
from rcp_core.data.split import PARTS, Part
from rcp_core.io.export.sets import check_format_holds
from rcp_core.models.applicable import default_settings, settings_to_fit
from rcp_core.models.settings import PRESET, Settings
from rcp_core.predict.file_format import to_bytes
from rcp_core.predict.finding import class_to_find
from rcp_core.predict.policy import Policy
from rcp_core.tasks import task_of
from rcp_core.training.fitting import fit


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `rcp fit`."""
    parser.add_argument(
        "--save", type=Path, required=True, metavar="FILE", help="The predictor, as forest.rcp."
    )
    predict.add_answer_flags(parser)
    inputs.add_graph_flags(parser)
    add_options(parser, "the predictor's sets", options_of(Rule).values())
    add_options(parser, "training", [PRESET, *options_of(Settings).values()])


def execute(arguments: argparse.Namespace) -> None:
    """Fit a predictor, save it, and report on its sets for the same graph."""
    # With no edges there is nothing to train on, so a model's table is taken as it stands.
    arguments.as_base = bool(arguments.edges) and arguments.method != "base"
    origin, chosen = inputs.chosen_origin(arguments), given(arguments, Settings)
    policy, graph = Policy(**given(arguments, Policy)), inputs.read(origin)
    task_of(graph).check(chosen | given(arguments, Policy))
    if arguments.preset:
        chosen = {"method": default_settings(graph).method} | chosen
    asked = Settings.preset(arguments.preset, **chosen) if arguments.preset else Settings(**chosen)
    settings = settings_to_fit(graph, asked)
    if policy.find:
        class_to_find(graph.class_names, policy.find)  # before the wait
    if arguments.out:
        check_format_holds(arguments.out, graph)
    on_settings = unused_setting_warnings(graph, settings, arguments, beside_base=False)
    say(*on_settings)
    with progress_bar() as progress:
        predictor = fit(graph, settings, **given(arguments, Rule), progress=progress)
    saved: dict[Path, Content] = {arguments.save: to_bytes(predictor)}
    answer = predict.answer_and_write(arguments, predictor, graph, policy, saved)
    counts = np.bincount(predictor.model.nodes.parts, minlength=len(PARTS)).tolist()
    parts = dict(zip(PARTS[: Part.NEW], counts, strict=False))
    assert predictor.report
    report = predictor.report.at(arguments.alpha)
    if arguments.json:
        warnings = answer.facts["warnings"] + on_settings
        more = {"parts": parts, "warnings": warnings, "report": report.facts()}
        print_json(predict.facts_of(graph, answer) | more)
        return
    listed = ", ".join(f"{count:,} {part}" for part, count in parts.items() if count)
    print(f"Saved {settings.method} to {arguments.save}. Nodes: {listed}.")
    print(f"\n{report}")
    if arguments.out or policy.max_error or policy.find:
        print("", *predict.report_lines(answer), sep="\n")
