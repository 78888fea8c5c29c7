"""The time and peak memory of a whole `rcp` command."""

import json
import subprocess
import sys
import time
from typing import Any, NamedTuple

# A child's peak starts at its parent's size, so a small process launches the one that we measure.
LAUNCHER = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    result: dict[str, Any]


def measure(title: str, *words: object) -> Measured:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "rcp_core", *map(str, words)]
    start, output = time.perf_counter(), subprocess.check_output([*command, "--json"])
    seconds, (result, peak) = time.perf_counter() - start, output.splitlines()
    megabytes = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(f"  {title}: {seconds:,.1f} s, {megabytes:,.0f} MB", flush=True)
    return Measured(seconds, megabytes, json.loads(result))
