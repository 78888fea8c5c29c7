"""Answering a question as a user would: with the flags that its message names."""

import argparse
import re
import shlex

import pytest

from rcp_core import RcpError
from rcp_core.cli.inputs import add_file_flags


def answers(reading, doubt):
    """Call `reading`, which must ask about `doubt`. Returns each answer's keywords, in order."""
    with pytest.raises(RcpError, match=doubt) as asked:
        reading()
    add_file_flags(parser := argparse.ArgumentParser())
    offered = re.findall(r", add (--.*?)\.(?= If |$)", str(asked.value))
    parsed = (vars(parser.parse_args(shlex.split(one))) for one in offered)
    return [{name: value for name, value in one.items() if value is not None} for one in parsed]
