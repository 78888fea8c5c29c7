"""How a stage of training went."""

import numpy as np

from rcp_core.models.methods import METHODS
from ui.numbers import told_apart

ALIKE = 0.01  # sizes within this share of each other change with the seed


def yardstick(method: str, choose_by: str) -> str:
    """What the history's column `validation` holds."""
    measure = "set size" if choose_by == "size" else "loss"
    return f"{measure} on {METHODS[method].stopped_on} nodes"


def verdict(title: str, size: float, base_size: float, base: str) -> tuple[str, str]:
    """Return a headline that compares a run's sets with the base model's, and its figures."""
    change = size / base_size - 1 if base_size else size
    found = f"made the sets {abs(change):.0%} {'smaller' if change < 0 else 'larger'}"
    if abs(change) < ALIKE:
        found = "left the sets about as large as they were"
    return (
        f"In this run, {title} {found}",
        f"Its sets hold **{size:.3f}** classes per test node, and those of {base} hold "
        f"**{base_size:.3f}**.",
    )


def choice(validation: np.ndarray, kept: int, warm_up: int, measure: str) -> str:
    """Say which epoch is used and why, also where the warm-up barred a better one."""
    start, end = told_apart(validation[0], validation[kept])
    words = (
        f"Training ran for {len(validation) - 1} epochs, and we use the model from epoch {kept}. "
        f"There the {measure} is {end}, against {start} before training."
    )
    if not (barred := min(warm_up, len(validation) - 1)):
        return f"{words} No epoch had a lower one."
    words += (
        f" That is the lowest from epoch {barred} on. The shaded epochs before it are never used, "
        "because a model that is stopped so early is still much like the base model."
    )
    best = int(validation[:barred].argmin())
    if validation[best] < validation[kept]:
        lowest = told_apart(validation[best], validation[kept])[0]
        words += f" Otherwise epoch {best} would be chosen, with {lowest}."
    return words
