"""Which methods and settings apply to a graph, which may bring its own model or its own split."""

from dataclasses import replace
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.options import named
from rcp_core.conformal.scores import SCORE
from rcp_core.data.graph import Graph
from rcp_core.data.splitter import lacks_correction
from rcp_core.models.methods import AUTO, METHODS
from rcp_core.models.setting_groups import NETWORK, SPLIT
from rcp_core.models.settings import Settings, used_values

# What `fit` takes if nothing is named. With this share, 70% of the labels train and 30% calibrate.
AUTO_FIT: dict[str, Any] = {"method": AUTO, "train_share": 0.55, "score": "thr"}


def is_given(graph: Graph, method: str) -> bool:
    """Whether the user's own model takes this method's place, so that nothing is trained."""
    return graph.probabilities is not None and method == "base"


def as_fitted(graph: Graph, settings: Settings) -> Graph:
    """Return the graph as `rcp fit` reads it: if nothing is trained, no labels are set aside."""
    return replace(graph, as_base=False) if is_given(graph, settings.method) else graph


def default_settings(graph: Graph) -> Settings:
    """RCP-GNN's defaults or, for a user's own model that is to stay as it is, the method `base`."""
    return Settings() if graph.is_for_training else Settings(method="base")


def settings_to_fit(graph: Graph, given: Settings) -> Settings:
    """Return what `fit` trains: `auto`, unless the settings name a method or another's setting."""
    chosen, method = named(given), given.method
    if "method" not in chosen and graph.probabilities is not None:
        method = default_settings(graph).method
    elif "method" not in chosen and chosen <= set(METHODS[AUTO].uses):
        method = AUTO
    takes_more = method == AUTO and not chosen & {"train_share", "per_class"}
    share = AUTO_FIT["train_share"] if takes_more else given.train_share
    return replace(given, method=str(method), train_share=share)


def score_to_fit(settings: Settings) -> str:
    """Return the score of a predictor whose score nobody named."""
    return AUTO_FIT["score"] if settings.method == AUTO else SCORE.default


def base_name(graph: Graph) -> str:
    """What the base model is called inside a sentence."""
    return "your model" if is_given(graph, "base") else "the base model"


def title_of(graph: Graph, method: str) -> str:
    """What a method is called in a legend or a table."""
    return "Your model" if is_given(graph, method) else METHODS[method].title


def settings_read(graph: Graph, settings: Settings) -> dict[str, Any]:
    """The settings that have an effect on this graph's run, by field."""
    used, unread = used_values(settings), set[str]()
    if graph.given_parts is not None:
        unread |= {"train_share", "per_class"}
    if not lacks_correction(graph):
        unread |= {"correction_share"}
    if graph.probabilities is not None:
        unread |= {*NETWORK, "per_class"}
    if is_given(graph, settings.method):
        unread |= used.keys() - {"method", "seed", *(SPLIT if graph.as_base else ())}
    return {field: value for field, value in used.items() if field not in unread}


def usable_methods(graph: Graph) -> list[str]:
    """Every method or, with a user's own model, those that can start from its output."""
    if graph.probabilities is None:
        return list(METHODS)
    correcting = [name for name, method in METHODS.items() if method.starts_from == "base"]
    return ["base", *correcting] if graph.as_base else ["base"]


def check_method(graph: Graph, method: str) -> None:
    """Refuse a method that is not among the `usable_methods`."""
    if method in (usable := usable_methods(graph)):
        return
    advice = "To train on top of it, give the edges and read it as the base model."
    if usable[1:]:
        advice = f"These can: {', '.join(usable[1:])}."
    raise RcpError(f"The method {method} cannot start from your model's output. {advice}")
