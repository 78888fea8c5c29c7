"""What each column is for: as the user says, else as the first rule that can tell, else a question.

`RULES`, at the end, is all the guessing that is done, in its order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.columns import Column, listing, plain
from rcp_core.data.labels import as_texts, without_marks
from rcp_core.io.reading import class_columns, classes, features, linking, splits, values
from rcp_core.io.reading.header import CLASS_NAMES
from rcp_core.io.reading.sources import ROW_NUMBER, ROW_NUMBERS, Source, id_column
from rcp_core.io.reading.tables import Table

ENDS = ("source_column", "target_column")
UNLISTED = ("keep", "drop")
SIMILAR = ("same", "different")
OF_EDGES = (*ENDS, "weight_column")
REMEMBERED = (  # by a predictor
    *("id_column", "label_column", "value_column", "weight_column", "prediction_columns"),
    *("class_columns", "class_names", "logits", "unknown", "unlisted_nodes", "similar_ids"),
    *("directed", "text_columns", "text_model"),
)


@dataclass(kw_only=True)
class Columns:
    """The choices of what each column is for. None leaves a choice to the rules."""

    label_column: str | None = None
    value_column: str | None = None  # a number to predict; a plan makes it the label column too
    id_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None  # "" says that every row is an edge
    directed: bool = False
    feature_columns: Sequence[str] | None = None
    text_columns: Sequence[str] | None = None
    text_model: str | None = None
    class_columns: Sequence[str] | None = None
    class_names: Sequence[str] | None = None  # the class of each of the class columns
    prediction_columns: Sequence[str] | None = None  # a model's output for a number
    trained_column: str | None = None  # "" says that no row trained the model
    split_column: str | None = None  # "" asks for a random split
    time_column: str | None = None
    logits: bool = False
    unknown: Sequence[str] | None = None  # the marks that mean "no label"
    unlisted_nodes: str | None = None  # one of UNLISTED
    similar_ids: str | None = None  # one of SIMILAR


class PredictorLike(Protocol):
    """What reading needs of a predictor, to read a newer graph as the first one was read."""

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes that the predictor was fitted on. One for a number has none."""

    @property
    def read_with(self) -> Mapping[str, Any]:
        """The choices of columns with which its first graph was read."""


@dataclass
class ColumnPlan:
    """The choices that the user and the rules have made, and what is left to ask."""

    chosen: Columns
    like: PredictorLike | None = None
    questions: dict[str, str] = field(default_factory=dict)  # by the field that answers them
    left_out: dict[str, str] = field(default_factory=dict)  # why a column is no feature
    doubts: list[Question] = field(default_factory=list)  # to ask once every column is chosen
    labels: Column | None = None  # the class column, with a blank for every mark of no label
    label_notes: list[str] = field(default_factory=list)
    may_be_number: bool = False  # whether the user is being asked if the class column is one

    @property
    def known_classes(self) -> tuple[str, ...]:
        """The classes of the predictor that the file is read for, if there is one."""
        return self.like.class_names if self.like else ()

    @property
    def is_number(self) -> bool:
        """Whether the target is a number, and not a class."""
        return not self.like.class_names if self.like else bool(self.chosen.value_column)

    def settle(
        self, name: str, found: Sequence[str], what: str, table: Table, doubt: str | None = None
    ) -> None:
        """Choose the column that was `found` for the field `name`, or record a question.

        It is a question if there are none or several, or if there is a `doubt` about the one.
        """
        if len(found) == 1 and not doubt:
            setattr(self.chosen, name, found[0])
        elif found:
            self.questions[name] = (
                f"Which column of {table.name} holds {what}? It could be {listing(found)}"
                + (f", but that {doubt}." if doubt else ".")
            )
        else:
            self.questions[name] = (
                f"No column of {table.name} seems to hold {what}. Its columns or attributes are "
                f"{listing(table.columns, 30)}."
            )

    def taken(self, source: Source) -> dict[str | None, str]:
        """Return the columns that have a purpose by now, each with that purpose in words."""
        chosen, nodes = self.chosen, source.nodes
        of_parts = [name for name, one in nodes.columns.items() if splits.names_parts(one)]
        split = (*splits.masks_of(nodes), chosen.split_column, chosen.trained_column, *of_parts)
        return {
            **dict.fromkeys(split, "the split"),
            chosen.time_column: "the time",
            **dict.fromkeys((source.key, chosen.id_column), "the id"),
            chosen.label_column: "the number to predict" if self.is_number else "the class",
        }


