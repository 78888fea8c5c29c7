import json
import subprocess
import sys

import pytest

from rcp_core import RcpError, Settings, load_graph
from rcp_core.models.methods import METHODS
from rcp_core.models.setting_groups import BACKBONES
from rcp_core.training import memory_estimate
from rcp_core.training.jobs import specs

MEASURE = """
import json, pathlib, sys
from rcp_core import Settings, load_graph, train

train(load_graph("synthetic", size=8000, classes=26), Settings(**json.loads(sys.argv[1])))
print(pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_the_estimate_is_a_little_above_the_measured_peak(empty_cache):
    empty_cache()
    wide = {"method": "base", "backbone": "gat", "layers": 3, "width": 256}
    wide |= {"epochs": 1, "device": "cpu"}
    peak = 1024 * int(subprocess.check_output([sys.executable, "-c", MEASURE, json.dumps(wide)]))
    graph = load_graph("synthetic", size=8000, classes=26)
    assert peak < memory_estimate.peak_bytes(graph, Settings(**wide)) < 2 * peak


def test_a_run_is_refused_for_the_stage_that_it_starts_from():
    graph = load_graph("synthetic", size=50_000, classes=26)
    memory_estimate.check_memory(graph, [Settings(backbone=name) for name in BACKBONES])
    with pytest.raises(RcpError, match=r"Base model would take .* allows 2,500 MB"):
        specs.training(graph, [Settings(method="ts", backbone="gat", layers=4, width=256)])


def test_every_method_is_allowed_on_cora_at_its_largest(cora):
    sizes = {"layers": 4, "width": 256, "corrector_layers": 4, "corrector_width": 256}
    for method in METHODS:
        settings = Settings(method=method, backbone="gat", **sizes)
        assert (
            memory_estimate.IDLE_BYTES
            < memory_estimate.peak_bytes(cora, settings)
            < memory_estimate.MOST_BYTES
        )
