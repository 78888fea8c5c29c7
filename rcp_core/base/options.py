"""Fields that describe themselves, so one definition serves Python, flags, widgets and links."""

import dataclasses
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np

from rcp_core.base.errors import RcpError

T = TypeVar("T")
YES_OR_NO = (False, True)


@dataclass(frozen=True)
class Number:
    """The range of a numeric option. It includes its ends unless it is `exclusive`."""

    low: float
    high: float
    exclusive: bool = False


@dataclass(frozen=True)
class Option:
    """One choice that a user can make: its default, its allowed values, its label and its help."""

    default: Any  # its type is the option's type
    allowed: Number | Collection[Any] | None  # None allows any value of its type
    label: str
    help: str
    field: str = ""
    optional: bool = False  # it is off unless it is given
    steps: tuple[float, ...] = ()  # its slider's stops; without any, the app shows a number box

    @property
    def name(self) -> str:
        """The spelling in flags and links: `lambda_` is lambda, `train_alpha` is train-alpha."""
        return self.field.rstrip("_").replace("_", "-")

    def check(self, value: Any) -> Any:
        """Refuse a bad value. Return a good one in the option's type, so that 1 and 1.0 agree."""
        kind = type(self.default)
        if value is None and self.optional:
            return None
        if kind is tuple:
            return tuple(dict.fromkeys(map(self._each().check, value)))
        if isinstance(self.allowed, Number):
            low, high = self.allowed.low, self.allowed.high
            valid = (
                isinstance(value, int | float | np.integer | np.floating)
                and not isinstance(value, bool)
                and low <= value <= high
                and not (self.allowed.exclusive and value in (low, high))
                and kind(value) == value
            )
        else:
            valid = isinstance(value, kind) and (self.allowed is None or value in self.allowed)
        if not valid:
            raise self._refusal(value)
        return kind(value) + 0.0 if kind is float else kind(value)  # + 0.0 turns -0.0 into 0.0

    def parse(self, text: str) -> Any:
        """Read a value as it is typed on a command line or in a link."""
        if self.allowed is None:
            return text
        text = text.strip()
        if isinstance(self.default, tuple):
            return self.check(map(self._each().parse, filter(None, text.split(","))))
        if not isinstance(self.allowed, Number):
            spellings = {str(choice).lower(): choice for choice in self.allowed}
            return self.check(spellings.get(text.lower(), text))
        try:
            return self.check(float(text))
        except ValueError:
            raise self._refusal(text) from None

    def from_environment(self, variable: str, default: Any) -> Any:
        """Read the value from an environment variable, or take `default` if that is not set."""
        try:
            return self.parse(os.environ.get(variable) or str(default))
        except RcpError as error:
            raise RcpError(f"{variable} must be {self.expected()}.") from error

    def expected(self) -> str:
        """Describe the allowed values in words, for help and for error messages."""
        if self.allowed is None:
            return "text"
        if not isinstance(self.allowed, Number):
            return "one of " + ", ".join(str(choice).lower() for choice in self.allowed)
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        template = "above {} and below {}" if self.allowed.exclusive else "from {} to {}"
        return f"{kind} " + template.format(f"{self.allowed.low:.12g}", f"{self.allowed.high:.12g}")

    def spell(self, value: Any) -> str:
        """Write a value as the text that `parse` reads back."""
        if isinstance(value, tuple):
            return ",".join(value)
        return str(value).lower() if isinstance(value, bool) else str(value)

    def _each(self) -> "Option":
        """For a list of names, the option of one name."""
        return dataclasses.replace(self, default=self.default[0])

    def _refusal(self, value: Any) -> RcpError:
        return RcpError(f"{self.name} must be {self.expected()}, not {value!r}.")


class _Unnamed:
    """Marks a field's own default, to tell it from the same value where a person has named it."""


class _UnnamedText(_Unnamed, str): ...


class _UnnamedInt(_Unnamed, int): ...


class _UnnamedFloat(_Unnamed, float): ...


_UNNAMED: dict[type, type] = {str: _UnnamedText, int: _UnnamedInt, float: _UnnamedFloat}


def named(instance: Any) -> set[str]:
    """The fields of numbers and text that were given a value, even if it equals their default."""
    return {field for field, value in vars(instance).items() if not isinstance(value, _Unnamed)}


def option(
    default: T,
    allowed: Number | Collection[Any] | None,
    label: str,
    help: str,
    like: Any = None,
    steps: tuple[float, ...] = (),
) -> T:
    """Declare a dataclass field with its bounds, its label and one sentence of help.

    A field whose default is None gives a typical value as `like`.
    """
    described = Option(like or default, allowed, label, help, optional=bool(like), steps=steps)
    unnamed: Any = _UNNAMED[type(default)](default) if type(default) in _UNNAMED else default
    return dataclasses.field(default=unnamed, metadata={"option": described})


def options_of(owner: Any) -> Mapping[str, Option]:
    """The options of a dataclass or of its instance, by field name."""
    kind: Any = owner if isinstance(owner, type) else type(owner)
    return _options_of_class(kind)


@cache
def _options_of_class(owner: Any) -> Mapping[str, Option]:
    return {
        field.name: dataclasses.replace(field.metadata["option"], field=field.name)
        for field in dataclasses.fields(owner)
    }


def off_default(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass of options that are not at their defaults."""
    values = vars(instance).items()
    return {field: value for field, value in values if value != getattr(type(instance), field)}


def validate(instance: Any) -> None:
    """Check every field of a frozen dataclass, from its `__post_init__`."""
    for field, definition in options_of(instance).items():
        if (
            not isinstance(value := getattr(instance, field), _Unnamed)
            or value != definition.default
        ):
            object.__setattr__(instance, field, definition.check(value))
