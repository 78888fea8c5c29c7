import threading
from dataclasses import replace

import numpy as np
import pytest

from rcp_core import RcpError, load_graph
from rcp_core.base import cores
from rcp_core.cli import main
from rcp_core.models.learning import parallel
from rcp_core.training.runs import stream_runs
from tests.models.test_networks import CPU
from tests.training.test_training import QUICK


@pytest.mark.parametrize(
    ("name", "method"),
    [("cora", "rcp-gnn"), ("digits", "conftr"), ("digits", "rcp-plus"), ("worded", "rcp-gnn")],
)
def test_the_number_of_threads_changes_no_bit(name, method, worded, monkeypatch):
    monkeypatch.setattr(parallel, "LEAST_PIECE", 2**12)  # so that a small graph has pieces
    graph, logits = worded if name == "worded" else load_graph(name), []
    for count in (1, 3):
        with cores.using(count):
            (run,) = stream_runs(graph, [replace(QUICK, method=method)], store={})
        logits.append(run.logits)
    np.testing.assert_array_equal(*logits)


def test_pieces_are_really_shared_and_come_back_in_order():
    both = threading.Barrier(2, timeout=60)
    with cores.using(2):
        assert parallel.each(lambda piece: (both.wait(), piece)[1], "abcd", CPU) == list("abcd")


def test_an_error_in_one_piece_is_raised():
    with cores.using(2), pytest.raises(ZeroDivisionError):
        parallel.each(lambda piece: 1 / piece, [1, 2, 0, 4], CPU)


def test_the_flag_holds_for_its_command_alone(monkeypatch):
    before, seen = cores.threads(), []
    monkeypatch.setattr("rcp_core.cli.run.execute", lambda _: seen.append(cores.threads()))
    assert (main(["run", "--threads", "7"]), main(["run", "--threads", "0"])) == (0, 2)
    assert (seen, cores.threads()) == ([7], before)


def test_processes_that_share_the_cores_leave_room_unless_told(monkeypatch):
    monkeypatch.setattr(cores, "available", lambda: 8)
    monkeypatch.delenv(cores.VARIABLE, raising=False)
    shares = [cores.leaving_room(others=1), cores.leaving_room(sharers=3), cores.leaving_room(9)]
    assert [one[cores.VARIABLE] for one in shares] == ["7", "2", "1"]
    monkeypatch.setenv(cores.VARIABLE, "5")
    assert cores.leaving_room(others=1) == {cores.VARIABLE: "5"}
    monkeypatch.setenv(cores.VARIABLE, "many")
    with pytest.raises(RcpError, match="RCP_THREADS must be"):
        cores.threads()
