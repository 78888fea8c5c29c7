"""What Overview suggests: experiments to try, and where to go when τ, λ and κ do nothing."""

import contextlib

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.levers import Span, without_and_with_loss
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.queue import Priority
from ui.jobs import resources
from ui.jobs.polling import Poller
from ui.shell import controls, link, pin
from ui.shell.options import MAIN_TRAINING
from ui.shell.result import Result

WATCH_LAMBDA = {"lambda_": 10.0}
CONFUSION = {"view": "confusion", "goal": "confusion", "method": "rcp-thr", "lambda_": 10.0}
CONFUSION |= {"score": "thr", "alpha": 0.05, "train_alpha": 0.05}


def try_this() -> None:
    """Draw links to a few experiments that are worth trying."""
    now = link.off_default()
    fewer = (
        {"pin": pin.spelled(controls.values())} | now | {"train_share": 0.05, "colour": "change"}
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="try-this"):
        st.markdown("**Try this**", width="content")
        link.page_link("When does λ shrink the sets?", "playground", WATCH_LAMBDA)
        link.page_link("What matters most here?", "matters", now)
        link.page_link("Can training keep two classes apart?", "diagnose", now | CONFUSION)
        link.page_link("What do fewer labels cost?", "graph", fewer)


def why_flat(result: Result, rule: Rule, alpha: float) -> None:
    """Explain why moving τ, λ or κ did nothing, once two more runs have confirmed that."""
    settings, chosen = result.settings, result.chosen(rule)
    read = [field for field in MAIN_TRAINING if field in METHODS[settings.method].uses]
    moved = any(getattr(settings, field) != getattr(Settings, field) for field in read)
    # With a caveat, sizes may be flat for another reason, such as too few calibration nodes.
    if not moved or "tau" not in read or settings.goal != "size" or chosen.caveat(alpha):
        return
    wanted = without_and_with_loss(settings)
    if not (runs := resources.runs(result.graph, wanted)):
        poller = Poller("flat", (result.graph, wanted), Priority.SWEEP)
        with contextlib.suppress(RcpError):  # nobody asked for these runs
            if not poller.stop:
                poller.watch_unseen(poller.submit(specs.training(result.graph, wanted)))
        return
    others = [resources.evaluation(result.graph, (run,), rule) for run in runs]
    if (span := Span.of([chosen, *others], alpha)).is_flat:
        with st.container(key="flat", border=True, gap="xxsmall"):
            st.markdown(
                f"**τ, λ and κ hardly matter here:** at λ = 0, at λ = 10 and at your setting, the "
                f"mean set size stays between {span.low:.3f} and {span.high:.3f}. Training for "
                "accuracy already aims at the probabilities that give the smallest sets. Training "
                "for small sets gains only where the model is too simple to learn those."
            )
            link.page_link("See such a model in the Playground", "playground", WATCH_LAMBDA)
