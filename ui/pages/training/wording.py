"""How a stage of training went."""

import numpy as np

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.models.methods import METHODS
from ui.numbers import direction, told_apart


def yardstick(method: str, choose_by: str) -> str:
    """What the history's column `validation` holds."""
    measure = "set size" if choose_by == "size" else "loss"
    return f"{measure} on {METHODS[method].stopped_on} nodes"


def headline(title: str, validation: np.ndarray, kept: int) -> str:
    """Say which epoch was kept."""
    worse = ", which is worse than its start" if validation[kept] > validation[0] else ""
    return f"{title} kept epoch {kept} of {len(validation) - 1}{worse}"


def choice(validation: np.ndarray, kept: int, warm_up: int, measure: str) -> str:
    """Compare the kept epoch with the start, and with those that the warm-up barred."""
    start, end = told_apart(validation[0], validation[kept])
    if validation[kept] > validation[0]:
        words = f"**Training made things worse:** the {measure} rose from {start} to {end}."
    elif validation[kept] < validation[0]:
        words = f"Training lowered the {measure} from {start} to {end}."
    else:
        words = f"The {measure} is {end}, as it was before training."
    if not (barred := min(warm_up, len(validation) - 1)):
        return words
    words += f" No epoch before {barred} may be kept: that is the shaded warm-up."
    best = int(validation[:barred].argmin())
    if validation[best] < validation[kept]:
        lowest = told_apart(validation[best], validation[kept])[0]
        words += f" Without it, epoch {best} would win, with {lowest}."
    return words


def against_the_base(size: float, base_size: float, rule: Rule, alpha: float) -> str:
    """Compare this run's mean set size with the base model's."""
    than = ("smaller than", "as large as", "larger than")[direction(base_size, size, 3) + 1]
    return (
        f"At α = {alpha:g} with {SCORES[rule.score].title}, this run's test sets hold "
        f"**{size:.3f}** classes, {than} the base model's **{base_size:.3f}**. Compare tells such "
        "a gap from noise."
    )
