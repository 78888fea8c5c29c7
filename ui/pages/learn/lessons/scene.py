"""What a lesson is made of. The app and the site show any lesson that is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rcp_core.conformal.rule import Rule
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings
from ui.charts.common import Figure
from ui.jobs import resources
from ui.live.blocks import Block, Chart, Row, Slots, text
from ui.live.frames import Control, View
from ui.pages.learn import experiments


class Need(NamedTuple):
    """A model that a lesson shows."""

    settings: Settings = experiments.BASE
    dataset: str = "articles"
    params: DatasetParams = DatasetParams()


class Model(NamedTuple):
    """A trained model that a lesson asked for, with its graph."""

    need: Need
    graph: Graph
    run: Run

    def under(self, score: str = Rule.score) -> Evaluation:
        """Evaluate the model under this score."""
        return resources.evaluation(self.graph, (self.run,), Rule(score=score))


Models = tuple[Model, ...]


@dataclass(frozen=True)
class Scene:
    """What a lesson shows at one setting of its controls."""

    picture: Sequence[Block]
    takeaway: str
    page: str  # the main page that shows the same
    state: Mapping[str, Any]  # and the controls that it needs for that
    beside: Sequence[Block]  # to the right of the picture
    after: Sequence[Block] = ()  # below the takeaway
    widths: tuple[float, float] = (4, 3)  # of the picture, and of what stands beside it


def chart(figure: Figure) -> Chart:
    """Return a lesson's figure as a block."""
    return Chart(figure, "lesson")


@dataclass(frozen=True)
class Lesson:
    """A lesson's experiment. `scene` takes the models, then each control's value by its field."""

    scene: Callable[..., Scene]
    controls: tuple[Control, ...]
    # The models to train, from the values of the link's controls.
    needs: Callable[[Mapping[str, Any]], Sequence[Need]] = lambda _: [Need()]
    traced: bool = False  # whether it reads its models' traces too; they then share one graph

    def view(self, models: Models) -> View:
        """Return the lesson as a view of these models."""
        return View(_slots, (self.scene, models), self.controls)


def _slots(scene: Callable[..., Scene], models: Models, **values: Any) -> Slots:
    drawn = scene(models, **values)
    picture = Row([drawn.picture, drawn.beside], drawn.widths)
    return {"picture": [picture], "takeaway": [text(drawn.takeaway)], "after": drawn.after}
