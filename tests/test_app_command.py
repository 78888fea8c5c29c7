"""`rcp app` with every way out of the process replaced by a mock. No server is started."""

import socket
from types import SimpleNamespace
from unittest.mock import MagicMock

import psutil
import pytest
import requests
from streamlit import net_util
from streamlit.testing.v1.util import patch_config_options
from streamlit.web import bootstrap, cli
from streamlit.web.server import server_util

from rcp_core.cli import main


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "127.0.0.1"])
def test_the_app_asks_nobody_for_this_machines_address(host, monkeypatch, capsys):
    def serve(*_, **__):
        with patch_config_options({"server.address": host, "server.headless": True}):
            bootstrap._print_url(is_running_hello=False)
            assert not server_util.is_url_from_allowed_origins("http://other.example")

    sockets, web = MagicMock(), MagicMock()
    cards = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in (("lo", "127.0.0.1"), ("eth0", "192.0.2.7"))
    }
    monkeypatch.setattr(socket, "socket", sockets)
    monkeypatch.setattr(socket, "create_server", MagicMock())
    monkeypatch.setattr(requests, "get", web)
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(cli, "main", serve)
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, getattr(net_util, name))  # to have them back later
    assert main(["app", "--host", host, "--port", "8600", "--no-browser"]) == 0
    assert (web.mock_calls, sockets.mock_calls) == ([], [])
    offered = [line for line in capsys.readouterr().out.splitlines() if "Other machines" in line]
    expected = [] if host == "127.0.0.1" else ["Other machines can try http://192.0.2.7:8600"]
    assert offered == expected
