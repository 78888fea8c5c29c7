"""From parsed files and a plan to a graph, with a note for every clean-up."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from rcp_core.columns import Column, listing
from rcp_core.errors import RcpError
from rcp_core.graphs.catalogue import DATASETS
from rcp_core.graphs.encoding import Encoder
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.measures import degrees
from rcp_core.graphs.split import Part
from rcp_core.own_model import with_output
from rcp_core.reading import probabilities
from rcp_core.reading.arrays import read_arrays
from rcp_core.reading.classes import label_notes, later_labels, read_labels
from rcp_core.reading.features import COPIES, feature_matrix
from rcp_core.reading.linking import edge_positions, node_ids
from rcp_core.reading.plan import Columns, Plan
from rcp_core.reading.sources import Source, row_numbers
from rcp_core.reading.splits import read_parts, read_times
from rcp_core.reading.tables import Table


def assemble(source: Source, plan: Plan, *, as_base: bool = False) -> Graph:
    """`as_base` lets a user's model stand in for the base model."""
    for name, question in plan.questions.items():
        raise RcpError(f"{question} Name it with --{name.replace('_', '-')}.")
    chosen, nodes, known = plan.chosen, source.nodes, plan.like.class_names if plan.like else ()
    if nodes is None:
        return read_arrays(source.file, chosen.label_column, known)
    has_ids = chosen.id_column in nodes.columns
    ids = node_ids(nodes, str(chosen.id_column)) if has_ids else row_numbers(nodes)
    output, features, encoder, notes = None, None, None, list[str]()
    if source.is_model:
        labels, names, output, notes = _model(source, nodes, plan, as_base)
        features = output["probabilities"]
    elif known:
        labels, names = later_labels(_labels(nodes, chosen), known)
    else:
        labels, names = read_labels(nodes, str(chosen.label_column), source.file.limits)
        features, encoder, notes = _features(nodes, plan)
    links, edge_notes = np.empty(0) if source.links is None else source.links, list[str]()
    if source.edges:
        ends = str(chosen.source_column), str(chosen.target_column)
        links, edge_notes = edge_positions(ids, source.edges, ends)
    name = source.file.name + " (file)" * (source.file.name in DATASETS)
    graph = Graph.from_edges(
        links, labels, features, class_names=names, node_ids=ids.texts(), name=name
    )
    read = f"Ids from {chosen.id_column!r}"
    read += f", and classes from {chosen.label_column!r}" * bool(chosen.label_column)
    notes = [read, *source.notes, *notes, *label_notes(labels, names) * (not known), *edge_notes]
    if graph.num_edges and len(alone := graph.node_ids[degrees(graph) == 0]):  # a row of totals?
        notes.append(f"Nodes without an edge: {len(alone):,} ({listing(alone[-3:].tolist())})")
    graph = replace(
        graph,
        notes=(*notes, *graph.notes),
        given_parts=read_parts(nodes, chosen.split_column) if chosen.split_column else None,
        times=read_times(nodes, chosen.time_column) if chosen.time_column else None,
        encoder=encoder or graph.encoder,
        raw=nodes.columns,
        read_with={role: getattr(chosen, role) for role in ("id_column", "label_column", "logits")},
    )
    return with_output(graph, output) if output else graph


def _labels(nodes: Table, chosen: Columns) -> Column:
    return nodes.columns.get(str(chosen.label_column)) or nodes.blank()


def _features(nodes: Table, plan: Plan) -> tuple[Any, Encoder | None, list[str]]:
    used = plan.chosen.feature_columns or ()
    by_reason = defaultdict(list)
    for name, reason in plan.left_out.items():
        by_reason["kept" if name in used else reason].append(name)
    kept = by_reason.pop("kept", None)
    notes = [f"Not a feature, as {why}: {listing(names)}" for why, names in by_reason.items()]
    if kept:
        notes.append(f"Used as a feature although {COPIES}, which flatters: {listing(kept)}")
    if not used:
        return (
            None,
            None,
            ["No features: each node's row of the adjacency matrix stands in", *notes],
        )
    matrix, encoder, blanks = feature_matrix(nodes, used)
    return matrix, encoder, [f"Features: {listing(used, 6)}", *notes, *blanks]


def _model(
    source: Source, nodes: Table, plan: Plan, as_base: bool
) -> tuple[np.ndarray, list[str], dict[str, Any], list[str]]:
    chosen = plan.chosen
    columns = chosen.class_columns or ()
    if as_base and source.edges is None:
        raise RcpError("Conformal training on your model's output needs the edges too.")
    source.file.limits.check_classes(len(nodes.rows), len(columns), nodes.name)
    labels, names = probabilities.read_classes(nodes, _labels(nodes, chosen), columns)
    rows = probabilities.read_probabilities(nodes, columns, chosen.logits)
    trained = probabilities.read_trained(nodes, chosen.trained_column)
    if chosen.split_column:
        trained |= read_parts(nodes, chosen.split_column) <= Part.VALIDATION
    if (free := np.count_nonzero((labels >= 0) & ~trained)) < 2 and not plan.like:
        raise RcpError(
            f"{nodes.name} has {free or 'no'} labels in {chosen.label_column!r} on rows that did "
            "not train the model. Calibration needs such rows: 9 for α = 0.1."
        )
    notes = [f"{'Logits' if chosen.logits else 'Probabilities'} of {listing(columns, 6)}"]
    if others := nodes.columns.keys() - {
        *columns,
        chosen.label_column,
        chosen.id_column,
        chosen.trained_column,
        chosen.split_column,
        chosen.time_column,
    }:
        notes.append(f"Columns ignored: {listing(sorted(others))}")
    output = {"probabilities": rows, "trained": trained, "as_base": as_base}
    if plan.like:
        return labels, names, output, notes
    notes.append(
        f"Rows that trained the model, by {chosen.trained_column or chosen.split_column!r}, "
        f"and never calibrate: "
        f"{trained.sum():,}"
        if trained.any()
        else "No row is marked as having trained the model. If one did, there is no guarantee"
    )
    return labels, names, output, notes
