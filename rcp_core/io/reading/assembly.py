"""From parsed files and a plan to a graph, with a note for every clean-up."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, Column, listing
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.encoding import Encoder
from rcp_core.data.graph import Graph
from rcp_core.data.measures import degrees
from rcp_core.data.sealing import seal
from rcp_core.data.split import Part, is_known
from rcp_core.data.text import embedded
from rcp_core.io.reading import linking, links, splits
from rcp_core.io.reading.features import feature_matrix, text_encoder
from rcp_core.io.reading.plan import REMEMBERED, ColumnPlan, Columns
from rcp_core.io.reading.sources import ROW_NUMBERS, Source, id_column
from rcp_core.io.reading.tables import Table
from rcp_core.io.reading.targets import Targets, read_classes, read_numbers


def assemble(source: Source, plan: ColumnPlan, *, as_base: bool = False) -> Graph:
    """Build the graph that the plan describes, or raise the plan's first open question.

    `as_base` lets a user's model stand in for the base model.
    """
    for name, question in plan.questions.items():
        other = ", or a number to predict with --value-column" if name == "label_column" else ""
        raise RcpError(f"{question} Name it with --{name.replace('_', '-')}{other}.")
    for doubt in plan.doubts:
        raise doubt
    assert plan.labels is not None  # it is settled once nothing is left to ask
    chosen = plan.chosen
    # A predictor that does not remember `directed` was fitted when weights only marked the edges.
    is_weighted = bool(chosen.weight_column) and "directed" in getattr(
        plan.like, "read_with", REMEMBERED
    )
    nodes, ids, pairs, weights, edge_notes = _linked(source, chosen, is_weighted)
    read_targets = read_numbers if plan.is_number else read_classes
    targets, output, encoder = read_targets(source, nodes, plan), None, None
    if targets.output is None:
        features, encoder, on_inputs = _features(source, nodes, plan)
    else:
        output, on_inputs = _model(source, nodes, plan, targets, as_base)
        features = targets.output

    name = f"{source.file.name} (file)" if source.file.name in DATASETS else source.file.name
    graph = Graph.from_edges(pairs, features=features, node_ids=ids, name=name, **targets.keywords)
    read = f"Ids from {chosen.id_column!r}"
    if chosen.label_column:
        read += f", and {'values' if plan.is_number else 'classes'} from {chosen.label_column!r}"
    notes = [read, *source.notes, *plan.label_notes, *targets.on_output, *on_inputs]
    if chosen.split_column:
        notes.append(f"Split as {chosen.split_column!r} says, and not at random")
    notes += targets.notes + edge_notes
    if graph.num_edges and len(alone := graph.node_ids[degrees(graph) == 0]):  # a row of totals?
        notes.append(f"Nodes without an edge: {len(alone):,} ({listing(alone[-3:].tolist())})")
    times = splits.read_times(nodes, chosen.time_column) if chosen.time_column else None
    if times is not None and len(undated := graph.node_ids[np.isnan(times)]):
        first = listing(undated[:3].tolist())
        notes.append(f"Nodes without a time, whose labels are not used: {len(undated):,} ({first})")
    read_with = {role: getattr(chosen, role) for role in REMEMBERED}
    if not chosen.class_names:  # the headers tell the classes, and a later file has its own
        read_with["class_columns"] = None
    if chosen.directed or weights is not None:
        graph = replace(graph, links=links.link_matrix(pairs, weights, len(ids), chosen.directed))
    graph = replace(
        graph,
        notes=(*notes, *graph.notes),
        given_parts=splits.read_parts(nodes, chosen.split_column) if chosen.split_column else None,
        times=times,
        is_dated=times is not None and splits.holds_dates(nodes.columns[str(chosen.time_column)]),
        encoder=encoder or graph.encoder,
        raw=nodes.columns,
        read_with=read_with,
    )
    if output:
        return replace(graph, **output)
    graph = _with_text(graph, nodes, plan)
    return (
        graph
        if plan.like
        else replace(graph, suggestions=_suggestions(source, chosen, pairs, graph))
    )


def _with_text(graph: Graph, nodes: Table, plan: ColumnPlan) -> Graph:
    """Add the features of the text columns. A predictor makes those itself, from `raw`."""
    names, model = plan.chosen.text_columns, plan.chosen.text_model
    if not names or (plan.like and not model):
        return graph
    columns = [nodes.columns[nodes.find(name)] for name in names]
    columns = [embedded(one, model) for one in columns] if model else columns
    graph = replace(graph, raw=nodes.columns | {one.name: one for one in columns})
    if plan.like:
        return graph
    encoder = text_encoder(columns)
    text, how = encoder.encode(graph)[0], f"by the model {model!r}" if model else "word by word"
    notes = (*graph.notes, f"Text, which the method auto reads {how}: {listing(names)}")
    return replace(graph, text=seal(text), text_encoder=encoder, notes=notes)


def _suggestions(
    source: Source, chosen: Columns, pairs: np.ndarray, graph: Graph
) -> tuple[str, ...]:
    said = [] if chosen.directed else links.suggest_direction(pairs, graph.num_nodes)
    if source.edges and chosen.weight_column is None:
        ends = str(chosen.source_column), str(chosen.target_column)
        said += links.suggest_weights(source.edges, ends)
    return tuple(said)


def _linked(
    source: Source, chosen: Columns, is_weighted: bool
) -> tuple[Table, np.ndarray, np.ndarray, np.ndarray | None, list[str]]:
    """Return the rows that are nodes, their ids, (edges, 2) positions, any weights, and notes."""
    nodes, edges, name, notes = source.nodes, source.edges, str(chosen.id_column), list[str]()
    key = source.key or name
    for column in filter(nodes.columns.__contains__, dict.fromkeys((key, name))):
        nodes, dropped = linking.drop_missing_ids(nodes, column)
        notes += dropped
    if edges is None:
        if source.links is not None and notes:
            raise RcpError(f"Some rows of {nodes.name} have no id in {name!r}. Each needs one.")
        if name in nodes.columns:
            ids = nodes.columns[name].texts()
        else:
            ids = ROW_NUMBERS[name] + np.arange(len(nodes.rows))
        return nodes, ids, np.empty(0) if source.links is None else source.links, None, notes
    ends = str(chosen.source_column), str(chosen.target_column)
    weights = None
    if chosen.weight_column:
        if is_weighted and not source.is_model:
            weights = (every := links.read_weights(edges, chosen.weight_column))[every != 0]
        edges, dropped = linking.drop_non_edges(edges, chosen.weight_column)
        notes += dropped
    keys, shown = id_column(nodes, key), id_column(nodes, name).texts()
    if chosen.unlisted_nodes == "keep":
        new = np.array(linking.unlisted_ids(keys, [edges.columns[end] for end in ends]), object)
        source.file.check("nodes", count := len(shown) + len(new))
        source.file.check("cells", count * len(nodes.columns))
        source.file.check("numbers", count * sum(one.width for one in nodes.columns.values()))
        nodes = nodes.take(np.append(np.arange(len(shown)), np.full(len(new), BLANK)))
        keys, shown = Column.of(key, np.append(keys.texts(), new)), np.append(shown, new)
        if len(new):
            notes.append(f"Nodes that only the edges name, kept to be predicted: {len(new):,}")
    can_keep = not source.is_model
    pairs, kept, more = linking.edge_positions(keys, edges, ends, chosen.unlisted_nodes, can_keep)
    if weights is not None:
        more.append(f"Weights from {chosen.weight_column!r}, which the method auto reads")
    if others := [name for name in edges.columns if name not in (*ends, chosen.weight_column)]:
        more.append(f"Weights and other edge columns ignored: {listing(others)}")
    more.append(
        "Direction kept for the method auto"
        if chosen.directed
        else "Direction ignored: every edge joins its nodes both ways"
    )
    return nodes, shown, pairs, None if weights is None else weights[kept], notes + more


def _features(
    source: Source, nodes: Table, plan: ColumnPlan
) -> tuple[Any, Encoder | None, list[str]]:
    """Return the feature matrix and its encoder, or None for both, and notes."""
    used, chosen = plan.chosen.feature_columns or (), plan.chosen
    if plan.like and not source.stated.get("feature_columns"):
        return None, None, []
    by_reason = defaultdict(list)
    for name, reason in plan.left_out.items():
        if name not in (source.key, chosen.id_column, chosen.label_column):
            by_reason[name in used, reason].append(name)
    notes = [
        f"Used as a feature although {why}, which flatters the results: {listing(names)}"
        if is_used
        else f"Not a feature, as {why}: {listing(names)}"
        for (is_used, why), names in by_reason.items()
    ]
    if not used:
        other = " but the text" if plan.chosen.text_columns else ""
        stand_in = f"No features{other}: each node is described by which nodes it links to"
        return None, None, [stand_in, *notes]
    matrix, encoder, more = feature_matrix(nodes, used, source.file.limits)
    return matrix, encoder, [f"Features: {listing(used, 6)}", *notes, *more]


def _model(
    source: Source, nodes: Table, plan: ColumnPlan, targets: Targets, as_base: bool
) -> tuple[dict[str, Any], list[str]]:
    """Return the graph's fields for a user's model, and notes."""
    chosen, notes = plan.chosen, []
    if as_base and source.edges is None and source.links is None:
        raise RcpError("Conformal training on your model's output needs the edges too.")
    trained = splits.read_trained(nodes, chosen.trained_column)
    if chosen.split_column:
        trained |= splits.read_parts(nodes, chosen.split_column) <= Part.VALIDATION
    free = is_known(targets.codes) & ~trained
    if free.sum() < 2 and not plan.like:
        raise RcpError(
            f"{nodes.name} has {free.sum() or 'no'} labels in {chosen.label_column!r} on rows that "
            "did not train the model. Calibration needs such rows: 9 for α = 0.1."
        )
    columns = chosen.prediction_columns or chosen.class_columns or ()
    if others := nodes.columns.keys() - {*columns, *plan.taken(source)}:
        notes.append(f"Columns ignored: {listing(sorted(others))}")
    output = {"own_output": seal(targets.output), "trained": trained, "as_base": as_base}
    if plan.like:
        return output, notes
    if (targets.codes == targets.guesses)[free].all():
        notes.append(f"Warning: {chosen.label_column!r} {targets.if_guessed}")
    notes.append(
        f"Rows that trained the model, by {chosen.trained_column or chosen.split_column!r}, "
        f"and never calibrate: {trained.sum():,}"
        if trained.any()
        else "No row is marked as having trained the model. If one did, there is no guarantee"
    )
    return output, notes
