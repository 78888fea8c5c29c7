"""Sets under a policy: a threshold for each group, weights, or a confidence."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.base.randomness import draws_by_id
from rcp_core.conformal import clusters, weights
from rcp_core.conformal.calibration import Calibration
from rcp_core.conformal.neighbourhood import local_p_values
from rcp_core.conformal.risk import nodes_needed
from rcp_core.conformal.threshold import fewest_calibration_nodes, shortage, spelled
from rcp_core.data.columns import listing
from rcp_core.data.matrices import with_self_loops
from rcp_core.data.split import Part
from rcp_core.predict.caveats import shortage_advice
from rcp_core.predict.conformalized import Conformalized, PValues
from rcp_core.predict.groupings import Groups, groups_of
from rcp_core.predict.policy import Adjustments
from rcp_core.predict.prediction import Prediction, of_classes
from rcp_core.predict.shift.traits import covariates

P = TypeVar("P", bound=Conformalized)

UNEVEN = 0.2  # weights are extreme if the effective sample size falls below this share
APPROXIMATE = {
    "covariates": "The weights are estimated, so coverage is approximate, and only if a node's "
    "degree and what the model says of it explain the shift.",
    "labels": "The weights are estimated, so coverage is approximate, and only if the classes' "
    "shares are all that has shifted.",
    "neighbourhood": "Coverage is approximate, and only if a node is like the calibration nodes "
    "within two hops of it.",
}


def node_groups(prediction: Conformalized, policy: Adjustments) -> Groups | None:
    """The groups of nodes that the policy names, if it does not group the classes."""
    if not policy.group_by or policy.by_classes:
        return None
    return groups_of(prediction.graph, prediction.groupings, policy.group_by)


def apart_if_new(prediction: Conformalized, groups: Groups | None) -> Groups | None:
    """Cut each group into old and new nodes, if the new ones have their own calibration nodes."""
    if prediction.is_new is None:
        return groups
    kinds = ("the nodes of the fit", "the new nodes")
    if groups is None:
        return prediction.is_new.astype(int), kinds
    names = [f"{name} among {kind}" for name in groups[1] for kind in kinds]
    return 2 * groups[0] + prediction.is_new, names


def clustered(plain: P, alpha: float) -> tuple[np.ndarray, P]:
    """Return each class's cluster, and the prediction without the nodes that chose the clusters."""
    graph, nodes, parts = plain.graph, plain.calibration_nodes, plain.parts.copy()
    draws = draws_by_id(graph.node_ids[nodes], 0, "clusters")
    of_class, calibrates = clusters.cluster_classes(
        plain.calibration_scores, graph.labels[nodes], graph.num_classes, alpha, draws
    )
    parts[nodes[~calibrates]] = Part.UNUSED
    return of_class, replace(plain, parts=parts)


def adjusted(
    plain: P, policy: Adjustments, alpha: float, groups: Groups | None = None
) -> tuple[P, list[str]]:
    """Return the prediction under the policy, and warnings. `groups` come from `node_groups`."""
    if policy.is_adjusted and not plain.rule.calibrated:
        raise RcpError("Uncalibrated sets have no threshold to repair. Choose another score.")
    groups = apart_if_new(plain, groups)
    if not ((policy.is_adjusted or groups) and plain.rule.calibrated):
        return plain, []
    if policy.by_classes:
        rule = replace(plain.rule, class_conditional=policy.by_classes == "class")
        plain = replace(plain, rule=rule)
    if policy.reweight == "neighbourhood":
        p_values, said = _by_neighbourhood(plain, alpha)
    else:
        p_values, said = _by_groups(plain, policy, alpha, groups)
    return plain.with_p_values(p_values), said


def shortlisted(
    sets: Prediction,
    for_review: np.ndarray,
    policy: Adjustments,
    alpha: float,
    groups: Groups | None,
) -> tuple[Prediction, list[str]]:
    """Grow the sets until they cover 1 − α of the nodes for review. Return warnings too.

    Those are the hard nodes, which ordinary sets miss. So only the calibration nodes that would go
    to review too calibrate them. `for_review` is (nodes,) bool, and `sets` is from `adjusted`.
    """
    if not sets.rule.calibrated or for_review.all():
        return sets, []
    hard = replace(
        sets,
        parts=np.where(for_review, sets.parts, Part.UNUSED),
        rule=replace(sets.rule, class_conditional=False),
        adjusted_p_values=None,
        safe=False,
    )
    if len(hard.calibration_nodes):
        within = replace(policy, group_by="") if policy.by_classes else policy
        values = adjusted(hard, within, alpha, groups)[0].p_values
    else:
        values = np.ones(sets.scores.shape)
    said = []
    if len(hard.to_predict) and shortage(few := len(hard.calibration_nodes), alpha):
        said.append(
            f"The shortlists hold every class. Only {few:,} of the calibration nodes would go to "
            f"review, and α = {alpha:g} needs {spelled(fewest_calibration_nodes(alpha))}."
        )
    values = np.where(for_review[:, None], np.maximum(values, sets.p_values), sets.p_values)
    return replace(sets, adjusted_p_values=values, safe=False), said


