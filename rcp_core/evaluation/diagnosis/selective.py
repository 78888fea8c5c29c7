"""Decisions on one result, beside the error that they really make on its test nodes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import wilson
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.split import Part
from rcp_core.data.splitter import SPLIT_BY_TIME
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.predict.adjustments import adjusted, shortlisted
from rcp_core.predict.caveats import caveat
from rcp_core.predict.policy import PLAIN, Policy
from rcp_core.predict.prediction import Prediction, of_classes, spelled_sets
from rcp_core.predict.report import PredictionReport
from rcp_core.predict.shift import Shift, shift_of
from rcp_core.predict.shift.fresh_labels import check_labels

MAX_ERRORS = (0.005, *(step / 100 for step in (*range(1, 11), 12, 14, 16, 18, 20, 25, 30)))


@dataclass(frozen=True)
class DecisionCounts:
    """How many nodes one maximum error decides. The last three fields count test nodes."""

    targets: int
    decided: int
    tested: int
    tested_decided: int
    wrong: int

    @property
    def share(self) -> float:
        """The share of the nodes to decide that are decided. NaN if there are none."""
        return self.decided / self.targets if self.targets else np.nan

    @property
    def error(self) -> tuple[float, float, float]:
        """The decided test nodes' error rate and its 95% interval. NaN if there are none."""
        if not self.tested_decided:
            return np.nan, np.nan, np.nan
        low, high = wilson(seen := self.wrong / self.tested_decided, self.tested_decided)
        return seen, float(low), float(high)


