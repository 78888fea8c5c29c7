"""What each column is for: as the user says, else as the first rule that can tell, else a question.

`RULES`, at the end, is all the guessing that is done, in its order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

from rcp_core.columns import listing, plain
from rcp_core.errors import RcpError
from rcp_core.reading import classes, features, linking, probabilities, splits
from rcp_core.reading.header import CLASS_NAMES
from rcp_core.reading.sources import ROW_NUMBER, ROW_NUMBERS, Source, id_column
from rcp_core.reading.tables import Table

ENDS = ("source_column", "target_column")
TRAINED_NAMES = ("trained", "train", "is_train", "split")
UNLISTED = ("keep", "drop")
REMEMBERED = ("id_column", "label_column", "logits", "unknown", "unlisted_nodes")  # by a predictor


@dataclass(kw_only=True)
class Columns:
    """None leaves a choice to the rules."""

    label_column: str | None = None
    id_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    feature_columns: Sequence[str] | None = None
    class_columns: Sequence[str] | None = None
    trained_column: str | None = None  # "" says that no row trained the model
    split_column: str | None = None  # "" asks for a random split
    time_column: str | None = None
    logits: bool = False
    unknown: Sequence[str] | None = None  # the marks that mean "no label"
    unlisted_nodes: str | None = None  # one of UNLISTED


class Fitted(Protocol):
    """What reading needs of a predictor, to read a newer graph as the first one was read."""

    @property
    def class_names(self) -> tuple[str, ...]: ...

    @property
    def read_with(self) -> Mapping[str, Any]: ...


@dataclass
class Plan:
    chosen: Columns
    like: Fitted | None = None
    questions: dict[str, str] = field(default_factory=dict)  # by the field that answers them
    left_out: dict[str, str] = field(default_factory=dict)  # why a column is no feature

    def settle(
        self,
        name: str,
        candidates: Sequence[str],
        what: str,
        table: Table,
        doubt: str | None = None,
    ) -> None:
        """One candidate is taken, unless there is a doubt about it."""
        if len(candidates) == 1 and not doubt:
            setattr(self.chosen, name, candidates[0])
        elif candidates:
            self.questions[name] = (
                f"Which column of {table.name} holds {what}? It could be {listing(candidates)}"
                + (f", but that {doubt}." if doubt else ".")
            )
        else:
            self.questions[name] = (
                f"No column of {table.name} seems to hold {what}. Its columns or attributes are "
                f"{listing(table.columns, 30)}."
            )

    def taken(self, source: Source) -> dict[str | None, str]:
        """The columns that have a purpose by now, and what it is."""
        chosen = self.chosen
        split = (*splits.masks_of(source.nodes), chosen.split_column, chosen.trained_column)
        split += tuple(
            name for name, one in source.nodes.columns.items() if splits.names_parts(one)
        )
        return {
            **dict.fromkeys(split, "the split"),
            chosen.time_column: "the time",
            **dict.fromkeys((source.key, chosen.id_column), "the id"),
            chosen.label_column: "the class",
        }


def make_plan(source: Source, given: Columns, like: Fitted | None = None) -> Plan:
    if given.split_column and given.time_column:
        raise RcpError("Give a split column or a time column, not both.")
    if given.unlisted_nodes not in (None, *UNLISTED[source.is_model :]):
        raise RcpError(
            "Set --unlisted-nodes to keep or drop. A node that your model's table lacks has no "
            "probabilities, and cannot be kept."
        )
    plan = Plan(_spelled(source, given), like)
    for rule in RULES:
        rule(plan, source)
    return plan


def _spelled(source: Source, given: Columns) -> Columns:
    """The user's choices in the files' own spelling."""
    values: dict[str, Any] = {}
    for name in (one.name for one in fields(Columns)):
        value, table = getattr(given, name), source.edges if name in ENDS else source.nodes
        if name == "unknown" and value is not None:
            values[name] = [*map(str, value if isinstance(value, list | tuple) else [value])]
        elif not value or "column" not in name or (name == "id_column" and value in ROW_NUMBERS):
            values[name] = value
        elif table is None:
            raise RcpError("Source and target columns belong to an edge table, and there is none.")
        elif name.endswith("columns"):
            names = [value] if isinstance(value, str) else value
            split = [part for n in names for part in ([n] if n in table.columns else n.split(","))]
            values[name] = list(dict.fromkeys(map(table.find, filter(None, split))))
        else:
            values[name] = table.find(value)
    values["logits"] = bool(given.logits)
    return Columns(**values)


def _as_at_the_fit(plan: Plan, source: Source) -> None:
    """A predictor's columns, where the file still has them. It need not have labels."""
    if not plan.like:
        return
    chosen, earlier = plan.chosen, plan.like.read_with
    present = {plain(name): name for name in source.nodes.columns}
    for role, value in earlier.items():
        if not getattr(chosen, role):
            is_column = role.endswith("column") and value
            setattr(chosen, role, present.get(plain(value)) if is_column else value)
    named = (name for key, name in present.items() if key in CLASS_NAMES)
    label = source.stated.get("label_column") or ("" if earlier else next(named, ""))
    chosen.label_column = chosen.label_column or label
    chosen.trained_column, chosen.split_column = "", chosen.split_column or ""


