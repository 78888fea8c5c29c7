import ast
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

import pytest
from streamlit import config

ROOT = Path(__file__).parents[1]
RUNNING = ("rcp_core.evaluation", "rcp_core.execution")


def imports_of(folder):
    for path in [*(ROOT / folder).rglob("*.py")] or [ROOT / folder]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield path, node.module


@pytest.mark.parametrize(
    ("folder", "forbidden", "except_in"),
    [
        ("rcp_core", ("ui", "streamlit"), "*/cli/app.py"),  # the launcher
        ("rcp_core", ("torch", "torch_geometric"), "*/learning/*"),
        ("rcp_core/graphs", ("rcp_core.conformal", "rcp_core.learning", *RUNNING), None),
        (
            "rcp_core/conformal",
            ("rcp_core.graphs", "rcp_core.cache", "rcp_core.learning", *RUNNING),
            None,
        ),
        ("rcp_core/learning", RUNNING, None),
        ("rcp_core/prediction.py", RUNNING, None),
        ("ui", ("torch", "rcp_core.learning", "scipy.stats"), None),
        ("ui/charts", ("streamlit",), None),
    ],
)
def test_imports_run_one_way(folder, forbidden, except_in):
    offences = [
        (path.name, module)
        for path, module in imports_of(folder)
        if f"{module}.".startswith(tuple(f"{name}." for name in forbidden))
        and not (except_in and fnmatch(path.as_posix(), except_in))
    ]
    assert offences == []


def test_the_package_and_the_command_load_no_heavy_library():
    code = "import rcp_core.cli, sys; print({'torch', 'streamlit', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_streamlit_still_honours_the_hidden_option_that_keeps_reruns_fast():
    assert config.get_option("runner.postScriptGC") is False


def test_one_module_alone_asks_whether_a_model_is_the_users():
    sources = [*(ROOT / "rcp_core").rglob("*.py"), *(ROOT / "ui").rglob("*.py")]
    texts = {path.name: path.read_text(encoding="utf-8") for path in sources}
    kinds = ("ModelOutput", "GivenModel", "GivenRun")
    assert [name for name, text in texts.items() if any(one in text for one in kinds)] == [
        "own_model.py"
    ]
