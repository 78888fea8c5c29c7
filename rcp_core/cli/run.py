"""Train a method, and report its prediction sets beside the base model's."""

import argparse

from rcp_core.base.options import options_of
from rcp_core.cli.flags import add_options, given
from rcp_core.cli.inputs import add_graph_flags
from rcp_core.cli.outputs import add_output_flags, run_and_report
from rcp_core.models.settings import PRESET, RUNS, Settings


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `rcp run`."""
    add_output_flags(parser, "from the first run's first re-split")
    add_graph_flags(parser)
    add_options(parser, "training", [PRESET, RUNS, *options_of(Settings).values()])
    parser.set_defaults(preset=PRESET.default, runs=RUNS.default)


def execute(arguments: argparse.Namespace) -> None:
    """Train with the chosen preset and settings, and report the result."""
    run_and_report(arguments, Settings.preset(arguments.preset, **given(arguments, Settings)))
