"""The command, and the Python lines, that give a result again."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.options import options_of
from rcp_core.own_model import settings_read
from rcp_core.settings import LARGEST_SEED, Settings, effective, with_method


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a graph came from: a public function, and the arguments that it was given."""

    function: Literal["load_graph", "read_graph", "read_model"]
    arguments: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Recipe:
    origin: Origin
    settings: Settings  # the method's, and those that only the base model beside it reads
    runs: int
    rule: Rule
    alpha: float

    @classmethod
    def of(cls, origin: Origin, chosen: Evaluation, base: Evaluation, alpha: float) -> "Recipe":
        read = [settings_read(one.graph, one.lead.settings) for one in (base, chosen)]
        return cls(origin, Settings(**read[0] | read[1]), len(chosen.runs), chosen.rule, alpha)

    def command(self) -> str:
        flags = dict(self.origin.arguments)
        words, training = ["rcp", "run"], changes(self.settings)
        if "name" in flags:
            flags = {"dataset": flags.pop("name")} | flags
        if "model" in flags and not flags.pop("as_base", False):
            file = flags.pop("model")
            words = ["rcp", "sets", f"./{file}" if file.startswith("-") else file]
            training = {field: value for field, value in training.items() if field == "seed"}
        flags |= training | changes(self.rule) | {"alpha": self.alpha}
        flags |= {"runs": self.runs} if self.runs > 1 else {}
        return shlex.join(words + [word for flag in flags.items() for word in _words(*flag)])

    def python(self) -> str:
        """It prints the method's figures, then the base model's."""
        function = self.origin.function
        seeds = [(self.settings.seed + run) % (LARGEST_SEED + 1) for run in range(self.runs)]
        sets = _keywords({"alpha": self.alpha} | changes(self.rule))
        lines = [
            f"from rcp_core import Settings, evaluate, {function}, train\n",
            f"graph = {function}({_keywords(self.origin.arguments)})",
        ]
        sides = {"runs": effective(self.settings)}
        if self.settings.method != "base":
            sides["base"] = with_method(self.settings, "base")
        for name, settings in sides.items():
            values = {field: value for field, value in changes(settings).items() if field != "seed"}
            chosen = ", ".join(filter(None, [_keywords(values), "seed=seed"]))
            lines.append(f"{name} = [train(graph, Settings({chosen})) for seed in {seeds}]")
            lines.append(f"print(evaluate(graph, {name}, {sets}))")
        return "\n".join(lines)


def changes(chosen: Settings | Rule) -> dict[str, Any]:
    """The fields that are not at their defaults."""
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
