"""Every public name has a docstring with its arguments and an example, and the example is run."""

import doctest
import inspect
import shutil
import sys
from pathlib import Path

import pytest

from scripts import write_reference
from ui.site.reference import public as public_names
from ui.site.reference import reference

PUBLIC = public_names()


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


def test_the_reference_has_every_name_with_its_arguments_and_example():
    text = reference()
    assert text.count("\n## ") == text.count("```python\n>>> ") == len(PUBLIC)
    assert "`conformal_threshold(true_class_scores, alpha)`" in text
    assert "- `max_error`: Decide as many" in text
    assert "- `tau=0.1`: How softly" in text


def test_the_page_of_the_docs_is_the_present_reference():
    stored = write_reference.PAGE.read_text(encoding="utf-8")
    assert stored == write_reference.text(), "run python -m scripts.write_reference"
