"""What training leaves behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from rcp_core.graphs.split import Split
from rcp_core.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """One seed's split, and the model that was trained on it."""

    settings: Settings  # as really used: those that the method ignores are at their defaults
    split: Split
    logits: np.ndarray  # (nodes, classes) float32
    history: pd.DataFrame  # a row for each epoch of the last stage; row 0 is before any update
    chosen_epoch: int
    device: str  # where it was trained
    evidence: np.ndarray | None = None  # internal: what a later stage reads, beside the logits
    weights: Mapping[str, np.ndarray] = field(
        default_factory=dict
    )  # internal; old results lack them
    given: np.ndarray | None = None  # internal: a user's own probabilities, to the last digit

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(nodes, classes) float64. In float32, confident nodes would tie at exactly 1."""
        if self.given is not None:
            return self.given
        return np.asarray(softmax(self.logits.astype(np.float64), axis=-1))

    def __repr__(self) -> str:
        return f"Run({self.settings.method!r}, seed {self.settings.seed})"
