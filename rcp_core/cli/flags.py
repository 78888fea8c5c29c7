"""Flags made from the options' own definitions."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Option, options_of
from rcp_core.io.export.formats import TABLES, format_of


class Parser(argparse.ArgumentParser):
    def __init__(self, **details: Any):
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **details)

    def error(self, message: str) -> NoReturn:
        raise RcpError(f"{message.rstrip('.')}. See {self.prog} --help.")


class _Join(argparse.Action):
    """`--tau 1,2 3 --tau 4` is one list."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        earlier = getattr(namespace, self.dest) or []
        setattr(namespace, self.dest, [*earlier, *(item for group in values for item in group)])


def add_options(
    parser: argparse.ArgumentParser, title: str, options: Iterable[Option], *, lists: bool = False
) -> None:
    """A flag that is not given is left out of the result, so defaults live in one place."""
    group = parser.add_argument_group(title)
    for option in options:
        details: dict[str, Any] = {"action": "store_true", "help": option.help}
        if not isinstance(option.default, bool):
            bounded = option.allowed is not None and not option.optional
            details = {
                "type": reader(option, lists=lists),
                "metavar": option.name.split("-")[-1].upper(),
                "help": option.help + f" ({option.expected()}; default {option.default})" * bounded,
            } | ({"nargs": "+", "action": _Join} if lists else {})
        group.add_argument(f"--{option.name}", dest=option.field, default=None, **details)


def reader(option: Option, *, lists: bool = False) -> Callable[[str], Any]:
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


def output_file(text: str, formats: Sequence[str] = ()) -> Path:
    """Refuse a hopeless path before the work, not after it."""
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
    return output_file(text, TABLES)
