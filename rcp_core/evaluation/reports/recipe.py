"""The command, and the Python lines, that give a result again."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from rcp_core.base.options import off_default
from rcp_core.base.questions import flag_words, keywords
from rcp_core.conformal.rule import Rule
from rcp_core.data.splitter import LARGEST_SEED
from rcp_core.evaluation.measured_sets import PLAIN_SETS, MeasuredSets
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.applicable import AUTO_FIT, settings_read
from rcp_core.models.methods import AUTO, METHODS
from rcp_core.models.settings import Settings, effective, with_method
from rcp_core.predict.policy import PLAIN, Policy

# A predictor keeps what these chose, and `rcp fit` and `rcp predict` settle `as_base` themselves.
ONLY_TO_FIT = (
    "feature_columns",
    "text_columns",
    "directed",
    "trained_column",
    "split_column",
    "time_column",
    "as_base",
)


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a graph came from: a public function, and the arguments that it was given."""

    function: Literal["load_graph", "read_graph", "read_model"]
    arguments: Mapping[str, Any]

    def flags(self, without: Collection[str] = ()) -> dict[str, Any]:
        """Return the arguments as command-line flags, less those named in `without`."""
        given = {name: one for name, one in self.arguments.items() if name not in without}
        return {"dataset": given.pop("name"), **given} if "name" in given else given


@dataclass(frozen=True, eq=False)
class Recipe:
    """Everything that is needed to get a result again."""

    origin: Origin
    settings: Settings  # the method's, and those that only the base model beside it reads
    runs: int
    rule: Rule
    alpha: float
    sets: MeasuredSets = PLAIN_SETS

    @classmethod
    def of(cls, origin: Origin, chosen: Evaluation, base: Evaluation, alpha: float) -> "Recipe":
        """Gather the recipe from the evaluations of a method and of its base model."""
        read = [settings_read(one.graph, one.first_run.settings) for one in (base, chosen)]
        settings = Settings(**read[0] | read[1])
        return cls(origin, settings, len(chosen.runs), chosen.rule, alpha, chosen.sets)

    def command(self) -> str:
        """Return the `rcp run` or `rcp sets` command that gives the result."""
        flags = self.origin.flags()
        words, training = ["rcp", "run"], _chosen(self.settings)
        if "model" in flags and not flags.pop("as_base", False):
            words = ["rcp", "sets", _positional(flags.pop("model"))]
            training = {field: value for field, value in training.items() if field == "seed"}
        flags |= training | off_default(self.rule) | off_default(self.sets) | {"alpha": self.alpha}
        flags |= {"runs": self.runs} if self.runs > 1 else {}
        return _line(words, flags)

    def python(self) -> str:
        """Return Python code that prints the method's figures, then the base model's."""
        function = self.origin.function
        seeds = [(self.settings.seed + run) % (LARGEST_SEED + 1) for run in range(self.runs)]
        sets = keywords({"alpha": self.alpha} | off_default(self.rule) | off_default(self.sets))
        lines = [
            f"from rcp_core import Settings, evaluate, {function}, train\n",
            f"graph = {function}({keywords(self.origin.arguments)})",
        ]
        sides = {"runs": effective(self.settings)}
        if self.settings.method != "base":
            sides["base"] = with_method(self.settings, "base")
        for name, settings in sides.items():
            values = _chosen(settings)
            values.pop("seed", None)
            chosen = ", ".join(filter(None, [keywords(values), "seed=seed"]))
            lines.append(f"{name} = [train(graph, Settings({chosen})) for seed in {seeds}]")
            lines.append(f"print(evaluate(graph, {name}, {sets}))")
        return "\n".join(lines)


def fit_command(origin: Origin, settings: Settings, rule: Rule, file: str) -> str:
    """Return the `rcp fit` command that saves this predictor to `file`."""
    flags = origin.flags(without=["as_base"]) | _chosen(settings) | off_default(rule)
    if settings.method != AUTO:
        flags |= {"method": settings.method}
    else:  # it has defaults of its own
        flags |= {"train_share": settings.train_share, "score": rule.score}
        flags = {name: one for name, one in flags.items() if (name, one) not in AUTO_FIT.items()}
    return _line(["rcp", "fit"], flags | {"save": file})


def predict_command(file: str, origin: Origin, alpha: float, policy: Policy = PLAIN) -> str:
    """Return the `rcp predict` command that applies the predictor in `file` to this graph."""
    flags = origin.flags(without=ONLY_TO_FIT) | {"alpha": alpha} | off_default(policy)
    return _line(["rcp", "predict", _positional(file)], flags | {"out": "sets.csv"})


def _chosen(settings: Settings) -> dict[str, Any]:
    """The settings that are neither at their defaults nor fixed by the method."""
    fixed = METHODS[settings.method].fixed
    return {field: one for field, one in off_default(settings).items() if field not in fixed}


def _line(words: list[str], flags: Mapping[str, Any]) -> str:
    return shlex.join([*words, *flag_words(flags)])


def _positional(file: str) -> str:
    return f"./{file}" if file.startswith("-") else file
