"""Train a grid or a random search of settings, and write a CSV row for each run and α."""

import argparse
import sys

import pandas as pd

from rcp_core.cli.display import progress_bar
from rcp_core.cli.flags import add_options, given, reader, table_file
from rcp_core.cli.inputs import add_graph_flags, chosen_origin, read
from rcp_core.cli.machines import add_machine_flags, chosen_runner
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHA
from rcp_core.evaluation.selection import PAPER_GRID, PAPER_SPACE, grid, random_search, recommend
from rcp_core.evaluation.tidy import run_table
from rcp_core.export import write_table
from rcp_core.export.spreadsheet import to_csv
from rcp_core.graphs.graph import Graph
from rcp_core.options import Number, Option, options_of
from rcp_core.result import Run
from rcp_core.settings import PRESET, RUNS, Settings, over_seeds, used_values, with_method

SETTINGS = options_of(Settings)
SINGLE = ("seed", "device")
BUDGET = Option(
    1,
    Number(1, 100_000),
    "Budget",
    "Try this many random settings of the paper's Table 2.",
    "budget",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Give lists as --tau 0.1 1 or --tau 0.1,1. With no list and no budget, it sweeps the "
        "paper's 32 settings of tau, lambda and kappa. With a budget, a list replaces Table 2's."
    )
    parser.add_argument(
        "--out",
        type=table_file,
        metavar="FILE",
        help="A .csv, .tsv, .xlsx or .parquet file. Default: CSV on stdout.",
    )
    parser.add_argument("--budget", type=reader(BUDGET), metavar="N", help=BUDGET.help)
    add_graph_flags(parser)
    add_options(parser, "sets", options_of(Rule).values())
    add_options(parser, "runs", [PRESET, RUNS, *(SETTINGS[field] for field in SINGLE)])
    listed = [option for field, option in SETTINGS.items() if field not in SINGLE]
    add_options(parser, "lists", [ALPHA, *listed], lists=True)
    add_machine_flags(parser)
    parser.set_defaults(runs=RUNS.default, preset=PRESET.default)


def execute(arguments: argparse.Namespace) -> None:
    rule = Rule(**given(arguments, Rule))
    alphas = list(dict.fromkeys(arguments.alpha or [ALPHA.default]))
    wanted = [run for point in _points(arguments) for run in over_seeds(point, arguments.runs)]
    bases = [with_method(settings, "base") for settings in wanted]
    graph = read(chosen_origin(arguments))
    with chosen_runner(arguments) as runner, progress_bar() as progress:
        runs = runner(graph, wanted + bases, progress)
        tables = {run.settings: _rows(graph, run, rule, alphas) for run in runs}
    table = pd.concat(
        tables[settings].assign(base_size=tables[base]["size"])
        for settings, base in zip(wanted, bases, strict=True)
    )
    if arguments.out:
        write_table(arguments.out, table)
    else:
        print(to_csv(table), end="")
    if not SCORES[rule.score].calibrated:
        print(f"rcp: {SCORES[rule.score].description}", file=sys.stderr)
    _advise(table[table["alpha"] == alphas[0]])


def _points(arguments: argparse.Namespace) -> list[Settings]:
    lists = given(arguments, Settings)
    start = Settings.preset(
        arguments.preset, **{field: lists.pop(field) for field in SINGLE if field in lists}
    )
    if arguments.budget:
        return random_search(start, {**PAPER_SPACE, **lists}, arguments.budget)
    is_sweep = lists.keys() & PAPER_GRID or any(len(values) > 1 for values in lists.values())
    return grid(start, lists if is_sweep else {**PAPER_GRID, **lists})


def _rows(graph: Graph, run: Run, rule: Rule, alphas: list[float]) -> pd.DataFrame:
    """A setting that the method ignores is left blank."""
    used = used_values(run.settings) | {"device": run.device}
    settings = {option.name: used.get(field, "") for field, option in SETTINGS.items()}
    measured = run_table(graph, run, rule, alphas, validation=True).to_dict("list")
    return pd.DataFrame(
        {"dataset": graph.name, **settings, **measured, "chosen_epoch": run.chosen_epoch}
    )


def _advise(table: pd.DataFrame) -> None:
    names = [option.name for field, option in SETTINGS.items() if field not in SINGLE]
    if varied := [name for name in names if table[name].nunique() > 1]:
        best = recommend(table.astype(dict.fromkeys(varied, str)), varied)
        flags = " ".join(f"--{name} {value}" for name, value in best.values.items() if value)
        print(f"Smallest sets on the validation nodes: {flags}\n{best.verdict}", file=sys.stderr)
