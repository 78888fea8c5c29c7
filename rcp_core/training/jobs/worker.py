"""A process behind the app: `python -m rcp_core.training.jobs.worker`.

It keeps torch loaded and out of the web server. It reads one JSON job per line, writes results to
the cache, and answers with JSON lines. When its input closes it exits, so it is never orphaned.
"""

import importlib
import json
import os
import pkgutil
import queue
import signal
import threading
import traceback
from typing import Any, TextIO

from rcp_core.base.errors import RcpError


class Interrupted(Exception):
    """Raised inside a job when the server has cancelled it."""


class Worker:
    """Runs the server's jobs one at a time, and reports on them."""

    def __init__(self, requests: TextIO, answers: TextIO):
        self._requests, self._answers = requests, answers
        self._specs: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._interrupt = threading.Event()

    def listen(self) -> None:
        """Read jobs and cancellations from the server, and exit when it closes the pipe."""
        for line in self._requests:
            if spec := json.loads(line):
                self._interrupt.clear()
                self._specs.put(spec)
            else:
                self._interrupt.set()
        os._exit(0)

    def serve(self) -> None:
        """Run each job that arrives, and answer with its progress and how it ended."""
        self._answer()  # the first answer says that it is ready
        while True:
            spec = self._specs.get()
            try:
                given = pkgutil.resolve_name(spec["function"])(self._report, **spec["arguments"])
                if isinstance(given, dict):
                    self._answer(result=given)
                else:
                    for finished, _ in enumerate(given or (), start=1):
                        self._answer(finished=finished)
                self._answer(state="done")
            except Interrupted:
                self._answer(state="waiting")
            except RcpError as error:
                self._answer(state="failed", error=str(error))
            except Exception as error:  # a bug must fail its own job only
                traceback.print_exc()
                message = f"{spec['title']} failed unexpectedly: {error!r}"
                self._answer(state="failed", error=message)

    def _report(self, activity: str, share: float) -> None:
        if self._interrupt.is_set():
            raise Interrupted
        self._answer(activity=activity, share=float(share))

    def _answer(self, **fields: object) -> None:
        print(json.dumps(fields), file=self._answers, flush=True)


def main() -> None:
    """Set up the process, load torch, and serve jobs until the server goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and that stops us
    if hasattr(os, "nice"):
        os.nice(5)  # answering sliders comes first
    # The pipes move to descriptors of their own. A library's print must not land among the
    # answers, and on Windows a library that looks at a standard input that is being read hangs.
    worker = Worker(os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    importlib.import_module("rcp_core.models.learning.trainer")
    threading.Thread(target=worker.listen, daemon=True).start()
    worker.serve()


if __name__ == "__main__":
    main()
