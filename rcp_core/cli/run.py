"""Train a method, and report its prediction sets beside the base model's."""

import argparse
import json
import sys

import pandas as pd

from rcp_core.cli.display import progress_bar
from rcp_core.cli.flags import add_graph_flags, add_options, chosen_graph, given, output_file
from rcp_core.conformal.resplits import RESPLITS
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.sets import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.options import options_of
from rcp_core.runs.evaluation import Evaluation
from rcp_core.runs.training import train_all
from rcp_core.settings import PRESET, RUNS, Settings, over_seeds, used_values, with_method
from rcp_core.spreadsheet import write_csv


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
    parser.add_argument(
        "--out",
        type=output_file,
        metavar="FILE",
        help="Write each node's set as CSV, for the first run's first re-split.",
    )
    add_graph_flags(parser)
    add_options(parser, "sets", [ALPHA, *options_of(Rule).values()])
    add_options(parser, "training", [PRESET, RUNS, *options_of(Settings).values()])
    parser.set_defaults(alpha=ALPHA.default, runs=RUNS.default, preset=PRESET.default)


def execute(arguments: argparse.Namespace) -> None:
    rule, alpha = Rule(**given(arguments, Rule)), arguments.alpha
    wanted = over_seeds(
        Settings.preset(arguments.preset, **given(arguments, Settings)), arguments.runs
    )
    with progress_bar() as progress:
        graph = chosen_graph(arguments, progress)
    with progress_bar() as progress:
        runs = train_all(graph, wanted + [with_method(item, "base") for item in wanted], progress)
    chosen = Evaluation(graph, runs[: len(wanted)], rule)
    base = Evaluation(graph, runs[len(wanted) :], rule)
    if warning := chosen.caveat(alpha):
        print(f"rcp: {warning}", file=sys.stderr)
    if arguments.out:
        write_csv(chosen.node_table(alpha), arguments.out)
    report = as_json if arguments.json else as_text
    print(report(chosen, base, alpha))


def as_json(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    graph, settings = chosen.graph, chosen.runs[0].settings
    options = options_of(Settings)
    return json.dumps(
        {
            "dataset": graph.name,
            "nodes": graph.num_nodes,
            "edges": graph.num_edges,
            "classes": graph.num_classes,
            "method": settings.method,
            "score": chosen.rule.score,
            "never_empty": chosen.rule.never_empty,
            "class_conditional": chosen.rule.class_conditional,
            "caveat": chosen.caveat(alpha),
            "alpha": alpha,
            "runs": len(chosen.runs),
            **chosen.summary(alpha),
            "base": base.summary(alpha),
            "device": chosen.runs[0].device,
            "settings": {options[key].name: value for key, value in used_values(settings).items()},
        }
    )


def as_text(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    graph, method, runs = chosen.graph, chosen.runs[0].settings.method, len(chosen.runs)
    rows = {"base": base.summary(alpha), method: chosen.summary(alpha)}
    table = pd.DataFrame(rows).T.rename(columns={"empty_share": "empty"})
    lines = [
        f"{graph.name}: {graph.num_nodes:,} nodes, {graph.num_edges:,} edges, "
        f"{graph.num_classes} classes",
        f"{SCORES[chosen.rule.score].title} sets at alpha {alpha:g}, "
        f"mean of {runs} x {RESPLITS} re-splits\n",
        table.to_string(float_format="{:.3f}".format),
    ]
    if method != "base":
        change = chosen.size_difference(base, alpha)
        lines.append(f"\nsize against base: {change.describe()}")
    return "\n".join(lines)
