"""What a prediction promises, in words. The terminal and the app both say it from here."""

from collections.abc import Callable, Mapping

from rcp_core.conformal.risk import errors_to_expect
from rcp_core.data.split import Part
from rcp_core.predict.adjustments import APPROXIMATE
from rcp_core.predict.report import PredictionReport

MOST_CLASSES_NAMED = 5


def on_sets(report: PredictionReport, stored: int, split_caveat: str | None) -> str:
    """Say what the guarantee assumes, or that none applies.

    `stored` is the number of calibration nodes that the fit had.
    """
    policy, found = report.policy, len(report.plain.calibration_nodes)
    if not report.plain.rule.calibrated:
        return "No guarantee: these sets are not calibrated."
    if policy.calibrate_on == "new":
        said = [f"Calibrated on {found:,} labels that the fit never saw."]
    else:
        said = [f"This graph holds {found:,} of the predictor's {stored:,} calibration nodes."]
    if not report.is_promised:
        alarm = "No guarantee: the test for shift has raised its alarm."
        said.append(split_caveat if report.is_later and split_caveat else alarm)
        if policy.reweight in APPROXIMATE:
            said.append("Weights are only an approximate repair, and do not change that.")
        return " ".join(said)
    if policy.calibrate_on == "new":
        said.append("The guarantee is exact if they are a random sample of the nodes to predict.")
    elif split_caveat:
        said.append(split_caveat)
    else:
        gone = ", and also which are gone" if found < stored else ""
        said.append(
            "The guarantee assumes that chance alone decided which nodes calibrate and which are "
            f"to be predicted{gone}."
        )
        if (report.plain.parts == Part.NEW).any():
            said.append(
                "For nodes that were added after the fit it is approximate, because training saw "
                "the other nodes' features and edges, and not theirs."
            )
    if policy.group_by:
        scope = {"": "group", "class": "class", "cluster": "cluster of classes"}
        said.append(f"It is made for each {scope[policy.by_classes]} apart.")
    if policy.pac:
        together = ", for all of them at once," if policy.group_by else ""
        said.append(
            f"It holds on this very calibration set{together} with probability "
            f"{policy.confidence:g}."
        )
    if policy.reweight in APPROXIMATE:
        said.append(APPROXIMATE[policy.reweight])
    return " ".join(said)


def on_error_rate(decisions: int, max_error: float, confidence: float, in_groups: bool) -> str:
    """State the bound on errors, and how far one batch of decisions may stray from it."""
    low, high = errors_to_expect(decisions, max_error)
    return (
        f"With probability {100 * confidence:.6g}%, the decisions' error rate is at most "
        f"{100 * max_error:.6g}%{', in every group at once' if in_groups else ''}. That is a rate "
        f"in the long run: at exactly that rate, nine batches of this size in ten would have "
        f"{low:,} to {high:,} wrong."
    )


def on_class_losses(
    losses: Mapping[str, tuple[int, int]], quote: Callable[[str], str] = repr
) -> str:
    """Say how much of each class is decided as another, given `Decider.class_losses`."""
    losing = [
        f"{lost / nodes:.0%} of {quote(name)} ({lost:,} of {nodes:,})"
        for name, (lost, nodes) in losses.items()
        if lost
    ]
    if not losing:
        return "No calibration node would be decided wrongly."
    listed = ", ".join(losing[:MOST_CLASSES_NAMED])
    rest = "; no other class loses a larger share" if losing[MOST_CLASSES_NAMED:] else ""
    return f"Of each class's calibration nodes, these would be decided wrongly: {listed}{rest}."


def on_decisions(report: PredictionReport, quote: Callable[[str], str] = repr) -> list[str]:
    """Say what was decided or found, and what holds for that and for the shortlists."""
    if report.finder:
        return [] if report.is_withheld else report.finder.sentences(report.is_promised, quote)
    if report.decided is None or not (policy := report.policy).max_error:
        return []
    decider = report.decider
    if not len(decided := report.decided[report.is_unlabelled]):
        return ["Every node has a label already, so there is nothing to decide."]
    made, left = int(decided.sum()), int((~decided).sum())
    said = [
        f"Decided: {made:,} of the {len(decided):,} nodes without a label ({decided.mean():.1%})."
    ]
    if made and report.is_promised:
        bound = on_error_rate(made, policy.max_error, policy.confidence, bool(decider.groups))
        said[0] += f" {bound}"
    elif made:
        said[0] += " They are decided despite the shift, so nothing limits their errors."
    if made:
        said.append(on_class_losses(decider.class_losses(policy.max_error), quote))
    if left:
        said.append(f"For review: {left:,}, each with a shortlist of classes.")
    if left and report.is_promised and report.plain.rule.calibrated:
        said[-1] += (
            f" The shortlists are calibrated to hold the true class of "
            f"{100 * (1 - report.alpha):.6g}% of such nodes."
        )
    return said
