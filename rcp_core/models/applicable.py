"""Which methods and settings apply to a graph, which may bring its own model or its own split."""

from dataclasses import replace
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.options import named, off_default
from rcp_core.conformal.scores import SCORE
from rcp_core.data.graph import Graph
from rcp_core.data.splitter import lacks_correction
from rcp_core.models.methods import AUTO, METHODS
from rcp_core.models.setting_groups import NETWORK, SPLIT
from rcp_core.models.settings import Settings, used_values
from rcp_core.tasks import task_of

# What `fit` takes if nothing is named. With this share, 70% of the labels train and 30% calibrate.
AUTO_FIT: dict[str, Any] = {"method": AUTO, "train_share": 0.55, "score": "thr"}


def is_given(graph: Graph, method: str) -> bool:
    """Whether the user's own model takes this method's place, so that nothing is trained."""
    return graph.own_output is not None and method == "base"


def as_fitted(graph: Graph, settings: Settings) -> Graph:
    """Return the graph as `rcp fit` reads it: if nothing is trained, no labels are set aside."""
    return replace(graph, as_base=False) if is_given(graph, settings.method) else graph


def default_settings(graph: Graph) -> Settings:
    """The task's usual method or, for a user's own model that is to stay as it is, `base`."""
    return Settings(method=task_of(graph).default_method if graph.is_for_training else "base")


def for_task(graph: Graph, given: Settings) -> Settings:
    """Fill in the task's usual method if none is named, and refuse settings that it cannot take."""
    task = task_of(graph)
    settings = given if "method" in named(given) else replace(given, method=task.default_method)
    fixed = METHODS[settings.method].fixed.items()
    task.check(
        {field: one for field, one in off_default(given).items() if (field, one) not in fixed}
    )
    return settings


def settings_to_fit(graph: Graph, given: Settings) -> Settings:
    """Return what `fit` trains: `auto`, unless the settings name a method or another's setting."""
    chosen, method = named(given), for_task(graph, given).method
    if "method" not in chosen and graph.own_output is not None:
        method = default_settings(graph).method
    elif "method" not in chosen and chosen <= set(METHODS[AUTO].uses):
        method = AUTO
    takes_more = method == AUTO and not chosen & {"train_share", "per_class"}
    share = AUTO_FIT["train_share"] if takes_more else given.train_share
    return replace(given, method=str(method), train_share=share)


def score_to_fit(settings: Settings) -> str:
    """Return the score of a predictor whose score nobody named. A number does not read it."""
    return AUTO_FIT["score"] if settings.method == AUTO else SCORE.default


def base_name(graph: Graph) -> str:
    """What the base model is called inside a sentence."""
    return "your model" if is_given(graph, "base") else "the base model"


def title_of(graph: Graph, method: str) -> str:
    """What a method is called in a legend or a table."""
    return "Your model" if is_given(graph, method) else METHODS[method].title


def description_of(graph: Graph, method: str) -> str:
    """Say in a sentence or two what a method does with this graph's kind of target."""
    return task_of(graph).descriptions.get(method, METHODS[method].description)


def settings_read(graph: Graph, settings: Settings) -> dict[str, Any]:
    """The settings that have an effect on this graph's run, by field."""
    used, unread = used_values(settings), set(task_of(graph).unread)
    if graph.given_parts is not None:
        unread |= {"train_share", "per_class"}
    if not lacks_correction(graph):
        unread |= {"correction_share"}
    if graph.own_output is not None:
        unread |= {*NETWORK, "per_class"}
    if is_given(graph, settings.method):
        unread |= used.keys() - {"method", "seed", *(SPLIT if graph.as_base else ())}
    return {field: value for field, value in used.items() if field not in unread}


def usable_methods(graph: Graph) -> list[str]:
    """The task's methods or, with a user's own model, those that can start from its output."""
    names = list(task_of(graph).learners or METHODS)
    if graph.own_output is None:
        return names
    correcting = [name for name in names if METHODS[name].starts_from == "base"]
    return ["base", *correcting] if graph.as_base else ["base"]


def check_method(graph: Graph, method: str) -> None:
    """Refuse a method that is not among the `usable_methods`."""
    if method in (usable := usable_methods(graph)):
        return
    if method not in (task_of(graph).learners or METHODS):
        raise RcpError(
            f"The method {method} predicts classes. For a number, choose from {', '.join(usable)}."
        )
    advice = "To train on top of it, give the edges and read it as the base model."
    if usable[1:]:
        advice = f"These can: {', '.join(usable[1:])}."
    raise RcpError(f"The method {method} cannot start from your model's output. {advice}")
