"""Make every node's set or interval with a saved predictor, on the whole graph as it is now."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.base.progress import silent
from rcp_core.base.writing import Content, write_together
from rcp_core.cli import inputs
from rcp_core.cli.console import print_json, progress_bar, say
from rcp_core.cli.flags import add_options, given, output_file, table_file
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.graph import Graph
from rcp_core.io.export.formats import SETS
from rcp_core.io.export.sets import check_format_holds, encode_sets
from rcp_core.io.export.spreadsheet import encode_table
from rcp_core.models.settings import Settings
from rcp_core.predict import promises
from rcp_core.predict.policy import Policy
from rcp_core.predict.predictor import Predictor, PredictorOutput, load_predictor
from rcp_core.predict.report import SAMPLE

PROGRESS_PAST_NODES = 20_000  # a smaller graph is done before a bar could be read


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `rcp predict`."""
    parser.add_argument("predictor", metavar="FILE", help="What rcp fit saved.")
    add_answer_flags(parser)
    inputs.add_graph_flags(parser)
    add_options(parser, "the model", [options_of(Settings)["device"]])
    parser.set_defaults(as_base=False)


def add_answer_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags for sets, decisions and outputs, which `rcp fit` takes too."""
    parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
    parser.add_argument(
        "--out",
        type=partial(output_file, formats=SETS),
        metavar="FILE",
        help=f"Write sets, probabilities and p-values, as {', '.join(SETS)} by its name.",
    )
    parser.add_argument(
        "--to-label",
        type=table_file,
        metavar="FILE",
        help=f"Write {SAMPLE} random nodes to predict. Label them for --calibrate-on new.",
    )
    add_options(parser, "sets and decisions", [ALPHA, *options_of(Policy).values()])
    parser.set_defaults(alpha=ALPHA.default)


def execute(arguments: argparse.Namespace) -> None:
    """Load the predictor and the graph, write the sets, and print a summary."""
    origin = inputs.chosen_origin(arguments)
    if origin.function == "load_graph" and not arguments.dataset:
        raise RcpError(
            "Give the current graph: --edges and --nodes, --graph, --model or --dataset."
        )
    predictor, policy = load_predictor(arguments.predictor), Policy(**given(arguments, Policy))
    graph = inputs.read(origin, like=predictor)
    if arguments.out:
        check_format_holds(arguments.out, graph)
    answer = answer_and_write(arguments, predictor, graph, policy, {})
    facts = facts_of(graph, answer)
    if arguments.json:
        print_json(facts)
        return
    regions = answer.report.prediction
    task, size = regions.task, regions.sizes(facts["alpha"]).mean()
    print(
        f"{graph.name}: {facts['nodes']:,} nodes, of which {facts['new_nodes']:,} are new. "
        f"At alpha {facts['alpha']:g} the {task.words.size} is "
        f"{task.amount(size)}{task.words.unit}."
    )
    print(*report_lines(answer), sep="\n")


def report_lines(answer: PredictorOutput) -> Iterator[str]:
    """Yield sentences on what holds for the sets and decisions. An alarm is a warning instead."""
    report = answer.report
    yield answer.facts["caveat"]
    if report.is_promised and report.plain.rule.calibrated:
        yield report.plain.safeguards(report.alpha)
    if report.shift and not report.is_alarming:
        yield report.shift.finding()
    yield from promises.on_decisions(report)


def answer_and_write(
    arguments: argparse.Namespace,
    predictor: Predictor,
    graph: Graph,
    policy: Policy,
    files: dict[Path, Content],
) -> PredictorOutput:
    """Predict, print the warnings, and write `files` together with those that flags ask for."""
    is_large, device = graph.num_nodes > PROGRESS_PAST_NODES, arguments.device or Settings.device
    with progress_bar() as progress:
        shown = progress if is_large else silent
        answer = predictor.answer(graph, arguments.alpha, policy, shown, device)
    say(*answer.facts["warnings"])
    with progress_bar() as progress:
        if arguments.out:
            files[arguments.out] = encode_sets(arguments.out, graph, answer.table, progress)
        if arguments.to_label:
            files[arguments.to_label] = encode_table(arguments.to_label, answer.report.to_label())
        write_together(files)
    return answer


def facts_of(graph: Graph, answer: PredictorOutput) -> dict[str, Any]:
    """Return the summary of a prediction that `--json` prints."""
    regions = answer.report.prediction
    sizes = regions.sizes(answer.report.alpha)
    measured = {"size": float(sizes.mean()), "empty_share": float((sizes == 0).mean())}
    return {
        "dataset": graph.name,
        **answer.facts,
        **regions.task.public(measured),
        "notes": graph.notes,
    }
