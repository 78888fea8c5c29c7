"""What each column is for: as the user says, else as the values suggest, else a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Protocol

import numpy as np

from rcp_core.columns import Column, listing, plain
from rcp_core.errors import RcpError
from rcp_core.reading import features, linking, probabilities
from rcp_core.reading.classes import class_candidates
from rcp_core.reading.header import CLASS_NAMES
from rcp_core.reading.sources import ROW_NUMBER, Source, row_numbers
from rcp_core.reading.tables import Table

ENDS = ("source_column", "target_column")


@dataclass(kw_only=True)
class Columns:
    """None leaves a choice to the proposal."""

    label_column: str | None = None
    id_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    feature_columns: Sequence[str] | None = None
    class_columns: Sequence[str] | None = None
    trained_column: str | None = None  # "" says that no row trained the model
    split_column: str | None = None
    time_column: str | None = None
    logits: bool = False


@dataclass
class Plan:
    chosen: Columns
    questions: dict[str, str] = field(default_factory=dict)  # by the field that answers them
    left_out: dict[str, str] = field(default_factory=dict)  # why a column is no feature
    like: "Fitted | None" = None

    def settle(self, name: str, candidates: Sequence[str], what: str, table: Table) -> None:
        if len(candidates) == 1:
            setattr(self.chosen, name, candidates[0])
        elif candidates:
            self.questions[name] = (
                f"Which column of {table.name} holds {what}? It could be {listing(candidates)}."
            )
        else:
            self.questions[name] = (
                f"No column of {table.name} seems to hold {what}. Its columns or attributes are "
                f"{listing(table.columns, 30)}."
            )


class Fitted(Protocol):
    """What reading needs of a predictor, to read a newer graph as the first one was read."""

    @property
    def class_names(self) -> tuple[str, ...]: ...

    @property
    def read_with(self) -> Mapping[str, Any]: ...


def make_plan(source: Source, given: Columns, like: Fitted | None = None) -> Plan:
    if given.split_column and given.time_column:
        raise RcpError("Give a split column or a time column, not both.")
    if (nodes := source.nodes) is None:
        if given.split_column or given.time_column:
            raise RcpError(f"{source.file.name} has no columns to split by.")
        return Plan(given, like=like)
    chosen = _spelled(source, nodes, given)
    plan = Plan(_as_before(chosen, nodes, like) if like else chosen, like=like)
    if source.edges:
        _link(plan, nodes, source.edges, source.is_model)
    elif plan.chosen.id_column is None:
        plan.chosen.id_column = (
            _own_ids(plan, nodes) if source.is_model else next(iter(nodes.columns))
        )
    if source.is_model:
        _model_columns(plan, nodes)
        return plan
    if plan.chosen.label_column is None:
        taken = (plan.chosen.id_column, plan.chosen.split_column, plan.chosen.time_column)
        candidates = class_candidates(nodes, taken, source.file.limits)
        plan.settle("label_column", candidates, "the class", nodes)
    if not plan.questions and not like:  # a predictor picks its own features
        _feature_columns(plan, nodes)
    return plan


def _as_before(chosen: Columns, nodes: Table, like: Fitted) -> Columns:
    """The columns of the fit, where the file still has them. It need not have labels."""
    present = {plain(name): name for name in nodes.columns}
    earlier: dict[str, Any] = {
        role: present.get(plain(name)) if isinstance(name, str) else name
        for role, name in like.read_with.items()
        if not getattr(chosen, role)
    }
    chosen = replace(chosen, **earlier)
    named = (name for key, name in present.items() if key in CLASS_NAMES)
    label = chosen.label_column or ("" if "label_column" in like.read_with else next(named, ""))
    return replace(chosen, label_column=label, trained_column="")


def _spelled(source: Source, nodes: Table, given: Columns) -> Columns:
    """The user's choices in the files' own spelling."""
    values: dict[str, Any] = {}
    for name in (one.name for one in fields(Columns)):
        value, table = getattr(given, name), source.edges if name in ENDS else nodes
        if not value or value is True or (source.is_model and value == ROW_NUMBER):
            values[name] = value
        elif table is None:
            raise RcpError("Source and target columns belong to an edge table, and there is none.")
        elif name.endswith("columns"):
            names = [value] if isinstance(value, str) else value
            split = [part for n in names for part in ([n] if n in table.columns else n.split(","))]
            values[name] = list(dict.fromkeys(map(table.find, filter(None, split))))
        else:
            values[name] = table.find(value)
    return Columns(**values)


def _own_ids(plan: Plan, nodes: Table) -> str:
    """For a model's table: a column that looks like an id, else distinct text, else the row."""
    taken = (plan.chosen.label_column, plan.chosen.time_column)
    others = [one for name, one in nodes.columns.items() if name not in taken]
    alike = [one for one in others if linking.looks_like_id(one) and not one.has_fractions]
    alike.sort(key=lambda one: one.name.startswith("Unnamed: "))
    texts = [one for one in others if len(one.values) > len(nodes.rows) / 2 and not one.is_numeric]
    usable = [one for one in alike + texts if plain(one.name) not in CLASS_NAMES]
    return usable[0].name if usable else ROW_NUMBER


