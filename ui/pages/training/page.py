"""Training: how both stages went, and with which settings."""

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.io.export.spreadsheet import to_csv
from rcp_core.models.applicable import base_name
from rcp_core.models.goals import CONTROL
from rcp_core.models.methods import METHODS
from rcp_core.models.run import Run
from ui.charts.common import Figure, Spec, line
from ui.charts.curves import SIZE_TITLE
from ui.intervals import training as intervals
from ui.live import parts
from ui.live.blocks import fold, heading, text
from ui.live.plot import chart
from ui.pages.training import wording
from ui.pages.training.charts import Columns, history
from ui.pages.training.settings_table import settings_table
from ui.shell.page import download, show_result, table
from ui.shell.pin_view import GHOST
from ui.shell.result import Result


def training(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the first run's losses and sizes by epoch, and its settings."""
    run, base = result.runs[0], result.base_runs[0]
    method = METHODS[run.settings.method]
    is_given = run.settings.method == CONTROL
    if run.history.empty:
        st.header("Your model was trained elsewhere", anchor=False)
        st.markdown("Its probabilities are used as they are, so there is no training to show.")
        return
    _verdict(result, rule, alpha)
    pinned = result.pinned.first_run if result.pinned else None
    left, right = st.columns(2)
    with left:
        if not base.history.empty:
            _losses("Base model", base, pinned if run is base else None)
        else:
            st.info("Your model stands in as the base model. It was trained elsewhere.")
    with right:
        if not _has_epochs(run):
            st.markdown(f"**What {method.title} {'was given' if is_given else 'chose'}**")
            st.table(run.history, hide_index=True, border="horizontal")
        elif run.settings.method != "base":
            _losses(method.title, run, pinned)
    left, right = st.columns(2)
    with left:
        st.markdown("**The settings of this run**")
        table(settings_table(result.graph, run), "settings", height=250)
        if _has_epochs(run):
            download(
                "Download the epochs as CSV",
                lambda: to_csv(run.history.reset_index()),
                "epochs.csv",
                type="tertiary",
            )
    with right:
        if "soft_size" in run.history:
            _sizes(run, pinned)


def _verdict(result: Result, rule: Rule, alpha: float) -> None:
    run, method = result.first_run, METHODS[result.settings.method]
    title, said = "How the base model learned", [method.description]
    if run.settings.method != "base":
        evaluations = result.evaluate(rule)
        size, base_size = (
            _first_runs_size(evaluations[one], alpha) for one in (run.settings.method, "base")
        )
        title, figures = wording.verdict(method.title, size, base_size, base_name(result.graph))
        said.insert(0, figures)
    if method.starts_from == "same-labels":
        said.append(
            "It starts from the method *Same labels*, and not from the base model drawn below."
        )
    blocks = [heading(title), text(" ".join(said))]
    if _has_epochs(run):
        history = run.history["validation"].to_numpy()
        choice = wording.choice(history, run.chosen_epoch, _warm_up(run), _yardstick(run))
        blocks.append(fold("Which epoch is used, and why?", text(choice)))
    parts.place("training-verdict", *blocks)


def _has_epochs(run: Run) -> bool:
    return len(run.history) > 1


def _warm_up(run: Run) -> int:
    return METHODS[run.settings.method].warm_up(run.settings)


def _yardstick(run: Run) -> str:
    return wording.yardstick(run.settings.method, run.settings.choose_by)


def _first_runs_size(evaluation: Evaluation, alpha: float) -> float:
    return float(evaluation.samples(alpha)["size"][0].mean())


def _chooser(run: Run, measure: str) -> Columns:
    """The curve that picks the epoch, for the chart whose axis has its unit."""
    curve = (_yardstick(run), palette.ORANGE, "solid")
    return {"validation": curve} if run.settings.choose_by == measure else {}


def _ghost(pinned: Run | None, column: str) -> list[Spec]:
    if not pinned or column not in pinned.history:
        return []
    values = pinned.history[column]
    return [line(GHOST[0], values.index.tolist(), values.tolist(), GHOST[1], "dashdot")]


def _history(title: str, y_title: str, run: Run, columns: Columns, ghosts: list[Spec]) -> Figure:
    return history(title, y_title, run.history, columns, run.chosen_epoch, _warm_up(run), ghosts)


def _losses(title: str, run: Run, pinned: Run | None) -> None:
    colour = palette.of_method(run.settings.method)
    columns = {
        "loss": ("training loss", colour, "solid"),
        "cross_entropy": ("its part for accuracy", colour, "dot"),
        **_chooser(run, "loss"),
    }
    figure = _history(f"{title}: loss", "Loss", run, columns, _ghost(pinned, "loss"))
    chart(figure, f"loss-{run.settings.method}")


def _sizes(run: Run, pinned: Run | None) -> None:
    colour = palette.of_method(run.settings.method)
    columns = {
        "soft_size": ("as training counts it", colour, "solid"),
        "hard_size": ("as it really is", palette.YELLOW, "solid"),
        **_chooser(run, "size"),
    }
    ghosts = _ghost(pinned, "hard_size")
    chart(_history("Set size during training", SIZE_TITLE, run, columns, ghosts), "soft")
    st.caption(
        f"This is at α = {run.settings.train_alpha:g}. Each epoch measures another random half of "
        "the nodes that train the method, so the lines jitter. A smaller τ brings the two lines "
        "closer together, and makes training rougher."
    )


show_result(training, for_number=intervals.page, pins=True)
