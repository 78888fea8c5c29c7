"""Open the app in a browser."""

import argparse
import importlib
import ipaddress
import socket
import sys
from types import ModuleType

import psutil

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Number, Option
from rcp_core.base.places import app_folder
from rcp_core.cli.flags import add_options

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_ADDRESS = ("0.0.0.0", "::")
PORT = Option(8501, Number(1, 65535), "Port", "The port to listen on.", "port")


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `rcp app`."""
    add_options(parser, "server", [PORT])
    parser.add_argument(
        "--host",
        default=LOOPBACK[0],
        help="The address to listen on. The default serves this machine only; there is no login.",
    )
    parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")
    parser.set_defaults(port=PORT.default)


def app_module(name: str) -> ModuleType:
    """Import a module of the app, which lies outside this package, as Streamlit would."""
    sys.path.insert(0, str(app_folder()))
    return importlib.import_module(name)


def execute(arguments: argparse.Namespace) -> None:
    """Check that the address is free, and serve the app on it with Streamlit."""
    from streamlit import net_util  # the other commands run without Streamlit
    from streamlit.web import cli

    # Streamlit would ask an outside service for this machine's address: to print its welcome, and
    # whenever a page of another site connects. It has no option to turn that off.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)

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
    if host in EVERY_ADDRESS:
        for address in _network_addresses():
            print(f"Other machines can try http://{address}:{port}", flush=True)
    cli.main(
        ["run", str(app_folder() / "streamlit_app.py"), *flags],
        prog_name="streamlit",
        standalone_mode=False,
    )


def _network_addresses() -> list[str]:
    """This machine's own IPv4 addresses, by which others may reach it."""
    found = (
        ipaddress.ip_address(one.address)
        for of_interface in psutil.net_if_addrs().values()
        for one in of_interface
        if one.family == socket.AF_INET
    )
    return [str(one) for one in found if not (one.is_loopback or one.is_link_local)]
