"""What Diagnose finds. A pair of strings is a headline and the words beneath it."""

import numpy as np
import pandas as pd

from rcp_core.conformal.law import CONFIDENCE, calibration_nodes_needed
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import fewest_calibration_nodes, shortage
from rcp_core.evaluation.diagnosis import chance, groups
from rcp_core.evaluation.measuring import BAND
from ui.numbers import direction
from ui.shell.options import OWN_COLUMN
from ui.text import count, literal, percent

MARGIN = 0.01
NO_CALIBRATION = "Uncalibrated sets use no calibration node"


def _title(by: str) -> str:
    """`by` names one of the groupings, or is Markdown that stands for itself."""
    if by in groups.GROUPINGS:
        return groups.GROUPINGS[by].title.lower()
    return "your column" if by == OWN_COLUMN else by


def _named(group: str, by: str) -> str:
    """A group's name, after its kind unless the name says that itself, as "community 3" does."""
    kind = {"class": "the class", OWN_COLUMN: "the group"}.get(by) or _title(by)
    return literal(group) if group.lower().startswith(kind) else f"{kind} {literal(group)}"


def _judged(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """An empty set always misses; naming it would say nothing."""
    return table[table["group"] != "empty"] if by == "size" else table


def worst_group(table: pd.DataFrame, by: str, alpha: float) -> tuple[str, str]:
    """Name the group that is covered worst, and say whether chance explains it."""
    table, title = _judged(table, by), _title(by)
    if (worst := groups.worst_group(table, alpha)) is None:
        few = f"A group needs {groups.FEWEST_JUDGED} nodes to be judged."
        return "Every group is too small to judge", few
    name, nodes, asked = literal(worst.group), count(worst.nodes, "node"), percent(1 - alpha)
    lowest = worst.coverage <= table["coverage"].min()
    aside = " Empty sets always miss, and are left aside." if by == "size" else ""
    if worst.beyond_chance:
        verdict = "The lowest coverage" if lowest else "A clearly low coverage"
        words = f"The group has {nodes}, so that is further below {asked} than chance explains."
        if not lowest:
            words += " Any group that is lower has too few nodes to be sure of."
        return f"{verdict} is {worst.coverage:.1%}, for {_named(worst.group, by)}", words + aside
    among = "" if lowest else f" of those with {groups.FEWEST_JUDGED} nodes or more"
    reaches = direction(1 - alpha, worst.coverage, 3) >= 0
    return (
        f"By {title}, no group clearly falls short",
        f"The lowest{among} is {name}, at {worst.coverage:.1%} over {nodes}: "
        f"{f'that reaches {asked}' if reaches else 'chance can explain that'}.{aside}",
    )


def promise(rule: Rule, by: str) -> str:
    """Say what the guarantee promises to the groups."""
    if not rule.calibrated:
        return "Uncalibrated sets promise nothing, to any group."
    if rule.by_class and by == "class":
        return "With a threshold for each class, the promise holds for every class, on average."
    about = "each class" if rule.by_class else "the average node"
    return f"The promise is about {about}, so a group may fall short while it holds."


def repaired_group(
    plain: pd.DataFrame, repaired: pd.DataFrame, by: str, alpha: float
) -> str | None:
    """Return a headline on the worst group before and after a repair, if any can be judged."""
    if (worst := groups.worst_group(_judged(plain, by), alpha)) is None:
        return None
    after = repaired.set_index("group")["coverage"][worst.group]
    return (
        f"With the repair, the coverage of {_named(worst.group, by)} goes from "
        f"{worst.coverage:.1%} to {after:.1%}"
    )


def mends(tables: list[pd.DataFrame], by: str, alpha: float) -> str:
    """Say whether a repair evens out the coverage, given the plain table and then the repaired."""
    gaps = [100 * groups.coverage_gap(_judged(table, by), alpha) for table in tables]
    verdicts = ("It helps", "It changes nothing here", "It does worse here")
    return (
        f"**{verdicts[direction(gaps[0], gaps[1], 1) + 1]}:** the average distance between a "
        f"group's coverage and {percent(1 - alpha)} goes from {gaps[0]:.1f} to {gaps[1]:.1f} "
        "percentage points."
    )


def repair(tables: list[pd.DataFrame], sizes: list[float], by: str, alpha: float) -> str:
    """Say what a repair gains and costs. Each list holds the plain result, then the repaired."""
    costs = ("It also makes the sets smaller", "It costs nothing", "It makes the sets larger")
    return (
        f"{mends(tables, by, alpha)} **{costs[direction(sizes[0], sizes[1], 2) + 1]}:** the mean "
        f"set size goes from {sizes[0]:.2f} to {sizes[1]:.2f}."
    )


def too_small(number: int, repair: str, alpha: float) -> str:
    """Say what becomes of the groups that are too small for a threshold of their own."""
    if not number:
        return ""
    if repair == "cluster":
        return f"The classes that are too rare for a cluster, {number:,} here, share one threshold."
    fate = "are in every set" if repair == "class" else "get every class"
    return (
        f"Those with fewer than {fewest_calibration_nodes(alpha):,} calibration nodes {fate}: "
        f"{count(number, repair)} here."
    )


def beyond_repair(obstacle: str) -> str:
    """Say why this grouping cannot have a threshold for each group."""
    return (
        f"**This grouping cannot be repaired.** {obstacle} Try **Agreement**, the share of "
        "neighbours with the same *predicted* class: it is known before any label or set."
    )


def luck(shuffles: chance.Shuffles, alpha: float, available: int) -> tuple[str, str]:
    """Say how far coverage varies. `available` is how many calibration nodes other pages use."""
    nodes = count(shuffles.calibration_size, "calibration node")
    low, high = np.quantile(shuffles.coverages, BAND)
    seen = f"nine of these re-splits in ten have a coverage of {low:.1%} to {high:.1%}"
    if not shuffles.calibrated:
        return (
            f"Uncalibrated, {seen}",
            f"{NO_CALIBRATION}, so only the choice of test nodes moves their coverage, and no law "
            f"draws it to {percent(1 - alpha)}.",
        )
    if too_few := shortage(shuffles.calibration_size, alpha):
        return f"With {nodes}, the coverage is always 100%", too_few
    if not shuffles.follows_law:
        return (
            f"With {nodes}, {seen}",
            f"On average {shuffles.tied_share:.1%} of the test nodes tie with the threshold, and "
            "all of those are covered. The guarantee holds, but the theory's curve needs scores "
            "without ties.",
        )
    low, high = shuffles.law_quantiles()
    return (
        f"With {nodes}, nine re-splits in ten have a coverage of {low:.1%} to {high:.1%}",
        "Coverage depends on which nodes happen to be the calibration nodes, and more of them make "
        f"it steadier. With **{calibration_nodes_needed(alpha, MARGIN):,}** or more, "
        f"{CONFIDENCE:.0%} of the choices give a true coverage within one percentage point of "
        f"{percent(1 - alpha)}, whatever the model. The other pages calibrate on {available:,}.",
    )


def most_confused(shares: pd.DataFrame) -> str:
    """Name the wrong class that is most often in one class's sets."""
    wrong = shares.fillna(0).to_numpy() * (1 - np.eye(len(shares)))
    if not wrong.any():
        return "No set holds a wrong class"
    own, other = (literal(shares.index[at]) for at in divmod(wrong.argmax(), len(wrong)))
    return f"The commonest confusion: {wrong.max():.1%} of {own} nodes have {other} in their set"


def bias(outcome: chance.BiasOutcome, rule: Rule, alpha: float) -> tuple[str, str]:
    """Say what a biased calibration set did to coverage, and whether the guarantee survives."""
    fair, skewed = outcome.fair.mean(), outcome.skewed.mean()
    got = f"Asked for {percent(1 - alpha)} coverage and got {skewed:.1%}"
    if not rule.calibrated:
        return f"{got}, whoever calibrates", f"{NO_CALIBRATION}, so there is no guarantee to break."
    if len(outcome.fair) == 1:
        return _bias_on_own_split(outcome, got)
    if outcome.allowed == outcome.pool:
        return (
            f"{got}: nothing is biased",
            f"All {outcome.pool:,} held-out nodes may calibrate, so the guarantee is untouched. "
            "A smaller share, or another choice of nodes, can break it.",
        )
    effect = ("lowers", "does not move", "raises")[direction(fair, skewed, 3) + 1]
    who = (
        f"The calibration nodes come only from {chance.BIASES[outcome.bias].chosen} "
        f"({outcome.allowed:,} of the {outcome.pool:,} nodes that no model trained on), while the "
        f"test nodes come from all. Here that {effect} coverage."
    )
    if chance.BIASES[outcome.bias].whole_classes:
        who += " Classes go in whole, so they can make up more than the share that you chose."
    if outcome.breaks_guarantee:
        opening = "**This breaks the promise on purpose, because the choice is not random.**"
    elif outcome.all_full:
        opening = "**Too few nodes are left to set a threshold, so every set holds every class.**"
    else:
        opening = (
            "**The guarantee survives:** each class has its own threshold, and a class that may "
            "not calibrate is in every set."
        )
    return f"{got}, where a random choice gets {fair:.1%}", f"{opening} {who}"


def _bias_on_own_split(outcome: chance.BiasOutcome, got: str) -> tuple[str, str]:
    """The user's own split has no guarantee that could break, or survive."""
    if outcome.allowed == outcome.pool:
        return f"{got} on your split", "All of its calibration nodes count, so no bias is added."
    words = (
        f"Your split's calibration nodes count only among {chance.BIASES[outcome.bias].chosen}, "
        "while all of its test nodes are tested."
    )
    if outcome.all_full:
        words += " Too few are left to set a threshold, so every set holds every class."
    return f"{got}; all calibration nodes give {outcome.fair.mean():.1%}", words