def unlisted_choices(source: Source) -> tuple[str, ...]:
    """Return what can be done with unlisted nodes. A model has no probabilities for them."""
    return ("drop",) if source.is_model else UNLISTED


def make_plan(source: Source, given: Columns, like: PredictorLike | None = None) -> ColumnPlan:
    """Check the user's choices, and complete them by the rules, for the predictor `like` if any."""
    if given.split_column and given.time_column:
        raise RcpError("Give a split column or a time column, not both.")
    if given.unlisted_nodes not in (None, *unlisted_choices(source)):
        raise RcpError(
            "Set --unlisted-nodes to keep or drop. A node that your model's table lacks has no "
            "probabilities, and cannot be kept."
        )
    if given.similar_ids not in (None, *SIMILAR):
        raise RcpError("Set --similar-ids to same or different.")
    plan = ColumnPlan(_spelled(source, given), like)
    _check_task(plan)
    for rule in RULES:
        try:
            rule(plan, source)
        except Question as doubt:
            plan.doubts.append(doubt)
    return plan


def _check_task(plan: ColumnPlan) -> None:
    """Refuse choices that belong to the other kind of target."""
    chosen = plan.chosen
    if chosen.value_column and chosen.label_column not in (None, "", chosen.value_column):
        raise RcpError("Give --label-column for classes or --value-column for a number, not both.")
    if chosen.value_column and not plan.is_number:
        raise RcpError("The predictor was fitted on classes, so leave out --value-column.")
    if plan.is_number and (chosen.class_columns or chosen.class_names or chosen.logits):
        raise RcpError(
            "A number has no classes or logits. Name your model's output with --prediction-columns."
        )
    if chosen.prediction_columns and not plan.is_number:
        raise RcpError("--prediction-columns is for a number. Name its truth with --value-column.")
    chosen.label_column = chosen.value_column or chosen.label_column


def _spelled(source: Source, given: Columns) -> Columns:
    """Return the user's choices with each column's name as the files spell it."""
    spelled: dict[str, Any] = {}
    for name in (one.name for one in fields(Columns)):
        value, table = getattr(given, name), source.edges if name in OF_EDGES else source.nodes
        if name in ("unknown", "class_names") and value is not None:
            spelled[name] = as_texts(value)
        elif not value or "column" not in name or (name == "id_column" and value in ROW_NUMBERS):
            spelled[name] = value
        elif table is None:
            raise RcpError(
                f"The {name.replace('_', ' ')} belongs to an edge table, and there is none."
            )
        elif name.endswith("columns"):
            names = [value] if isinstance(value, str) else value
            split = [part for n in names for part in ([n] if n in table.columns else n.split(","))]
            spelled[name] = list(dict.fromkeys(map(table.find, filter(None, split))))
        else:
            spelled[name] = table.find(value)
    spelled |= {"logits": bool(given.logits), "directed": bool(given.directed)}
    return Columns(**spelled)


