"""What Decide finds."""

import pandas as pd

from rcp_core.evaluation.diagnosis.selective import DecisionCounts, SelectiveEvaluation
from rcp_core.predict.promises import on_class_losses, on_error_rate
from ui.text import count, literal, percent

MOST_GROUPS = 20


def _noun(selective: SelectiveEvaluation) -> str:
    return "unlabelled node" if selective.has_unlabelled else "test node"


def _share(part: int, whole: int) -> str:
    """Only all is 100%, and only none is 0%."""
    share = part / whole
    return f"{min(max(share, 0.01), 0.99) if 0 < part < whole else share:.0%}"


def doubts(selective: SelectiveEvaluation) -> list[str]:
    """What speaks against the guarantee. It may quote the user's text."""
    said = list(filter(None, [selective.evaluation.split_caveat]))
    if selective.shift and selective.shift.is_alarming:
        said.append(f"{selective.shift.finding()} No guarantee applies.")
    if selective.is_shifted:
        said[-1] += (
            " To calibrate again, take a predictor from Export, label the sample that Predict "
            "offers, and calibrate on the new labels."
        )
    return said


def finding(selective: SelectiveEvaluation, max_error: float) -> tuple[str, list[str]]:
    """A headline and the paragraphs beneath it."""
    now, bound, noun = selective.outcome(max_error), percent(max_error), _noun(selective)
    blind = f"Deciding every test node would get {selective.is_wrong.sum() / now.tested:.1%} wrong."
    if selective.is_withheld:
        return "No node is decided, because nothing would limit the errors", [
            f"That leaves {count(now.targets, noun)} for review. The charts show what deciding "
            f"despite the shift would do: it would decide {now.decided:,} of them. "
            + _seen(selective, now, max_error)
        ]
    if not now.decided:
        return f"No node can be decided at an error rate of {bound}", [
            f"That leaves {count(now.targets, noun)} for review. {blind}"
        ]
    decider, share = selective.used.decider, _share(now.decided, now.targets)
    opening = (
        f"Of {count(now.targets, noun)}, **{now.decided:,}** can take the likeliest class, leaving "
        f"**{now.targets - now.decided:,}** for review."
    )
    losses = on_class_losses(decider.class_losses(max_error), literal)
    measured = f"{_seen(selective, now, max_error)} {blind} {losses}"
    if not selective.is_promised:
        return f"{share} are decided, with no guarantee on their errors", [opening, measured]
    promise = on_error_rate(now.decided, max_error, decider.confidence, bool(decider.groups))
    if selective.has_unlabelled:
        promise += " It assumes that the labelled nodes are a random sample."
    headline = f"{share} can be decided, at an error rate of at most {bound}"
    return headline, [f"{opening} {promise}", measured]


def _seen(selective: SelectiveEvaluation, now: DecisionCounts, max_error: float) -> str:
    if not now.tested_decided:
        return "No test node is decided, so no error can be measured."
    error, low, high = now.error
    said = (
        f"Really wrong: {now.wrong:,} of {count(now.tested_decided, 'decided test node')}, or "
        f"**{error:.1%}** ({low:.1%} to {high:.1%})."
    )
    if selective.has_unlabelled and not selective.is_promised:
        return f"{said} The unlabelled nodes may fare much worse."
    if error <= max_error:
        return said
    if low <= max_error:
        return f"{said} That is over the bound, but within the luck of the test nodes."
    return f"{said} That is clearly over the bound" + (
        ": this calibration set was one of the unlucky ones." if selective.is_promised else "."
    )


def small_print(selective: SelectiveEvaluation) -> str:
    """Say which nodes calibrate the decisions, and which measure their error."""
    calibrating = count(len(selective.used.plain.calibration_nodes), "calibration node")
    if selective.used is selective.checked:
        return f"One split of the first run, with {calibrating}. The band is a 95% interval."
    return (
        f"The decisions rest on {calibrating}. To measure their error, half of those calibrate "
        "and half are tested. The band is a 95% interval."
    )


def groups(selective: SelectiveEvaluation, max_error: float) -> pd.DataFrame:
    """Tabulate the decisions in the largest groups, when each group has its own bound."""
    decider = selective.used.decider
    cuts, names = decider.cuts(max_error), decider.groups[1] if decider.groups else ()
    return pd.DataFrame(
        {
            "Group": names[code],
            f"{_noun(selective).capitalize()}s": f"{one.targets:,}",
            "Decided": _share(one.decided, one.targets),
            "Least top probability": f"{cuts[code]:.3f}" if one.decided else "",
            "Wrong on test nodes": f"{one.wrong:,} of {one.tested_decided:,}"
            if one.tested_decided
            else "",
        }
        for code, one in list(selective.by_group(max_error).items())[:MOST_GROUPS]
    )


def shortlists(selective: SelectiveEvaluation, max_error: float, alpha: float, pac: bool) -> str:
    """Say what the shortlists promise, and how they fare on the test nodes."""
    said = ["A shortlist holds the classes that a reviewer should consider."]
    if selective.is_promised and selective.evaluation.rule.calibrated:
        sure = (
            f", with probability {percent(selective.policy.confidence)}" if pac else " on average"
        )
        said.append(
            "Nodes for review are the hard ones, so their shortlists are calibrated on equally "
            f"hard nodes, to hold the true class of {percent(1 - alpha)} of them{sure}."
        )
    if tested := selective.tested_shortlists(max_error, alpha, pac):
        nodes, held, size = tested
        said.append(
            f"On {count(nodes, 'test node')} for review, **{held:.1%}** of the shortlists hold the "
            f"true class, with **{size:.2f}** classes per node."
        )
    return " ".join(said)