def _by_neighbourhood(plain: Conformalized, alpha: float) -> tuple[PValues, list[str]]:
    if plain.rule.by_class:
        raise RcpError("Neighbourhood weights do not go with a threshold for each class.")
    step, needed = with_self_loops(plain.graph.adjacency), fewest_calibration_nodes(alpha)

    def local(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return local_p_values(scores, plain.calibration_scores, step, plain.calibration_nodes)

    def values(scores: np.ndarray) -> np.ndarray:
        return local(scores)[0]

    _, nearby = local(np.empty((plain.graph.num_nodes, 0)))
    alone = np.count_nonzero(nearby[plain.to_predict] < needed)
    if not alone:
        return values, []
    return values, [
        f"{alone:,} of the {len(plain.to_predict):,} nodes to predict have fewer than {needed:,} "
        f"calibration nodes within two hops, so {_unbounded(plain, 'of theirs')}."
    ]


def _by_groups(
    plain: Conformalized, policy: Adjustments, alpha: float, groups: Groups | None
) -> tuple[PValues, list[str]]:
    of_class, classes, said = plain.class_groups, len(plain.class_groups), list[str]()
    weight, on_weights = _weights(plain, policy, alpha)
    if policy.by_classes == "cluster":
        of_class, plain = clustered(plain, alpha)
        said += _on_rare_classes(plain, of_class)
    cells = of_class if groups is None else groups[0][:, None] * (classes + 1) + of_class
    nodes = plain.calibration_nodes
    own_cells, own_weights = _of_calibration(plain, cells), _of_calibration(plain, weight)
    confidence, needed = None, fewest_calibration_nodes(alpha)
    if policy.pac:
        # The thresholds share the chance of failing, so that they all hold at once.
        level = (1 - policy.confidence) / len(np.unique(own_cells))
        confidence, needed = 1 - level, max(nodes_needed(0, alpha, level), needed)
        if len(nodes) < needed:
            said.append(
                f"{plain.task.words.region.capitalize()}s that are {policy.confidence:.0%} sure "
                f"need at least {spelled(needed)} calibration nodes and there are {len(nodes):,}, "
                f"so {_unbounded(plain)}. " + shortage_advice("Raise α", plain, needed - len(nodes))
            )
    calibration = Calibration(
        plain.calibration_scores, own_cells, own_weights, confidence=confidence
    )
    if groups:
        said += _on_small_groups(plain, groups, needed)
    return lambda scores: calibration.coded_p_values(scores, cells, weight), said + on_weights


def _of_calibration(plain: Conformalized, table: np.ndarray) -> np.ndarray:
    """Pick each calibration node's entry for its own class, from what broadcasts to all."""
    nodes, shape = plain.calibration_nodes, (plain.graph.num_nodes, len(plain.class_groups))
    return np.broadcast_to(table, shape)[nodes, plain.graph.labels[nodes]]


def _unbounded(plain: Conformalized, which: str = "") -> str:
    words = plain.task.words
    return " ".join(filter(None, ["every", words.region, which, words.unbounded]))


def _weights(
    plain: Conformalized, policy: Adjustments, alpha: float
) -> tuple[np.ndarray, list[str]]:
    """Return weights that broadcast to (nodes, classes), and warnings about them."""
    nodes, targets, graph = plain.calibration_nodes, plain.to_predict, plain.graph
    if policy.reweight == "none":
        return np.ones(1), []
    if not len(targets):
        return np.ones(1), ["There is no node to predict, so nothing is reweighted."]
    labels, said = graph.labels[nodes], []
    if policy.reweight == "covariates":
        weight = weights.covariate_weights(covariates(plain).to_numpy(), nodes, targets)[:, None]
    else:
        top = of_classes(plain).top
        weight = weights.label_weights(labels, top[nodes], top[targets], graph.num_classes)
        if absent := [name for at, name in enumerate(graph.class_names) if at not in labels]:
            said.append(f"No weight can be estimated for {listing(absent, 5)}: no node calibrates.")
    worth = weights.effective_count(_of_calibration(plain, weight))
    if worth < max(UNEVEN * len(nodes), fewest_calibration_nodes(alpha)):
        said.append(
            f"The weights are extreme: the {len(nodes):,} calibration nodes are worth "
            f"{worth:,.0f}. Nodes unlike them all get large {plain.task.words.region}s. New labels "
            "would serve better."
        )
    return weight, said


def _on_small_groups(plain: Conformalized, groups: Groups, needed: int) -> list[str]:
    (codes, names), calibrating = groups, plain.calibration_nodes
    sizes, counts = (np.bincount(one, minlength=len(names)) for one in (codes, codes[calibrating]))
    small = np.flatnonzero((sizes > 0) & (counts < needed))
    if not len(small):
        return []
    return [
        f"In groups with fewer than {needed:,} calibration nodes {_unbounded(plain)}, which "
        f"touches {sizes[small].sum():,} nodes: {listing((names[at] for at in small.tolist()), 5)}."
    ]


def _on_rare_classes(plain: Conformalized, of_class: np.ndarray) -> list[str]:
    rare = [plain.graph.class_names[at] for at in np.flatnonzero(of_class == clusters.RARE)]
    if len(rare) == len(of_class):
        return ["The calibration nodes are too few for two clusters, so all classes share one."]
    if rare:
        return [
            "Classes with too few calibration nodes to be placed in a cluster share a threshold "
            f"of their own: {listing(rare, 5)}."
        ]
    return []