def _as_the_format_says(plan: Plan, source: Source) -> None:
    ends = dict(zip(ENDS, ("source", "target"), strict=True)) if source.key and source.edges else {}
    for role, value in {**source.stated, **ends}.items():
        if getattr(plan.chosen, role) is None:
            setattr(plan.chosen, role, value)


def _ids_that_the_edges_use(plan: Plan, source: Source) -> None:
    """And the two columns of the edges that use them. Without ids, rows may be counted."""
    chosen, nodes, edges = plan.chosen, source.nodes, source.edges
    if edges is None or source.key:
        return
    given = [end for end in (chosen.source_column, chosen.target_column) if end]
    if chosen.id_column:
        candidates = [id_column(nodes, chosen.id_column)]
    else:
        candidates = [
            one for one in linking.id_candidates(nodes) if one.name != chosen.label_column
        ]
        if _own_ids(plan, nodes) == ROW_NUMBER:
            counts = [id_column(nodes, name) for name in ROW_NUMBERS]
            fitting = [one for one in counts if linking.match(one, edges, given).share == 1]
            candidates += (fitting or counts)[:1] if source.is_model else fitting
    matches = linking.best_matches(candidates, edges, given)
    if not matches and linking.fit(edges, nodes) > linking.FEW:
        raise RcpError(
            f"{nodes.name} seems to hold the edges, and {edges.name} the nodes. Swap the two files."
        )
    if chosen.id_column is None:
        plan.settle("id_column", list(matches), f"the ids that {edges.name} uses", nodes)
    ends = next((match.ends for match in matches.values()), list(edges.columns))
    others = [name for name in ends if name not in given]
    for name in ENDS:
        if getattr(chosen, name) is None:
            candidates_for_end = others[:1] if len(ends) == 2 else others
            plan.settle(name, candidates_for_end, f"an edge's {name.split('_')[0]}", edges)
            others = [other for other in others if other != getattr(chosen, name)]
    if not matches and "id_column" in plan.questions:
        columns = list(edges.columns.values())
        plan.questions["id_column"] += (
            linking.misfit(candidates, columns)
            or f" The edges start with {listing(one.texts()[0] for one in columns[:3])}."
        )


def _ids_by_their_looks(plan: Plan, source: Source) -> None:
    if plan.chosen.id_column is None and source.edges is None:
        plan.chosen.id_column = _own_ids(plan, source.nodes)


def _own_ids(plan: Plan, nodes: Table) -> str:
    """A column that looks like an id, else distinct text, else the row."""
    taken = (plan.chosen.label_column, plan.chosen.time_column)
    others = [one for name, one in nodes.columns.items() if name not in taken]
    alike = [one for one in others if linking.looks_like_id(one) and not one.has_fractions]
    alike.sort(key=lambda one: one.name.startswith("Unnamed: "))
    distinct = (one for one in others if len(one.values) > len(nodes.rows) / 2)
    texts = (
        one for one in distinct if not (one.is_numeric or one.width or one.values[0][-1] == "%")
    )
    names = (one.name for found in (alike, texts) for one in found)
    return next((name for name in names if plain(name) not in CLASS_NAMES), ROW_NUMBER)


