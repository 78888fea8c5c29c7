"""What the controls ask for, and what comes of it."""

from dataclasses import dataclass, field

from rcp_core.conformal.sets import Rule
from rcp_core.graphs.catalogue import DATASET, DATASETS
from rcp_core.graphs.embedded import Dials
from rcp_core.graphs.graph import Graph
from rcp_core.methods import METHODS
from rcp_core.runs.evaluation import Evaluation
from rcp_core.runs.result import Run
from rcp_core.settings import Settings
from ui import controls, resources
from ui.options import CONTROLS, MAIN_TRAINING
from ui.text import count, literal


@dataclass(frozen=True)
class Request:
    """Everything that retrains."""

    settings: Settings
    dataset: str = DATASET.default
    dials: Dials = field(default_factory=Dials)
    runs: int = 1

    @classmethod
    def from_controls(cls) -> "Request":
        dataset, runs = controls.value("dataset"), controls.value("runs")
        return cls(controls.chosen(Settings), dataset, controls.chosen(Dials), runs)


@dataclass(frozen=True)
class Result:
    graph: Graph
    runs: tuple[Run, ...]
    base_runs: tuple[Run, ...]

    @property
    def settings(self) -> Settings:
        return self.runs[0].settings

    @property
    def title(self) -> str:
        return METHODS[self.settings.method].title

    def evaluate(self, rule: Rule) -> dict[str, Evaluation]:
        """By method: the base model first, then the chosen method if that is another."""
        runs = {"base": self.base_runs, self.settings.method: self.runs}
        return {name: resources.evaluation(self.graph, runs[name], rule) for name in runs}

    def chosen(self, rule: Rule) -> Evaluation:
        return resources.evaluation(self.graph, self.runs, rule)

    def describe(self) -> str:
        method, name = METHODS[self.settings.method], self.graph.name
        symbols = [
            f"{CONTROLS[field].label[-1]} = {getattr(self.settings, field):g}"
            for field in MAIN_TRAINING
            if field in method.uses
        ]
        title = DATASETS[name].title if name in DATASETS else literal(name)
        return " · ".join([title, method.title, *symbols, count(len(self.runs), "run")])