def _as_the_predictor_read(plan: ColumnPlan, source: Source) -> None:
    """Reuse a predictor's columns, where the file still has them. It need not have labels."""
    if not plan.like:
        return
    chosen, earlier = plan.chosen, plan.like.read_with
    present = {plain(name): name for name in source.nodes.columns}
    of_edges = {plain(name): name for name in (source.edges.columns if source.edges else ())}
    for role, value in earlier.items():
        if role.endswith("column") and value:
            value = (of_edges if role in OF_EDGES else present).get(plain(value))
        if role == "text_model" and value and not chosen.text_model:
            raise RcpError(  # a file must never make us fetch or run a model
                f"The predictor reads its text with the model {value!r}. We load a text model only "
                "when you name it, so give it again with --text-model."
            )
        is_open = getattr(chosen, role) is None or getattr(chosen, role) is False
        if is_open and not role.startswith(("class", "prediction")):
            setattr(chosen, role, value)
    # What the user said of their model's columns holds for the columns of those names only.
    columns = [present.get(plain(name), "") for name in earlier.get("class_columns") or ()]
    if columns and all(columns) and not (chosen.class_columns or chosen.class_names):
        chosen.class_columns, chosen.class_names = columns, earlier.get("class_names")
    columns = [present.get(plain(name), "") for name in earlier.get("prediction_columns") or ()]
    if columns and all(columns) and not chosen.prediction_columns:
        chosen.prediction_columns = columns
    named = (name for key, name in present.items() if key in CLASS_NAMES)
    label = source.stated.get("label_column") or ("" if earlier else next(named, ""))
    chosen.label_column = chosen.label_column or label
    chosen.value_column = chosen.label_column if plan.is_number else None
    chosen.text_model = earlier.get("text_model") and chosen.text_model
    chosen.trained_column, chosen.split_column = "", chosen.split_column or ""


def _as_the_format_says(plan: ColumnPlan, source: Source) -> None:
    """Take the columns whose purpose the file's format states."""
    ends = dict(zip(ENDS, ("source", "target"), strict=True)) if source.key and source.edges else {}
    for role, value in {**source.stated, **ends}.items():
        if getattr(plan.chosen, role) is None:
            setattr(plan.chosen, role, value)


def _ids_that_the_edges_use(plan: ColumnPlan, source: Source) -> None:
    """Find the id column and the edges' two ends by matching values. Row numbers may be the ids."""
    chosen, nodes, edges = plan.chosen, source.nodes, source.edges
    if edges is None or source.key:
        return
    given = [end for end in (chosen.source_column, chosen.target_column) if end]
    if chosen.id_column:
        candidates = [id_column(nodes, chosen.id_column)]
    else:
        candidates = [c for c in linking.id_candidates(nodes) if c.name != chosen.label_column]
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
            linking.explain_mismatch(candidates, columns)
            or f" The edges start with {listing(one.texts()[0] for one in columns[:3])}."
        )


def _rows_that_are_no_edges(plan: ColumnPlan, source: Source) -> None:
    """Ask whether a 0 or a blank in a column like a weight means that the row is not an edge."""
    chosen, edges = plan.chosen, source.edges
    if edges is None or chosen.weight_column is not None or plan.questions:
        return
    ends = str(chosen.source_column), str(chosen.target_column)
    if found := linking.doubtful_weights(edges, ends)[:3]:
        answers = {
            f"a 0 or a blank in {name!r} means no edge": {"weight_column": name} for name in found
        }
        raise Question(
            f"Is every row of {edges.name} an edge? Some have a 0 or a blank in {listing(found)}.",
            answers | {"every row is an edge": {"weight_column": ""}},
        )


def _ids_by_their_looks(plan: ColumnPlan, source: Source) -> None:
    """Choose the id column from the node table alone, if there is no edge table."""
    if plan.chosen.id_column is None and source.edges is None:
        plan.chosen.id_column = _own_ids(plan, source.nodes)


