"""One result, with its settings and versions, as an HTML file."""

import importlib.metadata
import platform
from collections.abc import Mapping

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from rcp_core.base.options import off_default
from rcp_core.base.version import __version__
from rcp_core.evaluation import statements
from rcp_core.evaluation.diagnosis.groups import group_table
from rcp_core.evaluation.failures import all_warnings
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.reports.document import Section, document
from rcp_core.evaluation.reports.recipe import Recipe
from rcp_core.evaluation.statements import Side
from rcp_core.models.applicable import settings_read, title_of

LIBRARIES = ("torch", "torch-geometric", "numpy", "scipy", "pandas")
BY_CLASS, BY_WIDTH = ("class", "true class"), ("width", "the width of the interval")


def render(chosen: Evaluation, base: Evaluation, recipe: Recipe) -> str:
    """Return the HTML report of a method beside its base model."""
    graph, alpha, method, rule = chosen.graph, recipe.alpha, recipe.settings.method, chosen.rule
    both, resplits = {"base": base, method: chosen}, chosen.first_scored.resplits
    task, (by, title) = chosen.task, BY_CLASS if graph.class_names else BY_WIDTH
    paragraphs = [
        f"{statements.headline(alpha, chosen.summary(alpha), task)}: "
        f"{statements.regions_named(chosen)} on {graph.num_nodes:,} nodes, {graph.num_edges:,} "
        f"edges and {task.describe(graph)}. "
        f"{statements.sampling(rule, resplits, recipe.runs)} "
        + statements.promise(rule, not chosen.is_promised, task.words.kind),
        statements.on_sets_measured(chosen),
        *all_warnings(chosen, alpha),
    ]
    if method != "base":
        sides = Side.of(chosen, alpha), Side.of(base, alpha)
        verdict = statements.verdict(*sides, chosen.size_difference(base, alpha))
        paragraphs.append(f"{verdict} {statements.fairness(*sides)}")
        given = off_default(recipe.settings)
        paragraphs += statements.ignored(graph, recipe.settings, given, _name)
    titles = {name: title_of(graph, name) for name in both}
    figures = [
        {"method": titles[name]} | task.public(one.summary(alpha)) for name, one in both.items()
    ]
    settings = [
        f"{titles[name]}: {_listed(settings_read(graph, one.first_run.settings))}"
        for name, one in both.items()
    ]
    held = statements.spread(resplits, recipe.runs)
    sections: list[Section] = [
        ("Result", pd.DataFrame(figures)),
        ("Coverage and size as α moves" + (f"; bars hold {held}" if held else ""), _curves(both)),
        (
            f"By {title}, with 95% intervals",
            pd.DataFrame(task.public(group_table(chosen, alpha, by))),
        ),
        *([("How the input was read", "\n".join(graph.notes))] if graph.notes else []),
        (
            "Settings",
            "\n".join(
                [
                    *settings,
                    f"{task.words.region.capitalize()}s: "
                    f"{_listed(task.public(vars(rule)) | {'alpha': alpha})}",
                ]
            ),
        ),
        ("Versions", _listed(_versions() | {"device": chosen.first_run.device})),
        ("Reproduce this", f"{recipe.command()}\n\n{recipe.python()}"),
    ]
    return document(f"Prediction {task.words.region}s on {graph.name}", paragraphs, sections)


def _curves(evaluations: Mapping[str, Evaluation]) -> go.Figure:
    parts = [
        pd.DataFrame(
            {
                "α": one.curve["alpha"],
                "mean": one.curve[metric],
                "up": one.curve[f"{metric}_high"] - one.curve[metric],
                "down": one.curve[metric] - one.curve[f"{metric}_low"],
            }
        ).assign(method=title_of(one.graph, name), metric=one.task.public_name(metric))
        for name, one in evaluations.items()
        for metric in ("coverage", "size")
    ]
    figure = px.line(
        pd.concat(parts),
        "α",
        "mean",
        error_y="up",
        error_y_minus="down",
        color="method",
        color_discrete_sequence=list(map(palette.of_method, evaluations)),
        facet_col="metric",
        facet_col_spacing=0.06,
        height=380,
    )
    figure.update_traces(error_y={"thickness": 0.8, "width": 0})
    return figure.update_yaxes(matches=None, showticklabels=True)


def _versions() -> dict[str, object]:
    libraries = {name: importlib.metadata.version(name) for name in LIBRARIES}
    return {"RCP Explorer": __version__, "Python": platform.python_version(), **libraries}


def _name(field: str) -> str:
    return field.rstrip("_")


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{_name(name)} {value}" for name, value in values.items())
