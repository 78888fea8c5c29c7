"""The command, and the Python lines, that give a result again."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from rcp_core.conformal.rule import Rule
from rcp_core.options import options_of
from rcp_core.settings import LARGEST_SEED, Settings


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a graph came from: a public function, and the arguments that it was given."""

    function: Literal["load_graph", "read_graph", "read_model"]
    arguments: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Recipe:
    origin: Origin
    settings: Settings
    runs: int
    rule: Rule
    alpha: float

    def command(self) -> str:
        flags = dict(self.origin.arguments)
        words, training = ["rcp", "run"], _changes(self.settings)
        if "name" in flags:
            flags = {"dataset": flags.pop("name")} | flags
        if "model" in flags and not flags.pop("as_base", False):
            file = flags.pop("model")
            words = ["rcp", "sets", f"./{file}" if file.startswith("-") else file]
            training = {field: value for field, value in training.items() if field == "seed"}
        flags |= training | _changes(self.rule) | {"alpha": self.alpha}
        flags |= {"runs": self.runs} if self.runs > 1 else {}
        return shlex.join(words + [word for flag in flags.items() for word in _words(*flag)])

    def python(self) -> str:
        function, settings = self.origin.function, _changes(self.settings)
        seeds = [(self.settings.seed + run) % (LARGEST_SEED + 1) for run in range(self.runs)]
        settings.pop("seed", None)
        chosen = ", ".join(filter(None, [_keywords(settings), "seed=seed"]))
        sets = _keywords({"alpha": self.alpha} | _changes(self.rule))
        return (
            f"from rcp_core import Settings, evaluate, {function}, train\n\n"
            f"graph = {function}({_keywords(self.origin.arguments)})\n"
            f"runs = [train(graph, Settings({chosen})) for seed in {seeds}]\n"
            f"print(evaluate(graph, runs, {sets}))"
        )


def _changes(chosen: Settings | Rule) -> dict[str, Any]:
    values = {
        field: (getattr(chosen, field), one.default) for field, one in options_of(chosen).items()
    }
    return {field: value for field, (value, default) in values.items() if value != default}


def _keywords(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _words(field: str, value: Any) -> Iterator[str]:
    """A value that starts with a dash would be taken for a flag, unless = joins it to its own."""
    flag = "--" + field.rstrip("_").replace("_", "-")
    texts = [] if value is True else value if isinstance(value, list) else [str(value)]
    if any(text.startswith("-") for text in texts):
        yield from (f"{flag}={text}" for text in texts)
    else:
        yield from (flag, *texts)
