"""Train a grid or a random search of settings, and write a CSV row for each run and α."""

import argparse
import sys
from functools import partial

import pandas as pd

from rcp_core.base.options import Number, Option, options_of
from rcp_core.cli.console import progress_bar, say
from rcp_core.cli.flags import add_options, given, reader, table_file, with_tasks_method
from rcp_core.cli.inputs import add_graph_flags, chosen_origin, read
from rcp_core.cli.machines import add_machine_flags, chosen_runner
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.graph import Graph
from rcp_core.evaluation import selection
from rcp_core.evaluation.experiment import COLUMNS, Experiment, table_to_choose_by
from rcp_core.evaluation.measuring import check_choices
from rcp_core.io.export.spreadsheet import to_csv, write_table
from rcp_core.models.applicable import settings_read
from rcp_core.models.run import Run
from rcp_core.models.settings import PRESET, RUNS, Settings, with_method
from rcp_core.tasks import task_of

SETTINGS = options_of(Settings)
MEASURED = [*COLUMNS, "validation_size", "labels"]
SINGLE = ("seed", "device")
BUDGET = Option(
    1,
    Number(1, 100_000),
    "Budget",
    "Try this many random settings of the paper's Table 2.",
    "budget",
)


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `rcp sweep`."""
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
    """Train every setting and its base model, write the table, and recommend a setting."""
    rule = Rule(**given(arguments, Rule))
    alphas = list(dict.fromkeys(arguments.alpha or [ALPHA.default]))
    graph = read(chosen_origin(arguments))
    (task := task_of(graph)).check(given(arguments, Settings))
    check_choices(graph, rule)
    points = _distinct(graph, _points(arguments, graph))
    experiment = Experiment(graph, selection.with_base_models(points), arguments.runs)
    with chosen_runner(arguments) as runner, progress_bar() as progress:
        measured = experiment.perform(partial(_rows, graph, rule, alphas), runner, progress)
    by_point = measured.groupby("point", sort=False)
    table = pd.concat(
        _beside_base(by_point.get_group(point), by_point.get_group(with_method(point, "base")))
        for point in points
    )
    table = pd.DataFrame(task.public(table))
    if arguments.out:
        write_table(arguments.out, table)
    else:
        print(to_csv(table), end="")
    if not SCORES[rule.score].calibrated:
        say(SCORES[rule.score].description)
    if "validation_size" in table and len(experiment.wanted) > arguments.runs:
        best = selection.recommend(measured[measured["alpha"] == alphas[0]])
        print(_advice(graph, best, points, alphas[0]), file=sys.stderr)


def _points(arguments: argparse.Namespace, graph: Graph) -> list[Settings]:
    lists = given(arguments, Settings)
    start = Settings.preset(
        arguments.preset, **{field: lists.pop(field) for field in SINGLE if field in lists}
    )
    start = with_tasks_method(arguments, graph, start)
    if arguments.budget:
        return selection.random_search(start, {**selection.PAPER_SPACE, **lists}, arguments.budget)
    if lists.keys() & selection.PAPER_GRID or any(len(values) > 1 for values in lists.values()):
        return selection.grid(start, lists)
    return selection.grid(start, {**selection.PAPER_GRID, **lists})


def _distinct(graph: Graph, points: list[Settings]) -> list[Settings]:
    """Keep one of any settings that differ only in what has no effect on this graph."""
    distinct: dict[str, Settings] = {}
    for point in points:
        distinct.setdefault(repr(settings_read(graph, point)), point)
    return list(distinct.values())


def _rows(graph: Graph, rule: Rule, alphas: list[float], run: Run) -> pd.DataFrame:
    """Measure a run at each α. Unused settings are blank, as is the epoch if nothing trained."""
    used = settings_read(graph, run.settings)
    if "device" in used:
        used["device"] = run.device
    settings = {option.name: used.get(field, "") for field, option in SETTINGS.items()}
    measured = table_to_choose_by(graph, run, rule, alphas).filter(MEASURED)
    epoch = run.chosen_epoch if len(run.history) else ""
    return pd.DataFrame({"dataset": graph.name, **settings, **measured, "chosen_epoch": epoch})


def _beside_base(rows: pd.DataFrame, base: pd.DataFrame) -> pd.DataFrame:
    """Add the base model's size and labels. Both tables have their rows in the same order."""
    of_base = {f"base_{name}": base[name].to_numpy() for name in ("size", "labels")}
    return rows.drop(columns="point").assign(**of_base)


def _advice(
    graph: Graph, best: selection.Recommendation, points: list[Settings], alpha: float
) -> str:
    """Recommend the best settings, by the flags that tell them from the others."""
    varied = {field for field in SETTINGS if len({getattr(one, field) for one in points}) > 1}
    if best.settings.method != points[0].method:
        varied.add("method")
    read = settings_read(graph, best.settings)
    flags = " ".join(f"--{SETTINGS[f].name} {value}" for f, value in read.items() if f in varied)
    choice = flags or f"--method {best.settings.method}"
    return (
        f"At alpha {alpha:g}, smallest {task_of(graph).words.region}s on the validation nodes: "
        f"{choice}\n{best.verdict}"
    )
