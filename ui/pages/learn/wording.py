"""What each lesson's picture shows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rcp_core.conformal.law import expected_coverage
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import shortage
from ui.pages.learn import experiments
from ui.text import count, percent


def one_guess(alpha: float, within: float, reaching: float, conformal: float) -> str:
    """Compare the coverage of the softmax's own sets with that of conformal sets."""
    return (
        f"You asked for {percent(1 - alpha)}. Softmax's own total gives **{within:.1%}** or "
        f"**{reaching:.1%}**, depending on where you stop. Conformal sets give **{conformal:.1%}**."
    )


def calibration(cut: experiments.Cut, alpha: float) -> str:
    """Say where the threshold was cut, and what it covers."""
    size = len(cut.scores)
    return shortage(size, alpha) or (
        f"A new node is as likely to land in any of the {size + 1} gaps. Cutting at score number "
        f"**{cut.rank}** keeps {cut.rank} of them: **{expected_coverage(size, alpha):.1%}** on "
        f"average. This one draw cuts at {cut.threshold:.3f}, and covers {cut.coverage:.1%} of the "
        "other nodes."
    )


def three_scores(sets: Mapping[str, Sequence[str]], alpha: float) -> str:
    """Say which classes each score keeps."""
    kept = [f"{SCORES[score].title} keeps **{{{', '.join(one)}}}**" for score, one in sets.items()]
    return f"{', '.join(kept)}. Each is calibrated to cover {percent(1 - alpha)} of all nodes."


def guarantee(seen: np.ndarray, size: int, alpha: float) -> str:
    """Sum up `seen`, the coverages of the shuffles so far, each with `size` calibration nodes."""
    if too_few := shortage(size, alpha):
        return f"{too_few} Every shuffle then covers **100%**, and tells you nothing. Raise n."
    return (
        f"The last shuffle covered {seen[-1]:.1%}. The mean of {count(len(seen), 'shuffle')} is "
        f"**{seen.mean():.1%}**, and **{(seen < 1 - alpha).sum()}** of them fell below "
        f"{percent(1 - alpha)}. The guarantee is about the mean in the long run, "
        f"{expected_coverage(size, alpha):.1%} here, and not about any one shuffle."
    )


def smoothing(tau: float, kappa: float) -> str:
    """Say what the size loss counts and charges for the example node."""
    size, classes = experiments.example_size(tau), len(experiments.EXAMPLE)
    error = round(size, 2) - experiments.EXAMPLE_SIZE
    verdict = (
        f"{abs(error):.2f} too {'many' if error > 0 else 'few'}" if error else "which is right"
    )
    charged = round(size, 2) - kappa
    price = (
        f"Past the {kappa:g} that κ leaves free, {charged:.2f} classes at λ/{classes} each cost "
        f"**{experiments.size_loss(round(size, 2), kappa, 1):.3f}** λ."
        if charged > 0
        else f"κ leaves {kappa:g} free, so that costs **nothing**."
    )
    return (
        f"The example's set holds {experiments.EXAMPLE_SIZE} classes. At τ = {tau:g} the loss "
        f"counts **{size:.2f}**, {verdict}. {price} The count's slope at the dot, which is what a "
        f"network learns from, is {experiments.example_slope(tau):.2f}."
    )


def graphs(homophily: float, share: float, row: Mapping[str, float]) -> str:
    """Sum up one row of `experiments.by_homophily`."""
    biased = (
        "With every node free to calibrate, there is no bias."
        if row["allowed"] == 1
        else f"Calibrated on the best-connected {percent(share)} alone (and any that tie), they "
        f"cover **{row['biased']:.1%}**. **The repair:** weights, which are approximate, give "
        f"{row['weighted']:.1%} with {row['weighted_size']:.2f} classes. Just "
        f"{experiments.NEW_LABELS} new labels, drawn at random, bring the guarantee back: "
        f"**{row['anew']:.1%}** with {row['anew_size']:.2f}."
    )
    return (
        f"With {percent(homophily)} of edges inside a class, sets hold **{row['size']:.2f}** "
        f"classes and cover **{row['fair']:.1%}**. {biased}"
    )


def two_cuts(outcomes: Mapping[str, pd.DataFrame], max_error: float, confidence: float) -> str:
    """Say how often each way of deciding exceeds the maximum error."""
    naive, tested = outcomes["naive"], outcomes["tested"]
    over = [int((one["error"] > max_error).sum()) for one in (naive, tested)]
    idle = int((tested["share"] == 0).sum())
    said = (
        f"Trusting the calibration error decides {naive['share'].mean():.0%} of the nodes, and "
        f"errs more than {percent(max_error)} on **{over[0]} of {len(naive)}** calibration sets. "
        f"Learn then Test decides {tested['share'].mean():.0%}, and errs more on **{over[1]}**, "
        f"where {percent(1 - confidence)} are allowed in the long run."
    )
    return f"{said} On {idle} it cannot show the bound, and decides nothing." if idle else said
