"""One prediction under a policy: its sets, its decisions, and what must be said of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.randomness import draws_by_id
from rcp_core.conformal.clusters import RARE
from rcp_core.conformal.risk import errors_to_expect
from rcp_core.data.encoding import Encoder
from rcp_core.data.split import Part, is_known
from rcp_core.predict.adjustments import adjusted, apart_if_new, clustered, node_groups, shortlisted
from rcp_core.predict.caveats import warnings_of
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.decisions import Decider
from rcp_core.predict.finding import Finder
from rcp_core.predict.groupings import Groups
from rcp_core.predict.policy import PLAIN, Policy
from rcp_core.predict.prediction import Prediction, of_classes, spelled_sets
from rcp_core.predict.shift import Shift, shift_of
from rcp_core.predict.shift.fresh_labels import check_labels

P = TypeVar("P", bound=Conformalized)

SAMPLE = 200  # labels that put coverage within about 0.04 of 0.9, 19 times in 20
RECALIBRATE = (
    "To calibrate again, label a random sample of the nodes to predict (--to-label writes one), "
    "and predict with --calibrate-on new."
)
NOT_A_SAMPLE = (
    "The new labels seem to be no random sample of the nodes to predict; --to-label writes one."
)


def on_new_labels(plain: P, labels: np.ndarray) -> P:
    """Calibrate again, on only those nodes to predict that have one of these labels.

    Where both new nodes and nodes of the fit have some, each kind is calibrated on its own.
    """
    fresh = plain.to_predict[is_known(labels[plain.to_predict])]
    if not len(fresh):
        raise RcpError(
            "No node has a label that the fit never saw. Label a random sample of the nodes to "
            "predict, and give the graph again."
        )
    parts = np.where(plain.parts == Part.CALIBRATION, Part.UNUSED, plain.parts).astype(np.uint8)
    known, is_new = plain.graph.targets.copy(), plain.parts == Part.NEW
    parts[fresh], known[fresh] = Part.CALIBRATION, labels[fresh]
    return replace(
        plain,
        graph=plain.graph.with_targets(known),
        parts=parts,
        is_new=is_new if len(np.unique(is_new[fresh])) == 2 else None,
        calibrating_share=1,
    )


def sample_to_label(plain: Conformalized, seed: int, count: int = SAMPLE) -> np.ndarray:
    """Choose random nodes among those to predict. A larger sample begins with a smaller one.

    New nodes and nodes of the fit take turns, so that few of one kind are not lost among the other.
    """
    draws = draws_by_id(plain.graph.node_ids[plain.to_predict], seed, "to label")
    nodes = plain.to_predict[np.argsort(draws)]
    is_new = plain.parts[nodes] == Part.NEW
    turns = np.where(is_new, is_new.cumsum(), (~is_new).cumsum())
    return np.asarray(nodes[np.argsort(turns, kind="stable")[:count]])


@dataclass(frozen=True, eq=False)
class PredictionReport:
    """The sets, decisions, test for shift and warnings of one prediction under a policy."""

    plain: Conformalized  # with the calibration nodes that the policy asks for
    alpha: float
    policy: Policy = PLAIN
    seed: int = 0
    encoder: Encoder | None = None  # as for `shift_of`
    current_labels: np.ndarray | None = None  # as for `check_labels`
    is_later: bool = False  # whether the calibration nodes are known to be the earlier ones

    @cached_property
    def groups(self) -> Groups | None:
        """The groups of nodes that the policy names, if it names any."""
        return node_groups(self.plain, self.policy)

    @cached_property
    def _adjusted(self) -> tuple[Conformalized, list[str]]:
        return adjusted(self.plain, self.policy, self.alpha, self.groups)

    @property
    def prediction(self) -> Conformalized:
        """The prediction with the policy's groups, weights or confidence applied."""
        return self._adjusted[0]

    @property
    def adjustment_warnings(self) -> list[str]:
        """The warnings of the groups, the weights or the confidence."""
        return self._adjusted[1]

    @cached_property
    def decider(self) -> Decider:
        """The rule that says which nodes are sure enough to decide.

        A node's true class is not known, so classes and clusters go by its predicted one.
        """
        plain, groups = of_classes(self.plain), self.groups
        if self.policy.by_classes == "class":
            groups = plain.top, plain.graph.class_names
        elif self.policy.by_classes == "cluster":
            of_class, plain = clustered(plain, self.alpha)
            names = [f"cluster {number + 1}" for number in range(of_class.max() + 1)]
            groups = of_class[plain.top] - RARE, ["the classes in no cluster", *names]
        return Decider(plain, self.policy.confidence, apart_if_new(plain, groups))

    @cached_property
    def _above_cut(self) -> np.ndarray | None:
        return (
            self.decider.decided(self.policy.decision_error) if self.policy.decision_error else None
        )

    @cached_property
    def shift(self) -> Shift | None:
        """The test for shift, or None without calibration nodes or nodes to predict."""
        plain, labels, checks = self.plain, self.current_labels, []
        if labels is not None:
            checks = check_labels(
                plain, labels, self.alpha, self._above_cut, self.policy.decision_error
            )
        return shift_of(plain, self.seed, self.encoder, checks)

    @property
    def is_alarming(self) -> bool:
        """Whether the test for shift raised its alarm."""
        return bool(self.shift and self.shift.is_alarming)

    @property
    def is_promised(self) -> bool:
        """Whether nothing known speaks against the guarantee."""
        return not (self.is_alarming or self.is_later)

    @property
    def is_withheld(self) -> bool:
        """Whether decisions or a list were asked for, and none is given for want of a guarantee."""
        is_asked = bool(self.policy.max_error or self.policy.find)
        return is_asked and not (self.is_promised or self.policy.despite_shift)

    @cached_property
    def decided(self) -> np.ndarray | None:
        """A (nodes,) mask of the nodes that are decided, or None with no maximum error."""
        if self._above_cut is None:
            return None
        return self._above_cut & (not self.is_withheld)

    @cached_property
    def finder(self) -> Finder | None:
        """What lists the class to find among the unlabelled nodes, if one is asked for."""
        if not self.policy.find:
            return None
        return Finder(of_classes(self.plain), self.policy, self.is_unlabelled)

    @cached_property
    def found(self) -> np.ndarray | None:
        """A (nodes,) mask of the nodes that are listed, or None with no class to find."""
        return self.finder.found & (not self.is_withheld) if self.finder else None

    @cached_property
    def is_unlabelled(self) -> np.ndarray:
        """A (nodes,) mask of the nodes with no known label, from the fit or since."""
        labels = self.plain.graph.targets
        now = labels if self.current_labels is None else self.current_labels
        return ~(is_known(labels) | is_known(now))

    @cached_property
    def _shortlisted(self) -> tuple[Prediction, list[str]]:
        assert self.decided is not None
        sets = of_classes(self.prediction)
        return shortlisted(sets, ~self.decided, self.policy, self.alpha, self.groups)

    @cached_property
    def warnings(self) -> list[str]:
        """All the warnings about the sets, the decisions and a shift."""
        said = [*warnings_of(self.prediction, self.alpha), *self.adjustment_warnings]
        if self.policy.decision_error and not self.is_withheld:
            said += self.decider.warnings(self.policy.decision_error) + self._shortlisted[1]
        if self.shift and self.is_alarming:
            advice = NOT_A_SAMPLE if self.policy.calibrate_on == "new" else RECALIBRATE
            said.append(f"{self.shift.finding()} No guarantee applies. {advice}")
        if self.is_withheld:
            done, verb = ("listed", "list") if self.finder else ("decided", "decide")
            said.append(
                f"No node is {done}, because nothing would limit the errors. To {verb} anyway, "
                "give --despite-shift." + ("" if self.is_alarming else f" {RECALIBRATE}")
            )
        return said

    def table(self, known: np.ndarray) -> pd.DataFrame:
        """A row for each node. `known` holds each one's label as text, or its value."""
        prediction, names = self.prediction, self.plain.graph.class_names
        table = pd.concat([prediction.table(self.alpha, known), *prediction.details()], axis=1)
        if self.decided is not None:
            table["decision"] = table["prediction"].where(self.decided & self.is_unlabelled, known)
        if self.groups:
            table["group"] = np.array(self.groups[1], dtype=object)[self.groups[0]]
        if self.decided is not None:
            shortlists = spelled_sets(self._shortlisted[0].sets(self.alpha), names)
            table["shortlist"] = np.where(self.is_unlabelled & ~self.decided, shortlists, "")
        if self.found is not None:
            table["found"] = self.found
        return table

    def to_label(self) -> pd.DataFrame:
        """Return random nodes to label, without the predictions that would sway the labeller."""
        nodes = sample_to_label(self.plain, self.seed)
        truth = "label" if self.plain.graph.class_names else "value"
        return pd.DataFrame({"node": self.plain.graph.node_ids[nodes], truth: ""})

    def facts(self) -> dict[str, Any]:
        """Return plain values for JSON. Those on decisions are None if none was asked for."""
        facts = {
            **vars(self.prediction.rule),
            "never_empty": self.prediction.safe or self.prediction.rule.never_empty,
            **vars(self.policy),
            "alpha": self.alpha,
            "calibration_nodes": len(self.plain.calibration_nodes),
            "shift_p_value": self.shift and self.shift.p_value,
            "shift_alarm": self.is_alarming,
            "found": None if self.found is None else int(self.found.sum()),
            **dict.fromkeys(("decided_share", "class_loss", "errors_to_expect")),
        }
        if self.decided is None or not (max_error := self.policy.decision_error):
            return self.plain.task.public(facts)
        if len(decided := self.decided[self.is_unlabelled]):
            facts["decided_share"] = float(decided.mean())
        if self.decided.any():
            losses = self.decider.class_losses(max_error).items()
            facts["class_loss"] = {name: lost / nodes for name, (lost, nodes) in losses}
        if decided.any() and self.is_promised:
            facts["errors_to_expect"] = list(errors_to_expect(int(decided.sum()), max_error))
        return facts
