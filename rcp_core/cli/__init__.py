"""The `rcp` command. Each subcommand is a module with `configure` and `execute`."""

import atexit
import gc
import sys
import warnings
from collections.abc import Sequence

from rcp_core.base import cores
from rcp_core.base.errors import RcpError
from rcp_core.base.version import __version__
from rcp_core.cli import app, cache, datasets, fit, predict, reproduce, run, sets, site, sweep
from rcp_core.cli.console import discard_unwritten, say, spell_what_cannot_be_encoded
from rcp_core.cli.flags import Parser, add_options

COMMANDS = {
    "app": app,
    "site": site,
    "run": run,
    "sets": sets,
    "fit": fit,
    "predict": predict,
    "sweep": sweep,
    "reproduce": reproduce,
    "datasets": datasets,
    "cache": cache,
}
TRAINING = (app, site, run, fit, predict, sweep, reproduce, cache)
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def build_parser() -> Parser:
    """Build the parser of `rcp`, with a subparser for each command."""
    parser = Parser(prog="rcp", description="Conformal prediction sets for graph neural networks.")
    parser.add_argument("--version", action="version", version=f"rcp {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        if module in TRAINING:
            add_options(command, "this machine", [cores.THREADS])
    parser.set_defaults(threads=None)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` names, and return its exit status."""
    spell_what_cannot_be_encoded()
    atexit.register(gc.freeze)  # or Python would take half a second to free torch's objects
    try:
        return _execute(argv)
    except BrokenPipeError:
        return CLOSED_PIPE
    finally:
        discard_unwritten()


def _execute(argv: Sequence[str] | None) -> int:
    try:
        arguments = build_parser().parse_args(argv)
        with warnings.catch_warnings(), cores.using(arguments.threads):
            warnings.showwarning = _show_warning
            COMMANDS[arguments.command].execute(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except (RcpError, OSError) as error:
        say(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        say("stopped. Finished runs are cached; the same command resumes.")
        return INTERRUPTED
    return 0


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(message)
