"""Sets under a policy: a threshold for each group, weights, or a confidence."""

from dataclasses import replace

import numpy as np

from rcp_core.columns import listing
from rcp_core.conformal import clusters, weights
from rcp_core.conformal.calibration import Calibration, local_p_values
from rcp_core.conformal.risk import nodes_needed
from rcp_core.conformal.threshold import fewest_calibration_nodes
from rcp_core.errors import RcpError
from rcp_core.graphs.matrices import with_self_loops
from rcp_core.groupings import Groups, groups_of
from rcp_core.policy import Policy
from rcp_core.prediction import Prediction
from rcp_core.randomness import draws_by_id
from rcp_core.shift import covariates

UNEVEN = 0.2  # weights are extreme if they leave this share of the calibration nodes' worth
APPROXIMATE = {
    "covariates": "The weights are estimated, so coverage is approximate, and only if degree, "
    "confidence and agreement with the neighbours explain the shift.",
    "labels": "The weights are estimated, so coverage is approximate, and only if the classes' "
    "shares are all that has shifted.",
    "neighbourhood": "Coverage is approximate, and only if a node is like the calibration nodes "
    "within two hops of it.",
}


def node_groups(prediction: Prediction, policy: Policy) -> Groups | None:
    if not policy.group_by or policy.by_classes:
        return None
    return groups_of(prediction.graph, prediction.top, policy.group_by)


def remedied(
    plain: Prediction, policy: Policy, alpha: float, groups: Groups | None = None
) -> tuple[Prediction, list[str]]:
    """The prediction under the policy, and warnings. `groups` are those of `node_groups`."""
    if not (policy.group_by or policy.pac or policy.reweight != "none"):
        return plain, []
    if not plain.rule.calibrated:
        raise RcpError("Uncalibrated sets have no threshold to repair. Choose another score.")
    if policy.by_classes:
        plain = replace(
            plain, rule=replace(plain.rule, class_conditional=policy.by_classes == "class")
        )
    remedy = _locally if policy.reweight == "neighbourhood" else _by_groups
    p_values, said = remedy(plain, policy, alpha, groups)
    return replace(plain, remedied=p_values), said


def _locally(
    plain: Prediction, policy: Policy, alpha: float, groups: Groups | None
) -> tuple[np.ndarray, list[str]]:
    if plain.rule.by_class:
        raise RcpError("Neighbourhood weights do not go with a threshold for each class.")
    step, needed = with_self_loops(plain.graph.adjacency), fewest_calibration_nodes(alpha)
    values, met = local_p_values(
        plain.scores, plain.calibration_scores, step, plain.calibration_nodes
    )
    alone = np.count_nonzero(met[plain.to_predict] < needed)
    return values, [
        f"{alone:,} of the {len(plain.to_predict):,} nodes to predict have fewer than {needed:,} "
        "calibration nodes within two hops, so their sets hold every class."
    ] * bool(alone)


def _by_groups(
    plain: Prediction, policy: Policy, alpha: float, groups: Groups | None
) -> tuple[np.ndarray, list[str]]:
    graph, nodes = plain.graph, plain.calibration_nodes
    labels, said = graph.labels[nodes], list[str]()
    of_class = np.arange(graph.num_classes) * plain.rule.by_class
    calibrates = np.ones(len(nodes), bool)
    if policy.by_classes == "cluster":
        draws = draws_by_id(graph.node_ids[nodes], 0, "clusters")
        of_class, calibrates = clusters.cluster_classes(
            plain.calibration_scores, labels, graph.num_classes, alpha, draws
        )
        said += _on_rare_classes(plain, of_class)
    cells = of_class if groups is None else groups[0][:, None] * graph.num_classes + of_class
    weight, on_weights = _weights(plain, policy, alpha)
    own_cells, own_weights = (
        np.broadcast_to(one, plain.scores.shape)[nodes, labels][calibrates]
        for one in (cells, weight)
    )
    confidence = policy.confidence if policy.pac else None
    calibration = Calibration(
        plain.calibration_scores[calibrates], own_cells, own_weights, confidence
    )
    values = calibration.p_values(plain.scores, cells, weight)
    if (rare := of_class == clusters.RARE).any():
        common = replace(calibration, groups=None).p_values(plain.scores, 0, weight)
        values[:, rare] = common[:, rare]
    needed = fewest_calibration_nodes(alpha)
    if policy.pac:
        needed = max(nodes_needed(0, alpha, 1 - policy.confidence), needed)
        if len(nodes) < needed:
            said.append(
                f"Sets that are {policy.confidence:.0%} sure need {needed:,} calibration nodes, "
                f"which is {needed - len(nodes):,} more, so every set holds every class."
            )
    return values, said + on_weights + (_on_small_groups(groups, nodes, needed) if groups else [])


def _weights(plain: Prediction, policy: Policy, alpha: float) -> tuple[np.ndarray, list[str]]:
    """They broadcast to (nodes, classes)."""
    nodes, targets, graph = plain.calibration_nodes, plain.to_predict, plain.graph
    if policy.reweight == "none":
        return np.ones(1), []
    if not len(targets):
        return np.ones(1), ["There is no node to predict, so nothing is reweighted."]
    labels, said = graph.labels[nodes], []
    if policy.reweight == "covariates":
        weight = weights.covariate_weights(covariates(plain).to_numpy(), nodes, targets)[:, None]
    else:
        weight = weights.label_weights(
            labels, plain.top[nodes], plain.top[targets], graph.num_classes
        )
        if absent := [name for at, name in enumerate(graph.class_names) if at not in labels]:
            said.append(f"No weight can be estimated for {listing(absent, 5)}: no node calibrates.")
    worth = weights.effective_count(np.broadcast_to(weight, plain.scores.shape)[nodes, labels])
    if worth < max(UNEVEN * len(nodes), fewest_calibration_nodes(alpha)):
        said.append(
            f"The weights are extreme: the {len(nodes):,} calibration nodes are worth "
            f"{worth:,.0f}. Nodes unlike them all get large sets. New labels would serve better."
        )
    return weight, said


def _on_small_groups(groups: Groups, calibrating: np.ndarray, needed: int) -> list[str]:
    codes, names = groups
    sizes, counts = (np.bincount(one, minlength=len(names)) for one in (codes, codes[calibrating]))
    small = np.flatnonzero((sizes > 0) & (counts < needed))
    return [
        f"Groups with fewer than {needed:,} calibration nodes get every class, which touches "
        f"{sizes[small].sum():,} nodes: {listing((names[at] for at in small.tolist()), 5)}."
    ] * bool(len(small))


def _on_rare_classes(plain: Prediction, of_class: np.ndarray) -> list[str]:
    rare = [plain.graph.class_names[at] for at in np.flatnonzero(of_class == clusters.RARE)]
    return [
        f"Classes with too few calibration nodes to be clustered take the common threshold, and "
        f"have no guarantee of their own: {listing(rare, 5)}."
    ] * bool(rare)


def promise_of(policy: Policy) -> str:
    """What the policy changes in the guarantee."""
    scope = {"": "each group", "class": "each class", "cluster": "each cluster of classes"}
    said = [
        f"It is made for {scope[policy.by_classes]} apart." * bool(policy.group_by),
        f"It holds on this very calibration set with probability {policy.confidence:g}."
        * policy.pac,
        APPROXIMATE.get(policy.reweight, ""),
    ]
    return " ".join(filter(None, said))
