"""Blocks marked sh or python are run. Those marked console serve or take long, and are parsed."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rcp_core.cli import build_parser, main
from rcp_core.conformal.scores import SCORES
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.models.methods import METHODS

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}


def blocks(kind):
    return [
        block for text in PAGES.values() for block in re.findall(f"```{kind}\n(.*?)```", text, re.S)
    ]


def commands(block):
    lines = block.replace("\\\n", "").splitlines()
    return [shlex.split(line.removeprefix("$ "), comments=True) for line in lines]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("sh"), ids=lambda block: block[4:40])
def test_commands_run(block, checkout):
    for program, *words in commands(block):
        assert (program, main(words)) == ("rcp", 0), words


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split("\n")[0][21:])
def test_python_runs(code, checkout, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def test_the_other_commands_exist():
    for program, *words in commands("".join(blocks("console"))):
        if program.endswith("rcp"):
            build_parser().parse_args(words)
        elif program == "make":
            assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for name, section in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", text):
            target = (path.parent / (name or path.name)).resolve()
            assert target.exists(), (path.name, name)
            titles = re.findall("^#+ (.*)", PAGES.get(target, "").lower(), re.M)
            anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
            assert section in ["", *anchors], (path.name, name, section)


def test_every_score_method_and_dataset_is_documented():
    everything = "".join(PAGES.values())
    assert [name for name in (*SCORES, *METHODS, *DATASETS) if f"`{name}`" not in everything] == []
