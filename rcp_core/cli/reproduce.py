"""Regenerate the paper's Tables 3 to 5 and Figures 2 and 3, as CSV files and one HTML report."""

import argparse
import dataclasses
import importlib.metadata
import json
from pathlib import Path
from typing import Any

import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Option, options_of
from rcp_core.base.progress import portion
from rcp_core.base.version import __version__
from rcp_core.base.writing import check_outputs, write_together
from rcp_core.cli.console import progress_bar, say
from rcp_core.cli.flags import add_options, given
from rcp_core.cli.machines import add_machine_flags, chosen_runner
from rcp_core.data.datasets.catalogue import DATASETS, load_graph
from rcp_core.evaluation.paper.experiments import measure
from rcp_core.evaluation.paper.reported import GRAPHS
from rcp_core.evaluation.paper.tables import paper_tables
from rcp_core.evaluation.resplits import RESPLITS
from rcp_core.io.export.spreadsheet import to_csv
from rcp_core.models.methods import versions
from rcp_core.models.settings import PRESET, RUNS, Settings

FULL_RUNS, QUICK_RUNS = 10, 2
QUICK_GRAPHS = ("cora-ml", "citeseer")
CHOSEN = Option("the paper's eight", DATASETS, "Datasets", "The graphs to run on.", "datasets")


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `rcp reproduce`."""
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("rcp-report"),
        metavar="FOLDER",
        help="Default: rcp-report.",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help=f"Default to {QUICK_RUNS} runs on {' and '.join(QUICK_GRAPHS)}: under a minute.",
    )
    add_options(parser, "graphs", [CHOSEN], lists=True)
    runs = dataclasses.replace(RUNS, default=FULL_RUNS)
    settings = options_of(Settings)
    add_options(parser, "training", [PRESET, runs, settings["seed"], settings["device"]])
    add_machine_flags(parser)
    parser.set_defaults(preset=PRESET.default)


def execute(arguments: argparse.Namespace) -> None:
    """Run the paper's experiments on each graph that can be loaded, and write the results."""
    names = list(dict.fromkeys(arguments.datasets or (QUICK_GRAPHS if arguments.quick else GRAPHS)))
    runs = arguments.runs or (QUICK_RUNS if arguments.quick else FULL_RUNS)
    start = Settings.preset(arguments.preset, **given(arguments, Settings))
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RcpError(f"Cannot write to {arguments.out}: {error.strerror}.") from error
    check_outputs([arguments.out / "report.html", arguments.out / "about.json"])
    measured, missing = [], {}
    with chosen_runner(arguments) as runner:
        for number, name in enumerate(names, start=1):
            with progress_bar() as bar:
                progress = portion(bar, 0, 1, f"{name} ({number} of {len(names)}): ")
                try:
                    graph = load_graph(name, progress=progress)
                except RcpError as error:
                    missing[name] = str(error)
                    say(f"leaving out {name}. {error}")
                    continue
                measured.append(measure(graph, start, runs, runner, progress))
    if not measured:
        raise RcpError("None of the graphs could be had. Try --datasets cora, which is built in.")
    joined = [pd.concat(frames, ignore_index=True) for frames in zip(*measured, strict=True)]
    tables = paper_tables(*joined)
    _save(arguments.out, tables, _about(arguments.preset, start.seed, runs, names, missing))
    print(arguments.out / "report.html")


def _about(
    preset: str, seed: int, runs: int, names: list[str], missing: dict[str, str]
) -> dict[str, Any]:
    flags = f"--preset {preset} --runs {runs} --seed {seed}"
    return {
        "command": f"rcp reproduce --datasets {','.join(names)} {flags}",
        "version": __version__,
        "method_versions": versions(),
        "torch": importlib.metadata.version("torch"),
        "runs": runs,
        "resplits": RESPLITS,
        "missing": missing,
    }


def _save(folder: Path, tables: dict[str, pd.DataFrame], about: dict[str, Any]) -> None:
    from rcp_core.evaluation.paper.report import render  # Plotly is slow to import

    texts = {f"{name}.csv": to_csv(table.round(5)) for name, table in tables.items()}
    texts["about.json"] = json.dumps(about, indent=2) + "\n"
    texts["report.html"] = render(tables, about)
    write_together({folder / name: text.encode() for name, text in texts.items()})
