"""Open the app in a browser."""

import argparse
import socket
from pathlib import Path

from rcp_core.cli.flags import add_options
from rcp_core.errors import RcpError
from rcp_core.options import Number, Option

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PORT = Option(8501, Number(1, 65535), "Port", "The port to listen on.", "port")


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "server", [PORT])
    parser.add_argument(
        "--host",
        default=LOOPBACK[0],
        help="The address to listen on. The default serves this machine only; there is no login.",
    )
    parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")
    parser.set_defaults(port=PORT.default)


def app_script() -> Path:
    """A wheel holds the app inside the package; a checkout has it beside the package."""
    package = Path(__file__).parents[1]
    bundled = package / "_app" / "streamlit_app.py"
    return bundled if bundled.exists() else package.parent / "streamlit_app.py"


def execute(arguments: argparse.Namespace) -> None:
    from streamlit.web import cli  # the other commands run without Streamlit

    host, port = arguments.host, arguments.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise RcpError(
            f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host."
        ) from error
    flags = [f"--server.address={host}", f"--server.port={port}"]
    if host in LOOPBACK:  # so that no web page can reach the app under a name of its own
        flags += [f"--server.allowedHosts={name}" for name in LOOPBACK]
    if arguments.no_browser:
        flags.append("--server.headless=true")
    cli.main(["run", str(app_script()), *flags], prog_name="streamlit", standalone_mode=False)
