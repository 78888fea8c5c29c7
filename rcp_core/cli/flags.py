"""Flags made from the options' own definitions."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Option, options_of
from rcp_core.data.graph import Graph
from rcp_core.io.export.formats import TABLES, format_of
from rcp_core.models.applicable import for_task
from rcp_core.models.settings import Settings
from rcp_core.tasks import task_of


class Parser(argparse.ArgumentParser):
    """An argument parser that takes no abbreviated flags, and raises `RcpError` for bad ones."""

    def __init__(self, **details: Any):
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **details)

    def error(self, message: str) -> NoReturn:
        """Raise the message as an `RcpError`, where argparse would print its usage and exit."""
        raise RcpError(f"{message.rstrip('.')}. See {self.prog} --help.")


class _Join(argparse.Action):
    """Joins repeated and comma-separated values, so that `--tau 1,2 3 --tau 4` is one list."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        earlier = getattr(namespace, self.dest) or []
        setattr(namespace, self.dest, [*earlier, *(item for group in values for item in group)])


def add_options(
    parser: argparse.ArgumentParser, title: str, options: Iterable[Option], *, lists: bool = False
) -> None:
    """Add a group with a flag for each option. A flag that is not given has the value None."""
    group = parser.add_argument_group(title)
    for option in options:
        details: dict[str, Any] = {"help": option.help}
        if isinstance(option.default, bool):
            details["action"] = "store_true"
        else:
            details["type"] = reader(option, lists=lists)
            details["metavar"] = option.name.split("-")[-1].upper()
            if option.allowed is not None and not option.optional:
                details["help"] += f" ({option.expected()}; default {option.default})"
            if lists:
                details |= {"nargs": "+", "action": _Join}
        group.add_argument(f"--{option.name}", dest=option.field, default=None, **details)


def reader(option: Option, *, lists: bool = False) -> Callable[[str], Any]:
    """Return the argparse `type` that parses an option, or with `lists` a comma-separated list."""

    def read(text: str) -> Any:
        try:
            return [option.parse(item) for item in text.split(",")] if lists else option.parse(text)
        except RcpError as error:
            raise argparse.ArgumentTypeError(str(error).removeprefix(f"{option.name} ")) from error

    return read


def given(arguments: argparse.Namespace, owner: type) -> dict[str, Any]:
    """The fields of a dataclass that were set by a flag."""
    values = {field: getattr(arguments, field, None) for field in options_of(owner)}
    return {field: value for field, value in values.items() if value is not None}


def with_tasks_method(arguments: argparse.Namespace, graph: Graph, preset: Settings) -> Settings:
    """Put the task's usual method in the place of one that neither a flag nor the preset chose."""
    if getattr(arguments, "method", None) or preset.method != Settings.method:
        return for_task(graph, preset)
    return for_task(graph, replace(preset, method=task_of(graph).default_method))


def output_file(text: str, formats: Sequence[str] = ()) -> Path:
    """Parse the path of an output, and refuse a hopeless one before any work is done."""
    path = Path(text)
    try:
        if path.is_dir() or not path.parent.is_dir():
            raise RcpError(f"{text!r} must name a file in a folder that exists.")
        if formats:
            format_of(path, formats)
    except (RcpError, OSError) as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    return path


def table_file(text: str) -> Path:
    """Parse the path of an output that must be in one of the table formats."""
    return output_file(text, TABLES)