def _split(plan: Plan, source: Source) -> None:
    """Masks, or a column of train and test. For a user's model it says which rows trained it."""
    chosen, nodes = plan.chosen, source.nodes
    masks = splits.masks_of(nodes)
    found = [
        name
        for name, column in nodes.columns.items()
        if name not in (*masks, chosen.label_column, chosen.split_column)
        and (
            splits.names_parts(column)
            or (source.is_model and plain(name) in TRAINED_NAMES and not column.has_fractions)
        )
    ]
    if not source.is_model:
        if chosen.split_column is None and not chosen.time_column and found:
            plan.settle("split_column", found, "the split", nodes)
    elif chosen.trained_column is None:
        plan.settle("trained_column", found or [""], "which rows trained the model", nodes)
    elif chosen.trained_column in masks:
        chosen.trained_column = splits.MASKS  # the validation rows went into the model too


def _class(plan: Plan, source: Source) -> None:
    nodes, taken = source.nodes, plan.taken(source)
    if plan.chosen.label_column is not None:
        return
    if source.is_model:
        columns = [one for name, one in nodes.columns.items() if name not in taken]
        found = [one.name for one in columns if classes.is_named_class(nodes, one)]
        if not found:  # its values name other columns
            few = [one for one in columns if 1 < len(one.values) <= source.file.limits.classes]
            found = [one.name for one in few if probabilities.names_columns(nodes, one)]
            found = [name for name in found if not classes.is_prediction(name)] or found
    else:
        found = classes.class_candidates(nodes, taken, source.file.limits)
    if not found and source.file.suffix == ".npy":
        raise RcpError(f"{nodes.name} has no labels. Give the file that holds them, as --labels.")
    doubt = classes.doubt_as_class(nodes, found[0]) if len(found) == 1 else None
    plan.settle(
        "label_column", found, "the true class" if source.is_model else "the class", nodes, doubt
    )


def _class_columns(plan: Plan, source: Source) -> None:
    chosen, nodes = plan.chosen, source.nodes
    if not source.is_model or chosen.class_columns is not None or plan.questions:
        return
    labels, _ = classes.label_column(nodes, chosen.label_column, chosen.unknown or ())
    names = plan.like.class_names if plan.like else labels.values.tolist()
    source.file.limits.check("classes", len(names), f"Column {labels.name!r} of {nodes.name}")
    found, unsure = probabilities.class_columns(nodes, names, plan.taken(source), chosen.logits)
    chosen.class_columns = found + unsure
    if unsure:
        plan.questions["class_columns"] = (
            f"Which columns of {nodes.name} hold the logits? The labels name {listing(found)}, "
            f"but not {listing(unsure)}."
        )


def _features(plan: Plan, source: Source) -> None:
    """The rest, but for what cannot be one or gives the class away."""
    chosen, nodes, given = plan.chosen, source.nodes, plan.chosen.feature_columns
    if source.is_model or plan.questions or plan.like:  # a predictor picks its own
        return
    labels, taken = nodes.columns[str(chosen.label_column)], plan.taken(source)
    for name, column in nodes.columns.items():
        if reason := f"it is {taken[name]}" if name in taken else features.unusable(nodes, name):
            if given and name in given:
                raise RcpError(f"Column {name!r} cannot be a feature: {reason}.")
            plan.left_out[name] = reason
        elif labels.filled and features.copies_class(column, labels):
            plan.left_out[name] = features.COPIES
    if given is None:
        chosen.feature_columns = [name for name in nodes.columns if name not in plan.left_out]


RULES = (
    _as_at_the_fit,
    _as_the_format_says,
    _ids_that_the_edges_use,
    _ids_by_their_looks,
    _split,
    _class,
    _class_columns,
    _features,
)
