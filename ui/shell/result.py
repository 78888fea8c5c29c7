"""What the controls ask for, and what comes of it."""

from dataclasses import dataclass, field, replace

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.datasets.catalogue import DATASET, DATASETS
from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports.recipe import Origin
from rcp_core.models.applicable import title_of
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings, used_values
from rcp_core.tasks import task_of
from ui.jobs import resources
from ui.shell import controls
from ui.shell.options import CONTROLS, MAIN_TRAINING, OWN
from ui.text import count, literal


@dataclass(frozen=True)
class Upload:
    """An uploaded graph. It stays in its session, so no link or other visitor can reach it."""

    graph: Graph
    origin: Origin


def chosen_upload() -> Upload | None:
    """Return the visitor's upload, if it is the chosen dataset."""
    return st.session_state.get("upload") if controls.value("dataset") == OWN else None


@dataclass(frozen=True)
class Request:
    """What the controls ask for, as far as it may need the worker."""

    settings: Settings
    dataset: str = DATASET.default
    params: DatasetParams = field(default_factory=DatasetParams)
    runs: int = 1
    upload: Upload | None = None
    score: str = Rule.score  # only one that searches for similar nodes: no other needs the worker

    @classmethod
    def from_controls(cls) -> "Request":
        """Return the request as the controls now stand."""
        dataset, runs = controls.value("dataset"), controls.value("runs")
        score = controls.chosen(Rule).score
        score = score if "similar" in SCORES[score].reads else Rule.score
        settings, params = controls.chosen(Settings), controls.chosen(DatasetParams)
        return cls(settings, dataset, params, runs, chosen_upload(), score)

    def graph(self) -> tuple[Graph, Origin]:
        """Return the graph that is asked for, and where it came from."""
        if self.upload:
            return self.upload.graph, self.upload.origin
        if self.dataset == OWN:
            raise RcpError(
                "An upload is kept for its own visit only, so no link or reload opens it. Upload "
                "the files under Your data, or choose another dataset."
            )
        origin = resources.origin(self.dataset, self.params)
        return resources.graph(origin), origin


@dataclass(frozen=True)
class Result:
    """The trained runs of a request, beside those of the base model."""

    graph: Graph
    runs: tuple[Run, ...]
    base_runs: tuple[Run, ...]
    origin: Origin = field(compare=False)
    # An earlier result, shown while the one asked for trains, failed or was cancelled.
    stale: bool = field(default=False, compare=False)
    pinned: Evaluation | None = field(default=None, compare=False)  # see `ui.shell.pin`

    @property
    def first_run(self) -> Run:
        """The run of the chosen seed."""
        return self.runs[0]

    @property
    def settings(self) -> Settings:
        """The settings of the first run."""
        return self.first_run.settings

    @property
    def all_settings(self) -> Settings:
        """The method's settings, plus those of the base model that it has dropped."""
        return replace(self.base_runs[0].settings, **used_values(self.settings))

    @property
    def title(self) -> str:
        """The method's title."""
        return title_of(self.graph, self.settings.method)

    def evaluate(self, rule: Rule) -> dict[str, Evaluation]:
        """Return evaluations by method: the base model, then the chosen method if it is another."""
        runs = {"base": self.base_runs, self.settings.method: self.runs}
        return {name: resources.evaluation(self.graph, runs[name], rule) for name in runs}

    def chosen(self, rule: Rule) -> Evaluation:
        """Return the evaluation of the chosen method."""
        return resources.evaluation(self.graph, self.runs, rule)

    def describe(self) -> str:
        """Return one line that names the graph, the method, its main settings and the runs."""
        name = self.graph.name
        symbols = [
            f"{CONTROLS[field].label[-1]} = {getattr(self.settings, field):g}"
            for field in MAIN_TRAINING
            if field in used_values(self.settings) and field not in task_of(self.graph).unread
        ]
        title = DATASETS[name].title if name in DATASETS else literal(name)
        runs = [count(len(self.runs), "run")] if self.runs[1:] else []
        return " · ".join([title, self.title, *symbols, *runs])
