"""A cached result is found by its method's version, so a method that changes needs a new one."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from rcp_core import Settings
from rcp_core.models.learning.plus import folds
from rcp_core.models.methods import METHODS
from rcp_core.training.store import result_key
from scripts import record_methods
from scripts.record_methods import RECORD, differences, measure

RECORDED = json.loads(RECORD.read_text(encoding="utf-8"))
ADVICE = "raise its version in rcp_core/methods.py, and run python -m scripts.record_methods"


@pytest.mark.parametrize("method", METHODS)
def test_a_method_trains_to_what_was_recorded_for_its_version(method):
    measured = measure(method)
    assert measured.keys() == RECORDED[method].keys()
    assert differences(RECORDED[method], measured) == [], f"{method} has changed: {ADVICE}"


def test_a_change_cannot_be_recorded_without_a_new_version(monkeypatch, tmp_path):
    name, copy = "fold-ensemble", tmp_path / "record.json"
    copy.write_text(json.dumps(RECORDED))
    monkeypatch.setattr(folds, "HALVINGS", folds.HALVINGS - 1)
    monkeypatch.setattr(record_methods, "RECORD", copy)
    monkeypatch.setattr(record_methods, "METHODS", {name: METHODS[name]})
    with pytest.raises(SystemExit, match=r"fold-ensemble has changed \(sparse.*Raise its version"):
        record_methods.main()
    record_methods.METHODS[name] = replace(METHODS[name], version=99)
    record_methods.main()
    assert json.loads(copy.read_text())[name]["version"] == 99


def test_only_the_methods_that_changed_lost_their_stored_results(small):
    released = json.loads((Path(__file__).parents[1] / "fixtures/result-keys.json").read_text())
    retired = {m for m, key in released.items() if result_key(small, Settings(method=m)) != key}
    assert retired == {"cf-gnn", "ets", "cagcn", "gats", "fold-ensemble", "rcp-plus"}
    assert len(released) == 14
    assert result_key(small, Settings(choose_by="size")) != released["rcp-gnn"]
