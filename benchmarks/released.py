"""The first release, as a peer."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rcp_core.cache import cache_dir

RELEASE = "e7c44e6"


@contextlib.contextmanager
def released_environment() -> Iterator[dict[str, str]]:
    """Variables under which a new process, outside the checkout, runs it with its own cache."""
    with tempfile.TemporaryDirectory() as folder:
        archive = ["git", "-C", Path(__file__).parents[1], "archive", RELEASE]
        subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(archive), check=True)
        yield {"PYTHONPATH": folder, "RCP_CACHE_DIR": str(cache_dir() / RELEASE)}
