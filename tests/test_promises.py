"""What the docs show keeps working, and what users stored keeps opening."""

import dataclasses
import inspect
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rcp_core
from rcp_core import Predictor, fit, load_graph, load_predictor, read_graph, train
from rcp_core.base.options import Number
from rcp_core.cli import build_parser, main
from rcp_core.training.store import read_run
from ui.shell.options import CONTROLS

FIXTURES = Path(__file__).parent / "fixtures"
ROOT = Path(__file__).parents[1]
TINY = ["--dataset=synthetic", "--size=100"]
DOCS = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/*.md"))


def shown_of(kind):
    """The names in that class's row of the reference, and those that examples read from one."""
    rows = "".join(re.findall(rf"^\|.*`{kind}`.*", DOCS, re.M))
    return {
        *re.findall(rf"`(?:{kind}\.)?(\w+)", rows),
        *re.findall(rf"\b{kind.lower()}\.(\w+)", DOCS),
    }


def python_surface():
    owners = [getattr(rcp_core, name) for name in rcp_core.__all__]
    yield from (f"python {name}" for name in rcp_core.__all__)
    functions = [one for one in owners if inspect.isfunction(one) or one is rcp_core.Settings]
    functions += [
        method for one in owners for _, method in inspect.getmembers(one, inspect.ismethod)
    ]
    for function in [*functions, Predictor.predict, Predictor.save]:
        for place, one in enumerate(inspect.signature(function).parameters.values()):
            kind = one.kind.description + f" {place}" * (one.kind == one.POSITIONAL_OR_KEYWORD)
            default = (
                "" if one.default is one.empty or callable(one.default) else f"={one.default!r}"
            )
            yield f"python {function.__qualname__}({one.name}{default}) {kind}"
    graph = load_graph("synthetic", size=100)
    run = train(graph)
    for value in (graph, run, run.split, fit(graph)):
        kind = type(value)
        names = {field.name for field in dataclasses.fields(value)} | set(dir(kind))
        public = [name for name in names if name in shown_of(kind.__name__)]
        yield from (f"python {kind.__name__}.{name}" for name in public)


def command_surface(run_json, capsys, folder):
    for command, parser in build_parser()._subparsers._group_actions[0].choices.items():
        for action in parser._actions:
            for word in action.option_strings or action.choices or [action.metavar]:
                yield f"flag rcp {command} {word}"
    for key, value in run_json("run", *TINY).items():
        yield f"json {key}"
        if isinstance(value, dict):
            yield from (f"json {key}.{inner}" for inner in value)
    saved, out = folder / "tiny.rcp", folder / "sets.csv"
    yield from (f"json fit {key}" for key in run_json("fit", *TINY, "--save", saved))
    yield from (f"json predict {key}" for key in run_json("predict", saved, *TINY, "--out", out))
    yield from (f"predict column {name.split(':')[0]}" for name in pd.read_csv(out))
    main(["sweep", *TINY, "--tau=0.1"])
    yield from (
        f"sweep column {name}" for name in pd.read_csv(io.StringIO(capsys.readouterr().out))
    )


def link_surface():
    yield from (f"link /{path.parent.name}" for path in ROOT.glob("ui/pages/*/page.py"))
    for option in CONTROLS.values():
        if isinstance(option.allowed, Number) or option.allowed is None:
            yield f"link {option.name}"
        else:
            yield from (f"link {option.name}={option.spell(one)}" for one in option.allowed)


def test_the_public_surface_is_the_one_that_was_promised(run_json, capsys, tmp_path):
    present = {*python_surface(), *command_surface(run_json, capsys, tmp_path), *link_surface()}
    promised = set((FIXTURES / "public.txt").read_text(encoding="utf-8").splitlines())
    assert not promised - present, "these are gone: bring them back, or give the upgrade step"
    new = "\n".join(sorted(present - promised))
    assert not new, f"add these to public.txt:\n{new}"


def test_a_stored_result_of_format_1_opens_whole():
    run = read_run(load_graph("synthetic", size=100), FIXTURES / "result-format-1.npz")
    assert (run.settings.method, run.settings.tau, run.settings.seed) == ("rcp-gnn", 0.3, 7)
    assert (run.chosen_epoch, run.device) == (20, "cpu")
    assert [len(part) for part in vars(run.split).values()] == [20, 10, 17, 53]
    assert run.history.shape == (21, 5)
    assert run.history["loss"].iloc[-1] == pytest.approx(0.28998, abs=1e-5)
    np.testing.assert_allclose(run.probabilities[0], [0.36232, 0.62964, 0.00804], atol=1e-5)


@pytest.mark.parametrize("method", ["rcp-gnn", "rcp-plus"])
def test_a_saved_predictor_of_format_1_opens_whole(method):
    folder = FIXTURES / "predictors-format-1"
    predictor = load_predictor(folder / f"{method}.rcp")
    graph = read_graph(nodes=folder / "nodes.csv", edges=folder / "edges.csv", like=predictor)
    expected = pd.read_csv(folder / f"{method}.csv", keep_default_na=False)
    answer = predictor.answer(graph, 0.1)
    # The file has the plain sets. A prediction adds the top class and the floor to them.
    plain = dataclasses.replace(answer.report.plain, safe=False)
    table = dataclasses.replace(answer.report, plain=plain).table(answer.table["label"])
    pd.testing.assert_frame_equal(table[expected.columns], expected, check_dtype=False, atol=1e-3)
    assert (answer.table["size"] >= expected["size"].clip(lower=1)).all()
