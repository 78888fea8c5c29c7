"""Turn your own model's probabilities into prediction sets, with no training."""

import argparse

from rcp_core.base.options import options_of
from rcp_core.cli.flags import add_options, given
from rcp_core.cli.inputs import add_file_flags
from rcp_core.cli.outputs import add_output_flags, run_and_report
from rcp_core.models.settings import RUNS, Settings


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `rcp sets`."""
    parser.add_argument(
        "model",
        metavar="FILE",
        help="A table with a column for each class, named by the class, and one for the label.",
    )
    add_output_flags(parser, "calibrated on all labelled rows that did not train the model")
    add_file_flags(
        parser,
        without=(
            "graph",
            "nodes",
            "model",
            "feature_columns",
            "text_columns",
            "text_model",
            "directed",
        ),
    )
    add_options(parser, "re-splits", [RUNS, options_of(Settings)["seed"]])
    parser.set_defaults(as_base=False, runs=RUNS.default)


def execute(arguments: argparse.Namespace) -> None:
    """Report the sets of the user's model, which takes the base model's place."""
    run_and_report(arguments, Settings(method="base", **given(arguments, Settings)))