def _own_ids(plan: ColumnPlan, nodes: Table) -> str:
    """Return a column that looks like an id, else one of distinct text, else the row number."""
    taken = (plan.chosen.label_column, plan.chosen.time_column)
    others = [one for name, one in nodes.columns.items() if name not in taken]
    alike = [one for one in others if linking.looks_like_id(one) and not one.has_fractions]
    alike.sort(key=lambda one: one.name.startswith("Unnamed: "))
    varied = (one for one in others if len(one.values) > len(nodes.rows) / 2)
    texts = (one for one in varied if not (one.is_numeric or one.width or one.values[0][-1] == "%"))
    names = (one.name for found in (alike, texts) for one in found)
    return next((name for name in names if plain(name) not in CLASS_NAMES), ROW_NUMBER)


def _split(plan: ColumnPlan, source: Source) -> None:
    """Find the column that splits the rows, or that says which rows trained a user's model."""
    chosen, nodes, is_model = plan.chosen, source.nodes, source.is_model
    masks, role = splits.masks_of(nodes), "trained_column" if is_model else "split_column"
    if chosen.trained_column in masks:
        chosen.trained_column = splits.MASKS  # the validation rows went into the model too
    if getattr(chosen, role) is not None or (chosen.time_column and not is_model):
        return
    taken = {*masks, chosen.label_column, chosen.split_column}
    free = [column for name, column in nodes.columns.items() if name not in taken]
    found = [
        one.name
        for one in free
        if splits.names_parts(one) or (is_model and splits.says_trained(one))
    ]
    if found:
        plan.settle(role, found, "which rows trained the model" if is_model else "the split", nodes)
        return
    for column in () if chosen.split_column else free:
        is_feature = column.name in (chosen.feature_columns or ())
        if not is_feature and splits.hints_at_parts(column, is_model):
            raise splits.question_on(nodes, column.name, is_model)
    if is_model:
        chosen.trained_column = ""


def _class(plan: ColumnPlan, source: Source) -> None:
    """Find the column that holds the true class."""
    nodes, named = source.nodes, plan.chosen.label_column
    if named and not (plan.like or plan.is_number):
        _ask_if_number(plan, classes.question_if_number(nodes, named, is_named=True))
    if named is not None:
        return
    hints = (name for name, one in nodes.columns.items() if splits.hints_at_parts(one, False))
    taken = {*plan.taken(source), *hints}
    if source.is_model:
        columns = [one for name, one in nodes.columns.items() if name not in taken]
        found = [one.name for one in columns if classes.is_named_class(nodes, one)]
        if not found:  # its values name other columns
            few = [one for one in columns if 1 < len(one.values) <= source.file.limits.classes]
            found = [one.name for one in few if class_columns.names_columns(nodes, one)]
            found = [name for name in found if not classes.is_prediction(name)] or found
    else:
        found = classes.class_candidates(nodes, taken, source.file.limits)
    if not found and source.file.suffix == ".npy":
        raise RcpError(f"{nodes.name} has no labels. Give the file that holds them, as --labels.")
    doubt = classes.doubt_as_class(nodes, found[0]) if len(found) == 1 else None
    what = "the true class" if source.is_model else "the class"
    plan.settle("label_column", found, what, nodes, doubt)
    if plan.chosen.label_column:
        _ask_if_number(plan, classes.question_if_number(nodes, found[0], is_named=False))


def _ask_if_number(plan: ColumnPlan, question: Question | None) -> None:
    if question:
        plan.may_be_number = True
        raise question


def _marks_of_no_label(plan: ColumnPlan, source: Source) -> None:
    """Blank the values that mean "no label", except for classes of a predictor or a model."""
    chosen, nodes = plan.chosen, source.nodes
    if plan.questions or plan.may_be_number:
        return
    if plan.is_number:
        plan.labels = values.value_column(nodes, chosen.label_column, chosen.unknown or ())
        return
    column = classes.label_column(nodes, chosen.label_column)
    where, known = f"Column {column.name!r} of {nodes.name}", plan.known_classes
    if source.is_model and not known:
        source.file.limits.check("classes", len(column.values) - 1, where)  # one may be a mark
        known = class_columns.classes_with_columns(nodes, column, chosen.class_names or ())
    plan.labels, plan.label_notes = without_marks(column, chosen.unknown or (), where, known)


