import subprocess
import sys

from streamlit import config


def test_the_package_and_the_command_load_no_heavy_library():
    code = "import rcp_core.cli, sys; print({'torch', 'streamlit', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_streamlit_still_honours_the_hidden_option_that_keeps_reruns_fast():
    assert config.get_option("runner.postScriptGC") is False
