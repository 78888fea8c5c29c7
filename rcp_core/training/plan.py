"""What must be trained, and in which order. Commands, the app and Dask all plan here."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.data.splitter import CUTS, lacks_correction
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings, effective, over_seeds, with_method


def starting_point(graph: Graph, settings: Settings) -> Settings | None:
    """Return the settings of the run whose output this one reads, or None if it reads none."""
    method = METHODS[settings.method]
    if method.starts_from is None:
        return None
    start = with_method(settings, method.starts_from)
    needs_correction = method.conformal and method.starts_from == "base"
    if needs_correction and lacks_correction(graph) and not start.correction_share:
        return replace(start, correction_share=CUTS[Part.CORRECTION])
    return start


def beside_base(chosen: Settings, runs: int) -> tuple[list[Settings], list[Settings]]:
    """Return the settings of a method's runs, and of the base model's runs to compare with.

    Give the settings as the user chose them. A method that ignores the backbone is still compared
    with the backbone that was asked for.
    """
    return over_seeds(chosen, runs), over_seeds(with_method(chosen, "base"), runs)


def stages(
    graph: Graph, wanted: Iterable[Settings], is_stored: Callable[[Settings], bool]
) -> list[list[Settings]]:
    """The runs that are still to be trained, in rounds. Each round reads only earlier ones."""
    missing = [one for one in dict.fromkeys(map(effective, wanted)) if not is_stored(one)]
    starts = {one: starting_point(graph, one) for one in missing}
    needed = [start for start in dict.fromkeys(starts.values()) if start and not is_stored(start)]
    first = list(dict.fromkeys(needed + [one for one in missing if starts[one] is None]))
    return list(filter(None, [first, [one for one in missing if starts[one]]]))