def _link(plan: Plan, nodes: Table, edges: Table, is_model: bool) -> None:
    chosen = plan.chosen
    given = [end for end in (chosen.source_column, chosen.target_column) if end]
    if chosen.id_column:
        candidates = [nodes.columns.get(chosen.id_column) or row_numbers(nodes)]
    else:  # ids with repeats stay in the running, so that the repeats can be named
        candidates = [
            column
            for name, column in nodes.columns.items()
            if len(column.values) >= len(nodes.rows) / 2 and name != chosen.label_column
        ]
        if is_model and _own_ids(plan, nodes) == ROW_NUMBER:
            candidates.append(row_numbers(nodes))
    matches = linking.best_matches(candidates, edges, given)
    if chosen.id_column is None:
        plan.settle("id_column", list(matches), f"the ids that {edges.name} uses", nodes)
    ends = next((match.ends for match in matches.values()), list(edges.columns))
    others = [name for name in ends if name not in given]
    for name in ENDS:
        if getattr(chosen, name) is None:
            candidates_for_end = others[:1] if len(ends) == 2 else others
            plan.settle(name, candidates_for_end, f"an edge's {name.split('_')[0]}", edges)
            others = [other for other in others if other != getattr(chosen, name)]


def _feature_columns(plan: Plan, nodes: Table) -> None:
    chosen, given = plan.chosen, plan.chosen.feature_columns
    classes = nodes.columns[str(chosen.label_column)]
    reserved = {chosen.split_column: "it is the split", chosen.time_column: "it is the time"}
    reserved |= {chosen.id_column: "it is the id", chosen.label_column: "it is the class"}
    for name, column in nodes.columns.items():
        if reason := reserved.get(name) or features.unusable(nodes, name):
            if given and name in given:
                raise RcpError(f"Column {name!r} cannot be a feature: {reason}.")
            if name not in reserved:
                plan.left_out[name] = reason
        elif classes.filled and features.copies_class(column, classes):
            plan.left_out[name] = features.COPIES
    if given is None:
        chosen.feature_columns = [
            n for n in nodes.columns if n not in plan.left_out and n not in reserved
        ]


def _model_columns(plan: Plan, nodes: Table) -> None:
    chosen = plan.chosen
    if chosen.label_column is None:
        named = [name for name in nodes.columns if plain(name) in CLASS_NAMES]
        words = [
            name
            for name, column in nodes.columns.items()
            if column.filled and all(value in nodes.columns for value in column.values)
        ]
        plan.settle("label_column", named or words, "the true class", nodes)
    if chosen.trained_column is None:
        marks = [
            name
            for name, column in nodes.columns.items()
            if plain(name) in probabilities.TRAINED_NAMES
            and not column.has_fractions
            and name != chosen.split_column
        ]
        plan.settle("trained_column", marks or [""], "which rows trained the model", nodes)
    if chosen.class_columns is None and not plan.questions:
        splits = (chosen.trained_column, chosen.split_column, chosen.time_column)
        taken = (chosen.label_column, chosen.id_column, *splits)
        labels = nodes.columns.get(str(chosen.label_column)) or nodes.blank()
        if plan.like:
            labels = Column.of("", np.array(plan.like.class_names))
        chosen.class_columns = probabilities.class_columns(nodes, labels, taken, chosen.logits)
