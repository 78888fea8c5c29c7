"""What Decide finds."""

import pandas as pd

from rcp_core.diagnosis.triage import Outcome, Triage
from ui.text import count, percent

MOST_GROUPS = 20


def _noun(triage: Triage) -> str:
    return "unlabelled node" if triage.has_unlabelled else "test node"


def _share(part: int, whole: int) -> str:
    """Only all is 100%, and only none is 0%."""
    share = part / whole
    return f"{min(max(share, 0.01), 0.99) if 0 < part < whole else share:.0%}"


def finding(triage: Triage, max_error: float, promised: bool) -> tuple[str, str]:
    """A headline and the words beneath it. `promised`: whether the guarantee applies."""
    now, bound, noun = triage.outcome(max_error), percent(max_error), _noun(triage)
    blind = f"Deciding every test node would get {triage.is_wrong.sum() / now.tested:.1%} wrong."
    if not now.decided:
        return (
            f"No node can be decided with at most {bound} wrong",
            f"That leaves {count(now.targets, noun)} for review. {blind}",
        )
    each = " in every group at once," * bool(triage.used.decider.groups)
    promise = (
        f"With probability {percent(triage.policy.confidence)} over calibration sets,{each} at "
        f"most {bound} of such decisions are wrong"
        + ", if the labelled nodes are a random sample." * triage.has_unlabelled
        + "." * (not triage.has_unlabelled)
    )
    ending = f"with at most {bound} wrong" if promised else f"but {bound} is not guaranteed"
    return (
        f"{_share(now.decided, now.targets)} can be decided, {ending}",
        f"Of {count(now.targets, noun)}, **{now.decided:,}** can take the likeliest class, leaving "
        f"**{now.targets - now.decided:,}** for review. {promise * promised} "
        f"{_seen(now, max_error, promised)} {blind}",
    )


def _seen(now: Outcome, max_error: float, promised: bool) -> str:
    if not now.tested_decided:
        return "No test node is decided, so no error can be measured."
    error, low, high = now.error
    said = (
        f"Really wrong: {now.wrong:,} of {count(now.tested_decided, 'decided test node')}, or "
        f"**{error:.1%}** ({low:.1%} to {high:.1%})."
    )
    if error <= max_error:
        return said
    if low <= max_error:
        return f"{said} That is over the bound, but within the luck of the test nodes."
    return f"{said} That is clearly over the bound" + (
        ": this calibration set was one of the unlucky ones." if promised else "."
    )


def small_print(triage: Triage) -> str:
    calibrating = count(len(triage.used.plain.calibration_nodes), "calibration node")
    if triage.used is triage.checked:
        return f"One split of the first run, with {calibrating}. The band is a 95% interval."
    return (
        f"The decisions rest on {calibrating}. To measure their error, half of those calibrate "
        "and half are tested. The band is a 95% interval."
    )


def groups(triage: Triage, max_error: float) -> pd.DataFrame:
    """The largest groups, if each has a bound."""
    decider = triage.used.decider
    cuts, names = decider.cuts(max_error), decider.groups[1] if decider.groups else ()
    return pd.DataFrame(
        {
            "Group": names[code],
            f"{_noun(triage).capitalize()}s": f"{one.targets:,}",
            "Decided": _share(one.decided, one.targets),
            "Least top probability": f"{cuts[code]:.3f}" if one.decided else "",
            "Wrong on test nodes": f"{one.wrong:,} of {one.tested_decided:,}"
            * bool(one.tested_decided),
        }
        for code, one in list(triage.by_group(max_error).items())[:MOST_GROUPS]
    )


def shortlists(triage: Triage, alpha: float, pac: bool) -> str:
    coverage, size = triage.tested_sets(alpha, False)
    usual = f"cover **{coverage:.1%}** of all test nodes with **{size:.2f}** classes"
    if not triage.evaluation.rule.calibrated:
        return f"A node's shortlist is its set. Uncalibrated sets {usual}."
    coverage, size = triage.tested_sets(alpha, True)
    return (
        f"A node's shortlist is its {'sure ' * pac}set. The usual sets aim at {percent(1 - alpha)} "
        f"on average over calibration sets, and {usual}. Sure sets aim to reach it on this very "
        f"one, with confidence {percent(triage.policy.confidence)}: they cover **{coverage:.1%}** "
        f"with **{size:.2f}**. The nodes for review are the hard ones, and may be covered less."
    )
