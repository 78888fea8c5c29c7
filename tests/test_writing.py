"""Files are whole, in the format that their name says, and never over an input."""

import csv
import gzip
import io
import os
import signal
import stat
import subprocess
import sys

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import Graph
from rcp_core.base.errors import RcpError
from rcp_core.base.writing import check_outputs, write_folder, write_together, write_whole
from rcp_core.cli import main
from rcp_core.io.export.graphml import to_graphml
from rcp_core.io.export.spreadsheet import guard_note, to_csv, to_parquet, write_table
from tests.samples import model_table, save

AS_TEXT = {"dtype": str, "keep_default_na": False}
READERS = {
    "csv": lambda file: pd.read_csv(file, **AS_TEXT),
    "txt": lambda file: pd.read_csv(file, **AS_TEXT),
    "tsv": lambda file: pd.read_csv(file, sep="\t", **AS_TEXT),
    "xlsx": lambda file: pd.read_excel(file, **AS_TEXT),
    "parquet": lambda file: pd.read_parquet(file).astype(str),
}


@pytest.fixture
def model(tmp_path):
    return save(tmp_path, model=model_table()[0])["model"]


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out").mkdir()
    (path := tmp_path / "out" / "old.csv").write_bytes(b"old")
    return path


def left_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("flag", ["--out", "--report"])
def test_a_full_disk_leaves_the_old_file(flag, model, old, capsys, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would cut it short too
    resource = pytest.importorskip("resource")
    path, limits = old.rename(old.with_suffix("")), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        status = main(["sets", str(model), flag, str(path)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, left_in(old.parent)) == (2, {"old": b"old"})
    assert f"Cannot write {path}" in capsys.readouterr().err


def test_sigterm_leaves_the_old_file_and_no_draft(old, monkeypatch):
    before = signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        write_whole(old, b"new")
    assert left_in(old.parent) == {"old.csv": b"old"}
    assert signal.getsignal(signal.SIGTERM) == before


def test_files_that_belong_together_are_replaced_together(old):
    with pytest.raises(RcpError, match="Cannot write"):
        write_together({old: b"new", old.parent / "gone" / "b.csv": b"new"})
    assert left_in(old.parent) == {"old.csv": b"old"}


def test_a_link_keeps_its_target_and_a_file_its_permissions(old, tmp_path):
    old.chmod(0o640)
    (link := tmp_path / "link.csv").symlink_to(old)
    write_whole(link, b"new")
    assert (link.is_symlink(), old.read_bytes(), old.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o640,
    )
    write_whole(fresh := tmp_path / "fresh", b"")
    (usual := tmp_path / "usual").touch()
    assert fresh.stat().st_mode == usual.stat().st_mode


def test_stdout_gets_the_sets_and_then_the_figures(model, capfd):
    assert main(["sets", str(model), "--out", "/dev/stdout"]) == 0
    lines = capfd.readouterr().out.splitlines()
    assert lines[0] == "node,part,label,prediction,size,set"
    assert [line[:4] for line in lines[301:]].count("base") == 1


@pytest.mark.parametrize("packed", ["", ".gz"])
def test_the_name_says_the_format(packed, model, tmp_path):
    def written(ending):
        path = tmp_path / f"sets.{ending}{packed}"
        assert main(["sets", str(model), "--out", str(path)]) == 0
        return io.BytesIO((gzip.decompress if packed else bytes)(path.read_bytes()))

    first, *others = (read(written(ending)) for ending, read in READERS.items())
    assert first.shape == (300, 6)
    assert all(other.to_dict() == first.to_dict() for other in others)
    assert list(nx.read_graphml(written("GraphML"))) == first["node"].tolist()


def test_a_sheet_holds_text_as_text(tmp_path):
    texts = ["=1+1", "@ann", "007", "#N/A", "1e5"]
    write_table(tmp_path / "a.xlsx", pd.DataFrame({"=id": texts, "mixed": [0.5, "", 2, "", 1]}))
    ids, mixed = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in ids] == [(one, "s") for one in ["=id", *texts]]
    assert [cell.value for cell in mixed[1:]] == [0.5, None, 2, None, 1]
    with pytest.raises(RcpError, match="cannot hold"):
        write_table(tmp_path / "a.xlsx", pd.DataFrame({"id": ["a\x01"]}))


@given(st.lists(st.text("=+-@1.a ", min_size=1, max_size=3), min_size=1, max_size=4))
def test_the_guard_speaks_exactly_when_it_acts_and_parquet_is_exact(texts):
    table = pd.DataFrame({"id": texts})
    assert bool(guard_note(texts)) == ("'" in to_csv(table))
    assert pd.read_parquet(io.BytesIO(to_parquet(table)))["id"].tolist() == texts


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_command_says_when_the_guard_acted(ending, tmp_path, capsys):
    model = save(tmp_path, model=model_table(("+ve", "neg"))[0])["model"]
    assert main(["sets", str(model), "--out", str(tmp_path / f"a.{ending}")]) == 0
    assert ("apostrophe goes before '+ve'" in capsys.readouterr().err) == (ending == "csv")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out a --report ./a", "are one file"),
        ("--out a --report points-to-a", "are one file"),
        ("--out hard.csv", "is an input"),
        ("--out a.xls", "cannot be written as .xls"),
        ("--out a.csv.zip", "cannot be written as .zip"),
        ("--report a.csv", "cannot be written as .csv"),
        ("--out " + "a" * 300, "too long"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(flags, message, model, monkeypatch, capsys):
    monkeypatch.chdir(model.parent)
    monkeypatch.setattr("rcp_core.cli.inputs.read", lambda _: pytest.fail("it began to work"))
    (model.parent / "hard.csv").hardlink_to(model)
    (model.parent / "points-to-a").symlink_to("a")
    assert main(["sets", "model.csv", *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_device_may_take_two_outputs():
    assert check_outputs([os.devnull, os.devnull, None], [os.devnull]) is None


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "rcp_core", "datasets"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_console_gets_greek_spelled_out(encoding, monkeypatch):
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), encoding))
    with pytest.raises(SystemExit, match="0"):
        main(["--help"])
    assert b"run and alpha." in b" ".join(console.buffer.getvalue().split())


def test_a_folder_is_replaced_whole_and_only_if_all_of_it_is_ours(tmp_path, monkeypatch, capsys):
    def held():
        return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}

    def full(_):
        raise OSError(28, "No space left on device")

    folder = tmp_path / "new" / "site"
    write_folder(folder, {"a": b"1", "b": b"1"})
    write_folder(folder, {"a": b"2"})
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(RcpError, match="No space"):
            write_folder(folder, {"a": b"3"})
    assert (held(), list(folder.parent.iterdir())) == ({"a": b"2"}, [folder])
    (folder / "nodes.csv").write_bytes(b"mine")
    for out, reason in ((folder, "holds nodes.csv"), (folder / "a", "Not a directory")):
        assert main(["site", "--out", str(out)]) == 2
        assert reason in capsys.readouterr().err
    assert held() == {"a": b"2", "nodes.csv": b"mine"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o700, 0o2750])
