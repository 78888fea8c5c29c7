"""Decisions on one result, beside the error that they really make on its test nodes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.answers import Findings
from rcp_core.caveats import caveat
from rcp_core.conformal.intervals import wilson
from rcp_core.conformal.threshold import ALPHA
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.graphs.split import Part
from rcp_core.policy import PLAIN, Policy
from rcp_core.prediction import Prediction
from rcp_core.remedies import remedied

MAX_ERRORS = (0.005, *(step / 100 for step in (*range(1, 11), 12, 14, 16, 18, 20, 25, 30)))


@dataclass(frozen=True)
class Outcome:
    """Of one bound. The last three count test nodes."""

    targets: int
    decided: int
    tested: int
    tested_decided: int
    wrong: int

    @property
    def share(self) -> float:
        return self.decided / self.targets if self.targets else np.nan

    @property
    def error(self) -> tuple[float, float, float]:
        """And the ends of its 95% interval. NaN where no test node is decided."""
        if not self.tested_decided:
            return np.nan, np.nan, np.nan
        low, high = wilson(seen := self.wrong / self.tested_decided, self.tested_decided)
        return seen, float(low), float(high)


@dataclass(frozen=True, eq=False)
class Triage:
    """The unlabelled nodes are the ones to decide. Where there are none, the test nodes are."""

    evaluation: Evaluation
    policy: Policy  # its confidence and its groups

    @property
    def nbytes(self) -> int:
        return 2 * self.evaluation.example.scores.nbytes + 100 * self.evaluation.graph.num_nodes

    @cached_property
    def checked(self) -> Findings:
        """With test nodes."""
        return self._findings(self.evaluation.example)

    @cached_property
    def used(self) -> Findings:
        """With the calibration nodes that files get."""
        exported = self.evaluation.exported
        is_other = exported is not self.evaluation.example and len(exported.to_predict)
        return self._findings(exported) if is_other else self.checked

    def _findings(self, plain: Prediction) -> Findings:
        return Findings(plain, ALPHA.default, self.policy, self.evaluation.lead.settings.seed)

    @cached_property
    def has_unlabelled(self) -> bool:
        return Part.UNLABELLED in self.used.plain.parts

    @cached_property
    def is_target(self) -> np.ndarray:
        wanted = Part.UNLABELLED if self.has_unlabelled else Part.TEST
        return np.asarray(self.used.plain.parts == wanted)

    @cached_property
    def is_wrong(self) -> np.ndarray:
        """(nodes,) test nodes whose likeliest class is not their own."""
        plain = self.checked.plain
        return np.asarray(plain.is_test & (plain.top != plain.graph.labels))

    def outcome(self, max_error: float) -> Outcome:
        return Outcome(*(int(mask.sum()) for mask in self._masks(max_error)))

    def by_group(self, max_error: float) -> dict[int, Outcome]:
        """By the group's code, for those that have nodes to decide, the largest first."""
        if not (groups := self.used.decider.groups):
            return {}
        counts = np.array(
            [
                np.bincount(groups[0][one], minlength=len(groups[1]))
                for one in self._masks(max_error)
            ]
        )
        order = np.argsort(-counts[0], kind="stable")[: np.count_nonzero(counts[0])]
        return {code: Outcome(*counts[:, code].tolist()) for code in order.tolist()}

    def _masks(self, max_error: float) -> tuple[np.ndarray, ...]:
        decided = self.used.decider.decided(max_error) & self.is_target
        is_test = self.checked.plain.is_test
        tested = self.checked.decider.decided(max_error) & is_test
        return self.is_target, decided, is_test, tested, tested & self.is_wrong

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A row for each of MAX_ERRORS."""
        rows = [(one.share, *one.error) for one in map(self.outcome, MAX_ERRORS)]
        return pd.DataFrame(rows, MAX_ERRORS, ["share", "error", "low", "high"])

    def sets(self, of: Findings, alpha: float, pac: bool) -> tuple[Prediction, list[str]]:
        """Of `checked` or `used`, with warnings. Uncalibrated sets stay as they are."""
        policy = replace(self.policy, pac=pac) if of.plain.rule.calibrated else PLAIN
        return remedied(of.plain, policy, alpha, of.groups)

    def shortcomings(self, alpha: float, pac: bool) -> list[str]:
        """Of the sets that files get."""
        prediction, said = self.sets(self.used, alpha, pac)
        return [*filter(None, [caveat(prediction, alpha)]), *said]

    def tested_sets(self, alpha: float, pac: bool) -> tuple[float, float]:
        """Their coverage and mean size."""
        plain = self.checked.plain
        sets = self.sets(self.checked, alpha, pac)[0].sets(alpha)[plain.is_test]
        covered = sets[np.arange(len(sets)), plain.graph.labels[plain.is_test]]
        return float(covered.mean()), float(sets.sum(axis=1).mean())

    def table(self, max_error: float, alpha: float, pac: bool) -> pd.DataFrame:
        """The nodes to decide, the least sure first. `decision` is blank for "review"."""
        decider, rows = self.used.decider, self.sets(self.used, alpha, pac)[0].table(alpha)
        rows = rows.drop(columns=["part", "label"]).assign(
            top_probability=decider.certainty,
            decision=rows["prediction"].where(decider.decided(max_error), ""),
        )
        return rows[self.is_target].sort_values("top_probability", kind="stable")
