"""Films of training on the plane, from the cache or from the worker."""

from collections.abc import Sequence
from functools import partial

from rcp_core.execution import orders
from rcp_core.graphs.built_in import Dials
from rcp_core.graphs.graph import Graph
from rcp_core.playground import Film, load_film
from rcp_core.settings import Settings
from ui import errands, resources
from ui.memory import by_content, remembered


def plane(layout: str) -> Graph:
    return resources.graph(resources.origin("plane", Dials(layout=layout)))


@partial(remembered, key=by_content)
def film(graph: Graph, settings: Settings) -> Film:
    if found := load_film(graph, settings):
        return found
    raise LookupError  # unlike None, an exception is not remembered


def stored(graph: Graph, settings: Settings) -> Film | None:
    try:
        return film(graph, settings)
    except LookupError:
        return None


def ready(graph: Graph, wanted: Sequence[Settings]) -> bool:
    """If they are not, the worker is asked, and its progress is drawn."""
    if all(stored(graph, one) for one in wanted):
        return True
    errands.follow(orders.films(graph, wanted))
    return False
