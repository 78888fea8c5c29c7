"""One result, with its settings and versions, as an HTML file."""

import importlib.metadata
import platform
from collections.abc import Mapping

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from rcp_core import __version__, palette
from rcp_core.conformal.scores import SCORES
from rcp_core.diagnosis.groups import group_table
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import RESPLITS
from rcp_core.export.document import Section, document
from rcp_core.export.recipe import Recipe
from rcp_core.methods import METHODS
from rcp_core.settings import used_values

LIBRARIES = ("torch", "torch-geometric", "numpy", "scipy", "pandas")


def render(chosen: Evaluation, base: Evaluation, recipe: Recipe) -> str:
    graph, alpha, method = chosen.graph, recipe.alpha, recipe.settings.method
    both, now = {"base": base, method: chosen}, chosen.summary(alpha)
    paragraphs = [
        f"Asked for {100 * (1 - alpha):.6g}%, got {now['coverage']:.1%}, with {now['size']:.2f} "
        f"classes a node: {SCORES[chosen.rule.score].title} sets on {graph.num_nodes:,} nodes, "
        f"{graph.num_edges:,} edges and {graph.num_classes} classes, as the mean of "
        f"{recipe.runs} × {RESPLITS} re-splits. The promise is an average over nodes and "
        "re-splits: one class or one node can fare worse.",
        *filter(None, [chosen.caveat(alpha)]),
    ]
    if method != "base":
        change = chosen.size_difference(base, alpha).describe()
        paragraphs.append(f"Mean size against the base model: {change}.")
    figures = [{"method": METHODS[name].title} | one.summary(alpha) for name, one in both.items()]
    sections: list[Section] = [
        ("Result", pd.DataFrame(figures)),
        ("Coverage and size as α moves; bars hold 90% of re-splits", _curves(both)),
        ("By true class, with 95% intervals", group_table(chosen, alpha, "class")),
        *([("How the input was read", "\n".join(graph.notes))] if graph.notes else []),
        ("Settings", _listed(used_values(recipe.settings) | vars(recipe.rule) | {"alpha": alpha})),
        ("Versions", _listed(_versions() | {"device": chosen.lead.device})),
        ("Reproduce this", f"{recipe.command()}\n\n{recipe.python()}"),
    ]
    return document(f"Prediction sets on {graph.name}", paragraphs, sections)


def _curves(evaluations: Mapping[str, Evaluation]) -> go.Figure:
    parts = [
        pd.DataFrame(
            {
                "α": one.curve["alpha"],
                "mean": one.curve[metric],
                "up": one.curve[f"{metric}_high"] - one.curve[metric],
                "down": one.curve[metric] - one.curve[f"{metric}_low"],
            }
        ).assign(method=METHODS[name].title, metric=metric)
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


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name.rstrip('_')} {value}" for name, value in values.items())
