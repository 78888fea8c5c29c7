"""What `rcp run` and `rcp sets` print and write."""

import argparse
import json
import sys

import pandas as pd

from rcp_core.caveats import caveat
from rcp_core.cli import inputs
from rcp_core.cli.display import progress_bar
from rcp_core.cli.flags import add_options, given, output_file
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHA
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import RESPLITS
from rcp_core.execution.training import train_all
from rcp_core.export import graphml, write_table, write_whole
from rcp_core.export.recipe import Recipe
from rcp_core.options import options_of
from rcp_core.settings import Settings, over_seeds, used_values, with_method


def add_output_flags(parser: argparse.ArgumentParser, which_sets: str) -> None:
    parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
    for flag, purpose in (
        ("--out", f"Write each node's set, {which_sets}: as CSV, or as GraphML if so named."),
        ("--report", "Write one self-contained HTML report."),
    ):
        parser.add_argument(flag, type=output_file, metavar="FILE", help=purpose)
    add_options(parser, "sets", [ALPHA, *options_of(Rule).values()])
    parser.set_defaults(alpha=ALPHA.default)


def deliver(arguments: argparse.Namespace, settings: Settings) -> None:
    """Read the graph, get its runs, and give the result in every form that was asked for."""
    rule, alpha = Rule(**given(arguments, Rule)), arguments.alpha
    origin, wanted = inputs.chosen_origin(arguments), over_seeds(settings, arguments.runs)
    graph = inputs.read(origin)
    if as_graphml := arguments.out and arguments.out.suffix.lower() == ".graphml":
        graphml.check_size(graph)
    with progress_bar() as progress:
        runs = train_all(graph, wanted + [with_method(item, "base") for item in wanted], progress)
    chosen = Evaluation(graph, runs[: len(wanted)], rule)
    base = chosen if settings.method == "base" else Evaluation(graph, runs[len(wanted) :], rule)
    if warning := chosen.caveat(alpha):
        print(f"rcp: {warning}", file=sys.stderr)
    if arguments.out:
        written = chosen.exported
        if warning and written is not chosen.example:
            verdict = caveat(written, alpha) or "They are enough."
            print(f"rcp: {arguments.out} calibrates on all the labels. {verdict}", file=sys.stderr)
        table = written.table(alpha)
        if as_graphml:
            write_whole(arguments.out, graphml.to_graphml(graph, table).encode())
        else:
            write_table(arguments.out, table)
    if arguments.report:
        from rcp_core.export.report import render  # Plotly is slow to import

        recipe = Recipe(origin, wanted[0], len(wanted), rule, alpha)
        write_whole(arguments.report, render(chosen, base, recipe).encode())
    print((as_json if arguments.json else as_text)(chosen, base, alpha))


def as_json(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    graph, settings = chosen.graph, chosen.lead.settings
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
            "notes": graph.notes,
            "alpha": alpha,
            "runs": len(chosen.runs),
            **chosen.summary(alpha),
            "base": base.summary(alpha),
            "device": chosen.lead.device,
            "settings": {options[key].name: value for key, value in used_values(settings).items()},
        }
    )


def as_text(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    graph, method, runs = chosen.graph, chosen.lead.settings.method, len(chosen.runs)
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
