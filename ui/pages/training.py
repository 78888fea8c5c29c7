"""Training: how both stages went, and with which settings."""

import pandas as pd
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.rule import Rule
from rcp_core.export.spreadsheet import to_csv
from rcp_core.methods import METHODS
from rcp_core.result import Run
from rcp_core.settings import used_values
from ui.charts.training import history
from ui.options import CONTROLS
from ui.page import download, show_result, table
from ui.plot import chart
from ui.result import Result


def training(result: Result, rule: Rule, alpha: float) -> None:
    run, base = result.runs[0], result.base_runs[0]
    method = METHODS[run.settings.method]
    if run.given is not None:
        st.header("Your model was trained elsewhere", anchor=False)
        st.markdown("Its probabilities are used as they are, so there is no training to show.")
        return
    st.header(
        f"{method.title} kept epoch {run.chosen_epoch} of {len(run.history) - 1}", anchor=False
    )
    unchanged = run.chosen_epoch == 0 and method.starts_from == "base"
    st.markdown(
        f"{method.description} Each stage keeps its best epoch on nodes that it does not train on."
        + (" Here no epoch improved on the start." if unchanged else "")
    )
    left, right = st.columns(2)
    with left:
        if base.given is None:
            _losses("Base model", base)
        else:
            st.info("Your model stands in as the base model. It was trained elsewhere.")
    with right:
        if run is not base:
            _losses(method.title, run)
    left, right = st.columns(2)
    with left:
        st.markdown("**Settings really used**")
        table(_settings(run), "settings", height=250)
        download(
            "Download the epochs as CSV",
            lambda: to_csv(run.history.reset_index()),
            "epochs.csv",
            type="tertiary",
        )
    with right:
        if "soft_size" in run.history:
            _sizes(run)


def _losses(title: str, run: Run) -> None:
    colour = palette.of_method(run.settings.method)
    columns = {
        "loss": ("training loss", colour, "solid"),
        "cross_entropy": ("its cross-entropy part", colour, "dot"),
        "validation": ("held-out loss", palette.ORANGE, "solid"),
    }
    figure = history(f"{title}: loss", "Loss", run.history, columns, run.chosen_epoch)
    chart(figure, f"loss-{run.settings.method}")


def _sizes(run: Run) -> None:
    colour = palette.of_method(run.settings.method)
    columns = {
        "soft_size": ("soft, as the loss sees it", colour, "solid"),
        "hard_size": ("hard, as the sets really are", palette.YELLOW, "solid"),
    }
    title = "Soft against hard set size"
    chart(history(title, "Mean set size (classes)", run.history, columns, run.chosen_epoch), "soft")
    st.caption(
        f"At α = {run.settings.train_alpha:g}, on a fresh random half of the correction nodes each "
        "epoch, hence the jitter. A smaller τ makes the soft size more like a count, and its "
        "gradient rougher."
    )


def _settings(run: Run) -> pd.DataFrame:
    used = used_values(run.settings) | {"device": run.device}
    rows = [(option.label, str(used[field])) for field, option in CONTROLS.items() if field in used]
    parts = [
        (f"{part.capitalize()} nodes", f"{len(nodes):,}") for part, nodes in vars(run.split).items()
    ]
    return pd.DataFrame(rows + parts, columns=["Setting", "Value"])


show_result(training)
