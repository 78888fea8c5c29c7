"""What each lesson's picture shows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rcp_core.conformal.law import expected_coverage
from rcp_core.conformal.threshold import shortage
from ui.pages.learn import experiments
from ui.text import count, percent


def one_article(alpha: float, figures: Mapping[str, float]) -> str:
    """Say what is promised, and what the test articles got."""
    return (
        f"**The promise:** on average, {percent(1 - alpha)} of the sets hold the true "
        "subject. It is an average over all articles, so any one set can miss. We measured "
        f"**{figures['coverage']:.1%}** on articles that the network never trained on, with "
        f"**{figures['size']:.2f}** subjects per set. The best guess alone is right for "
        f"{figures['accuracy']:.1%}."
    )


def trusting(alpha: float, within: float, reaching: float) -> str:
    """Say what becomes of sets that are made from the probabilities alone."""
    return (
        "We could take subjects from the top until their probabilities total "
        f"{percent(1 - alpha)}. If we stop just before that total, keeping at least one, "
        f"**{within:.1%}** of the sets hold the true subject, and if we stop just after it, "
        f"**{reaching:.1%}** do. Neither rule checks the probabilities against true subjects, so "
        "neither keeps to the share that you asked for. Too high a share has a price too, in "
        "needlessly large sets."
    )


def calibration(cut: experiments.Cut, alpha: float) -> str:
    """Say where the threshold was cut, and what it covers."""
    size = len(cut.scores)
    return shortage(size, alpha) or (
        f"The threshold is score number **{cut.rank}** of {size}, which is {cut.threshold:.3f}. A "
        f"new article's score is equally likely to take any of {size + 1} places in this order, "
        f"and {cut.rank} of them are below the threshold. So on average "
        f"**{expected_coverage(size, alpha):.1%}** of the sets hold the true subject. With these "
        f"particular calibration nodes, {cut.coverage:.1%} do."
    )


def three_scores(sizes: Mapping[str, float], alpha: float) -> str:
    """Say how large each score's sets are, by its title."""
    listed = ", ".join(f"**{size:.2f}** with {title}" for title, size in sizes.items())
    return (
        f"With each score, about {percent(1 - alpha)} of all sets hold the true subject. They "
        f"differ in the number of subjects per set: {listed}."
    )


def guarantee(seen: np.ndarray, size: int, alpha: float) -> str:
    """Sum up `seen`, the coverages of the re-splits so far, each with `size` calibration nodes."""
    if too_few := shortage(size, alpha):
        return f"{too_few} The coverage is then always **100%**, and the sets say nothing. Raise n."
    return (
        f"The last re-split had a coverage of {seen[-1]:.1%}. The mean of "
        f"{count(len(seen), 're-split')} is **{seen.mean():.1%}**, and "
        f"**{(seen < 1 - alpha).sum()}** of them fell below {percent(1 - alpha)}. The promise is "
        f"about the mean over very many, which here is {expected_coverage(size, alpha):.1%}."
    )


def smoothing(tau: float, kappa: float) -> str:
    """Say what the size loss counts and charges for the example node."""
    size = round(experiments.example_size(tau), 2)
    error = size - experiments.EXAMPLE_SIZE
    verdict = f"{abs(error):.2f} too {'many' if error > 0 else 'few'}" if error else "right"
    free = "The first class is free" if kappa == 1 else f"The first {kappa:g} classes are free"
    charged = f"for **{size - kappa:.2f}** classes" if size > kappa else "**nothing**"
    return (
        f"The made-up node's set holds {experiments.EXAMPLE_SIZE} classes. At τ = {tau:g} its soft "
        f"size is **{size:.2f}**, which is {verdict}. {free} (κ = {kappa:g}), so the loss charges "
        f"{charged}. At the dot, the middle chart has a slope of "
        f"{experiments.example_slope(tau):.2f}. With a slope of 0, a small change to the model "
        "would not move the soft size, and nothing would be learned."
    )


def graphs(homophily: float, share: float, row: Mapping[str, float]) -> str:
    """Sum up one row of `experiments.by_homophily`."""
    biased = (
        "Every node may be a calibration node, so there is nothing to repair."
        if row["allowed"] == 1
        else f"If the calibration nodes come from the best-linked {percent(share)} alone, coverage "
        f"is **{row['biased']:.1%}**. Weights bring it to {row['weighted']:.1%}, with "
        f"{row['weighted_size']:.2f} classes per node, but promise nothing. **Choose new labels if "
        f"you can:** {experiments.NEW_LABELS} random ones restore the promise. Over "
        f"{experiments.NEW_SAMPLES:,} such samples, coverage is **{row['anew']:.1%}** with "
        f"{row['anew_size']:.2f} classes per node, and nine samples in ten give {row['low']:.0%} "
        f"to {row['high']:.0%}."
    )
    return (
        f"When {percent(homophily)} of the links stay inside a class, sets hold "
        f"**{row['size']:.2f}** classes, and coverage is **{row['fair']:.1%}**. {biased}"
    )


def two_cuts(outcomes: Mapping[str, pd.DataFrame], max_error: float, confidence: float) -> str:
    """Say how often each way of deciding exceeds the maximum error."""
    naive, tested = outcomes["naive"], outcomes["tested"]
    over = [int((one["error"] > max_error).sum()) for one in (naive, tested)]
    idle = int((tested["share"] == 0).sum())
    said = (
        f"Trusting the sample decides {naive['share'].mean():.0%} of the papers, but its error "
        f"exceeds {percent(max_error)} in **{over[0]} of {len(naive)}** tries. Learn then Test "
        f"decides {tested['share'].mean():.0%}, and exceeds it in **{over[1]}**. A confidence of "
        f"{percent(confidence)} allows that in {percent(1 - confidence)} of the tries."
    )
    return (
        f"{said} In {idle} tries it cannot prove the limit, and decides nothing." if idle else said
    )