def _class_columns(plan: ColumnPlan, source: Source) -> None:
    """Find the columns that hold a user's model's probabilities, or its predictions of a number."""
    chosen, nodes, labels = plan.chosen, source.nodes, plan.labels
    if not source.is_model or labels is None or chosen.prediction_columns:
        return
    if plan.is_number:
        chosen.prediction_columns, doubt = values.prediction_columns(nodes, plan.taken(source))
        plan.questions |= {"prediction_columns": doubt} if doubt else {}
    if plan.is_number or chosen.class_columns is not None:
        return
    names = plan.like.class_names if plan.like else labels.values.tolist()
    source.file.limits.check("classes", len(names), f"Column {labels.name!r} of {nodes.name}")
    chosen.class_columns, doubt = class_columns.find(
        nodes, names, plan.taken(source), chosen.logits, len(chosen.class_names or ())
    )
    if doubt:
        plan.questions["class_columns"] = doubt


def _text(plan: ColumnPlan, source: Source) -> None:
    """Take the columns of free text, among the features if the user has named those."""
    chosen, nodes = plan.chosen, source.nodes
    if source.is_model or plan.labels is None or plan.like:
        return
    if chosen.label_column in (chosen.text_columns or ()):
        raise RcpError(f"Column {chosen.label_column!r} cannot be text: it is the class.")
    if chosen.text_columns is None:
        named = chosen.feature_columns
        free = [
            n for n in (nodes.columns if named is None else named) if n not in plan.taken(source)
        ]
        chosen.text_columns = texts = features.text_columns(nodes, free, plan.labels)
        chosen.feature_columns = named and [name for name in named if name not in texts]
    if chosen.text_model and not chosen.text_columns:
        raise RcpError(f"No column of {nodes.name} seems to be text. Name one with --text-columns.")


def _features(plan: ColumnPlan, source: Source) -> None:
    """Take the other columns as features, except those that cannot be or give the class away."""
    chosen, nodes, given = plan.chosen, source.nodes, plan.chosen.feature_columns
    if source.is_model or plan.labels is None or plan.like:  # a predictor picks its own
        return
    taken, texts = plan.taken(source), chosen.text_columns or ()
    for name, column in nodes.columns.items():
        if name in texts and not (given and name in given):
            continue
        reason = f"it is {taken[name]}" if name in taken else features.why_unusable(nodes, name)
        if reason:
            if given and name in given:
                raise RcpError(f"Column {name!r} cannot be a feature: {reason}.")
            plan.left_out[name] = reason
        elif reason := features.why_left_out(column, plan.labels, plan.is_number):
            plan.left_out[name] = reason
    if given is not None:
        return
    chosen.feature_columns = used = [
        name for name in nodes.columns if name not in (*plan.left_out, *texts)
    ]
    if not (blank := features.blank_with_class(nodes, used, plan.labels)):
        return
    doubt = f"Whether a node has a value in {listing(blank)} goes with whether it has a label"
    if len(blank) > max(2, len(used) / 2):  # no stray column, but nodes of another kind
        plan.label_notes.append(f"Warning: {doubt}, so the guarantee may not hold for the rest")
        return
    raise Question(
        f"{doubt}. A model that relies on such a column of {nodes.name} does worse on the nodes to "
        "predict than on the calibration nodes, and their sets cover too little.",
        {
            "it should be left out": {"feature_columns": [one for one in used if one not in blank]},
            "it should be used all the same": {"feature_columns": used},
        },
    )


RULES = (
    _as_the_predictor_read,
    _as_the_format_says,
    _ids_that_the_edges_use,
    _rows_that_are_no_edges,
    _ids_by_their_looks,
    _split,
    _class,
    _marks_of_no_label,
    _class_columns,
    _text,
    _features,
)
