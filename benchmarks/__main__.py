"""Run the named benchmarks, or the default ones."""

import argparse
import importlib
import os
import platform
import tempfile

import torch

from rcp_core import RcpError

DEFAULT = ("epochs", "conformal_epoch", "calibration", "batching", "memory", "latency")
OTHERS = (
    "quality",
    "auto_quality",
    "auto_cost",
    "finding",
    "intervals",
    "interval_cost",
    "arxiv",
    "products",
    "first_visit",
    "editing",
    "panning",
    "reading",
    "in_memory",
    "classroom",
    "heavy",
    "walk",
    "predicting",
    "new_nodes",
    "safeguards",
    "withheld",
    "promises",
    "playground",
    "when_it_helps",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DEFAULT + OTHERS))
    names = parser.parse_args().names or DEFAULT
    if unknown := set(names) - {*DEFAULT, *OTHERS}:
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, torch {torch.__version__}")
    for name in names:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["RCP_CACHE_DIR"] = cache
            try:
                module = importlib.import_module(f"benchmarks.{name}")
                print(f"\n{module.__doc__}", flush=True)
                module.main()
            except (ImportError, RcpError) as missing:
                print(f"\n{name} was skipped: {missing}")


if __name__ == "__main__":
    main()
