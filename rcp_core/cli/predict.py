"""Make every node's set with a saved predictor, on the whole graph as it is now."""

import argparse
import json
from functools import partial
from typing import Any

from rcp_core.cli import inputs
from rcp_core.cli.flags import add_options, output_file
from rcp_core.cli.outputs import say
from rcp_core.conformal.threshold import ALPHA
from rcp_core.errors import RcpError
from rcp_core.export.formats import SETS
from rcp_core.export.sets import check_fit, encode_sets
from rcp_core.export.writing import write_whole
from rcp_core.graphs.graph import Graph
from rcp_core.predictor import Answer
from rcp_core.predictor_file import load_predictor


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictor", metavar="FILE", help="What rcp fit saved.")
    add_answer_flags(parser)
    inputs.add_graph_flags(parser)
    parser.set_defaults(as_base=False)


def add_answer_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
    parser.add_argument(
        "--out",
        type=partial(output_file, formats=SETS),
        metavar="FILE",
        help=f"Write sets, probabilities and p-values, as {', '.join(SETS)} by its name.",
    )
    add_options(parser, "sets", [ALPHA])
    parser.set_defaults(alpha=ALPHA.default)


def execute(arguments: argparse.Namespace) -> None:
    origin = inputs.chosen_origin(arguments)
    if origin.function == "load_graph" and not arguments.dataset:
        raise RcpError(
            "Give the current graph: --edges and --nodes, --graph, --model or --dataset."
        )
    predictor = load_predictor(arguments.predictor)
    graph = inputs.read(origin, like=predictor)
    if arguments.out:
        check_fit(arguments.out, graph)
    answer = predictor.answer(graph, arguments.alpha)
    say(answer.facts["warnings"])
    if arguments.out:
        write_whole(arguments.out, encode_sets(arguments.out, graph, answer.table))
    facts = facts_of(graph, answer)
    if arguments.json:
        print(json.dumps(facts))
        return
    print(
        f"{graph.name}: {facts['nodes']:,} nodes, of which {facts['new_nodes']:,} are new. "
        f"At alpha {facts['alpha']:g} a set holds {facts['size']:.3f} classes on average."
    )
    print(facts["caveat"])


def facts_of(graph: Graph, answer: Answer) -> dict[str, Any]:
    sizes = answer.table["size"]
    measured = {"size": float(sizes.mean()), "empty_share": float((sizes == 0).mean())}
    return {"dataset": graph.name, **answer.facts, **measured, "notes": graph.notes}
