"""Where input can mean two things, we ask. The command names flags, and the app shows buttons."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from rcp_core.base.errors import RcpError

Choices = Mapping[str, Any]  # the readers' keywords, with their values
MOST_WORDS = 40


class Question(RcpError):
    """An error for ambiguous input. It maps each possible meaning to the choices that set it."""

    def __init__(self, doubt: str, answers: Mapping[str, Choices]):
        super().__init__(doubt, answers)
        self.doubt, self.answers = doubt, answers

    def __str__(self) -> str:
        return self._message({meaning: _flags(one) for meaning, one in self.answers.items()})

    def in_python(self) -> str:
        """Return the message with Python keywords in place of command-line flags."""
        return self._message({meaning: keywords(one) for meaning, one in self.answers.items()})

    def _message(self, spelled: Mapping[str, str]) -> str:
        return " ".join([self.doubt, *(f"If {one}, add {how}." for one, how in spelled.items())])


def keywords(choices: Choices) -> str:
    """Spell the choices as the keyword arguments of a call."""
    return ", ".join(f"{name}={value!r}" for name, value in choices.items())


def flag_words(choices: Choices) -> Iterator[str]:
    """Spell the choices as a command's words. A value with a leading dash follows its flag's =."""
    for field, value in choices.items():
        flag = "--" + field.rstrip("_").replace("_", "-")
        texts = [] if value is True else value if isinstance(value, list) else [str(value)]
        if field == "unknown" or any(text.startswith("-") for text in texts):  # a flag for each
            for text in texts:
                yield from [f"{flag}={text}"] if text else [flag, ""]
        else:
            yield from (flag, *texts)


def _flags(choices: Choices) -> str:
    words = list(flag_words(choices))
    return shlex.join(words[:MOST_WORDS]) + (" and so on" if words[MOST_WORDS:] else "")
