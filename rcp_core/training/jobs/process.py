"""The server's end of one worker process."""

import contextlib
import json
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import psutil

from rcp_core.training.jobs.specs import JobSpec

# -P: a folder named rcp_core where the user happens to stand must not be imported.
COMMAND = (sys.executable, "-P", "-m", "rcp_core.training.jobs.worker")
OUT_OF_MEMORY_STATUS = -getattr(signal, "SIGKILL", 9)  # how a system ends what takes too much


class WorkerProcess:
    """Starts a worker process, and talks to it in lines of JSON."""

    def __init__(self, environment: Mapping[str, str]):
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            COMMAND, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, errors="replace"
        )
        self.pid = self._process.pid
        self._last_error = ""
        self._relay = threading.Thread(target=self._relay_errors, daemon=True)
        self._relay.start()

    def send(self, spec: JobSpec | None) -> None:
        """Send a job, or None to cancel the current one.

        A dead worker raises no error here. It is noticed when its answers end.
        """
        with contextlib.suppress(OSError):
            print(json.dumps(spec and vars(spec)), file=self._process.stdin, flush=True)

    def answers(self) -> Iterator[dict[str, Any]]:
        """Yield its answers until the process ends. A line that its death cut off is left out."""
        return (json.loads(line) for line in self._process.stdout or () if line.endswith("\n"))

    def memory(self) -> int:
        """Return the bytes of memory that the process holds, or 0 once it has ended."""
        with contextlib.suppress(psutil.NoSuchProcess):
            own = psutil.Process(self.pid)  # on Windows, a launcher with Python as its child
            return sum(one.memory_info().rss for one in (own, *own.children()))
        return 0

    def kill(self) -> None:
        """End the process at once."""
        self._process.kill()

    def wait_and_close(self) -> str:
        """Wait for the process, close its pipes, and say why it ended."""
        status = self._process.wait()
        self._relay.join()
        with contextlib.suppress(OSError), self._process:
            pass
        if status == OUT_OF_MEMORY_STATUS:
            return "The worker process was stopped, perhaps for lack of memory."
        return f"The worker process ended with status {status}. {self._last_error}".strip()

    def _relay_errors(self) -> None:
        for line in self._process.stderr or ():
            self._last_error = line.strip() or self._last_error
            with contextlib.suppress(OSError, ValueError):  # a closed log must not block the worker
                sys.stderr.write(line)