@dataclass(frozen=True, eq=False)
class SelectiveEvaluation:
    """The decisions that one result allows, checked on its test nodes.

    The unlabelled nodes are the ones to decide. Where there are none, the test nodes are.
    """

    evaluation: Evaluation
    policy: Policy  # its confidence, its groups, and whether to decide despite a shift

    @property
    def nbytes(self) -> int:
        """An estimate of the memory that it holds, for caches."""
        return 4 * self.evaluation.first_split.scores.nbytes + 100 * self.evaluation.graph.num_nodes

    @cached_property
    def checked(self) -> PredictionReport:
        """The report on the first re-split, whose test nodes can check the decisions."""
        return self._report(self.evaluation.first_split)

    @cached_property
    def used(self) -> PredictionReport:
        """The report that is written to files, which may have more calibration nodes."""
        exported = self.evaluation.exported
        has_more = len(exported.calibration_nodes) > len(self.checked.plain.calibration_nodes)
        return (
            self._report(of_classes(exported))
            if has_more and len(exported.to_predict)
            else self.checked
        )

    def _report(self, plain: Prediction) -> PredictionReport:
        return PredictionReport(replace(plain, safe=True), ALPHA.default, self.policy)

    @cached_property
    def shift(self) -> Shift | None:
        """The test for shift. It includes test nodes only if the user chose them.

        Random test nodes cannot have shifted.
        """
        evaluation, plain = self.evaluation, self.checked.plain
        if not evaluation.split_caveat:
            return evaluation.shift
        checks = check_labels(plain, plain.graph.labels, ALPHA.default)
        return shift_of(plain, evaluation.first_run.settings.seed, evaluation.encoder, checks)

    @property
    def is_shifted(self) -> bool:
        """Whether the alarm sounds, or the nodes to decide are later than the calibration nodes."""
        is_later = self.evaluation.split_caveat == SPLIT_BY_TIME
        return is_later or bool(self.shift and self.shift.is_alarming)

    @property
    def is_promised(self) -> bool:
        """Whether neither a shift nor the user's own split speaks against the guarantee."""
        return not (self.is_shifted or self.evaluation.split_caveat)

    @property
    def is_withheld(self) -> bool:
        """Whether a shift keeps decisions out of the files.

        `DecisionCounts` then says what would have been decided.
        """
        return self.is_shifted and not self.policy.despite_shift

    def decided(self, of: PredictionReport, max_error: float) -> np.ndarray:
        """Return a (nodes,) mask of the decided nodes. `of` is `checked` or `used`."""
        return of.decider.decided(max_error) & (not self.is_withheld)

    @cached_property
    def has_unlabelled(self) -> bool:
        """Whether there are unlabelled nodes to decide."""
        return Part.UNLABELLED in self.used.plain.parts

    @cached_property
    def is_target(self) -> np.ndarray:
        """A (nodes,) mask of the nodes to decide."""
        wanted = Part.UNLABELLED if self.has_unlabelled else Part.TEST
        return np.asarray(self.used.plain.parts == wanted)

    @cached_property
    def is_wrong(self) -> np.ndarray:
        """A (nodes,) mask of the test nodes whose likeliest class is not their own."""
        plain = of_classes(self.checked.plain)
        return np.asarray(plain.is_test & (plain.top != plain.graph.labels))

    def outcome(self, max_error: float) -> DecisionCounts:
        """Count the decisions and their errors under this maximum error."""
        return DecisionCounts(*(int(mask.sum()) for mask in self._masks(max_error)))

    def by_group(self, max_error: float) -> dict[int, DecisionCounts]:
        """Return `outcome` by group code, for groups with nodes to decide, the largest first."""
        if not (groups := self.used.decider.groups):
            return {}
        codes, names = groups
        masks = self._masks(max_error)
        counts = np.array([np.bincount(codes[mask], minlength=len(names)) for mask in masks])
        order = np.argsort(-counts[0], kind="stable")[: np.count_nonzero(counts[0])]
        return {code: DecisionCounts(*counts[:, code].tolist()) for code in order.tolist()}

    def _masks(self, max_error: float) -> tuple[np.ndarray, ...]:
        decided = self.used.decider.decided(max_error) & self.is_target
        is_test = self.checked.plain.is_test
        tested = self.checked.decider.decided(max_error) & is_test
        return self.is_target, decided, is_test, tested, tested & self.is_wrong

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A row for each of `MAX_ERRORS`, with the share decided and the error on test nodes."""
        rows = [(one.share, *one.error) for one in map(self.outcome, MAX_ERRORS)]
        return pd.DataFrame(rows, MAX_ERRORS, ["share", "error", "low", "high"])

    def sets(self, of: PredictionReport, alpha: float, pac: bool) -> tuple[Prediction, list[str]]:
        """The sets of `checked` or of `used`, and their warnings."""
        return adjusted(of_classes(of.plain), self._policy_of_sets(pac), alpha, of.groups)

    def shortlists(
        self, of: PredictionReport, max_error: float, alpha: float, pac: bool
    ) -> tuple[Prediction, list[str]]:
        """Do as `sets` does, but give each node for review its shortlist in place of its set."""
        sets, said = self.sets(of, alpha, pac)
        for_review, policy = ~self.decided(of, max_error), self._policy_of_sets(pac)
        lists, on_lists = shortlisted(sets, for_review, policy, alpha, of.groups)
        return lists, [*filter(None, [caveat(sets, alpha)]), *said, *on_lists]

    def _policy_of_sets(self, pac: bool) -> Policy:
        """Return the policy for the sets. Uncalibrated sets cannot be adjusted."""
        return replace(self.policy, pac=pac) if self.evaluation.rule.calibrated else PLAIN

    def tested_shortlists(
        self, max_error: float, alpha: float, pac: bool
    ) -> tuple[int, float, float] | None:
        """Return the number of test nodes for review, and their shortlists' coverage and size."""
        plain = self.checked.plain
        nodes = np.flatnonzero(plain.is_test & ~self.decided(self.checked, max_error))
        if not len(nodes):
            return None
        lists = self.shortlists(self.checked, max_error, alpha, pac)[0].sets(alpha)[nodes]
        held = lists[np.arange(len(nodes)), plain.graph.labels[nodes]]
        return len(nodes), float(held.mean()), float(lists.sum(axis=1).mean())

    def table(self, max_error: float, alpha: float, pac: bool) -> pd.DataFrame:
        """The nodes to decide, the least sure first. `decision` is blank for "review"."""
        used, decided = self.used, self.decided(self.used, max_error)
        rows = self.sets(used, alpha, pac)[0].table(alpha)
        lists = self.shortlists(used, max_error, alpha, pac)[0].sets(alpha)
        rows = rows.drop(columns=["part", "label"]).assign(
            top_probability=used.decider.certainty,
            decision=rows["prediction"].where(decided, ""),
            shortlist=np.where(decided, "", spelled_sets(lists, used.plain.graph.class_names)),
        )
        return rows[self.is_target].sort_values("top_probability", kind="stable")
