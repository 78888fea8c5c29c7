"""Every public name has a docstring with its arguments and an example, and the example is run."""

import doctest
import inspect
import shutil
import sys
from pathlib import Path

import pytest

import rcp_core
from rcp_core import Graph, Predictor, Settings

PUBLIC = [getattr(rcp_core, name) for name in rcp_core.__all__] + [
    *(Graph.from_edges, Graph.from_pyg, Graph.from_networkx),
    *(Predictor.predict, Predictor.save, Settings.preset),
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda one: one.__qualname__)
def test_the_docstring_is_whole_and_its_example_runs(public, tmp_path, monkeypatch):
    text = inspect.getdoc(public)
    if inspect.isroutine(public):
        signature = inspect.signature(public)
        arguments = text.partition("Args:")[2].partition("Example:")[0]
        assert [
            name for name in signature.parameters.keys() - {"self"} if name not in arguments
        ] == []
        assert signature.return_annotation is None or "Returns:" in text
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = dict(vars(sys.modules[public.__module__]))
    example = doctest.DocTestParser().get_doctest(text, names, public.__qualname__, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)