def test_a_replaced_folder_keeps_its_mode_and_its_group(tmp_path, mode):
    group = 4321 if os.geteuid() == 0 else max(os.getegid(), *os.getgroups(), 0)
    (folder := tmp_path / "site").mkdir()
    os.chown(folder, -1, group)
    folder.chmod(mode)
    for content in (b"1", b"2"):
        write_folder(folder, {"a": content})
        assert (stat.S_IMODE(folder.stat().st_mode), folder.stat().st_gid) == (mode, group)
        assert (folder / "a").read_bytes() == content


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("breaking", ["\r", "\n", "\r\n", '"\r', '\r\n"\r\n', "\r\r"], ids=repr)
def test_a_line_break_before_a_formula_stays_inside_its_cell(breaking, separator):
    text = f"a{breaking}=1+1"
    written = to_csv(pd.DataFrame({text: [text, "b"], "size": [1, 2]}), separator)
    rows = csv.reader(io.StringIO(written, newline=""), delimiter=separator)
    assert list(rows) == [[text, "size"], [text, "1"], ["b", "2"]]
    assert written.endswith(f"{separator}1\nb{separator}2\n")


@pytest.mark.parametrize("ending", READERS)
def test_a_carriage_return_is_kept_in_every_format(tmp_path, ending):
    write_table(path := tmp_path / f"sets.{ending}", pd.DataFrame({"node": ["a\r=1+1", "b"]}))
    assert READERS[ending](path)["node"].tolist() == ["a\r=1+1", "b"]


def test_a_carriage_return_is_kept_in_graphml():
    names = ["a\r=1+1", "b"]
    graph = Graph.from_edges([(0, 1)], [0, 1], node_ids=names)
    read = nx.parse_graphml(to_graphml(graph, pd.DataFrame({"node": names, "label": names})))
    assert dict(read.nodes(data="true_class")) == dict(zip(names, names, strict=True))
