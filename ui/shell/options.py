"""Every control whose value lives in the link: its bounds, its steps and its choices' titles."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rcp_core.base.options import YES_OR_NO, Number, Option, options_of
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.datasets.catalogue import DATASET, DATASETS
from rcp_core.data.datasets.plane import LAYOUTS
from rcp_core.data.split import PARTS, Part
from rcp_core.evaluation.diagnosis.chance import BIASES
from rcp_core.evaluation.diagnosis.drift import OPENING_TIME, REPAIRS
from rcp_core.evaluation.diagnosis.groups import GROUPINGS, SET_SIZES
from rcp_core.evaluation.diagnosis.selective import MAX_ERRORS
from rcp_core.models.goals import NAMED
from rcp_core.models.methods import METHODS
from rcp_core.models.setting_groups import BACKBONES, GOALS
from rcp_core.models.settings import RUNS, Settings
from rcp_core.predict.policy import REWEIGHTINGS, Policy
from ui.text import literal
from ui.traces.trace import CAPACITIES

OWN = "own"  # the dataset that this visitor uploaded
COLOURINGS = {
    "size": "Set size",
    "covered": "Missed",
    "change": "Change",
    "label": "True class",
    "prediction": "Likeliest class",
    "part": "Role",
}
PANES = {
    "why": "Why",
    "edit": "What if",
    "neighbours": "Neighbours",
    "alpha": "As α moves",
    "table": "Table",
}
VIEWS = {
    "groups": "Who is missed",
    "chance": "How much is chance",
    "confusion": "What is confused",
    "bias": "Break the promise",
}
SOURCES = {
    "live": "Train now",
    "default": "Stored: our defaults",
    "authors": "Stored: the RCP-GNN paper's settings",
}
SET_SIZE_CHOICES = {"": "any"} | {str(size): name for size, name in enumerate(SET_SIZES)}
GRAPH_OPTIONS = [
    Option("size", COLOURINGS, "Colour by", "What the nodes' colours show.", "colour"),
    Option("", None, "Find a node", "The name or id of the node to inspect.", "node"),
    Option("why", PANES, "Inspect", "What to show beside the graph.", "pane"),
    Option("", None, "True class", "Show the nodes of one class.", "only_class"),
    Option("", SET_SIZE_CHOICES, "Set size", "Show the sets of one size.", "only_size"),
    Option("", ("", *PARTS[: Part.NEW]), "Role", "Show the nodes with one role.", "only_part"),
    Option(False, YES_OR_NO, "Missed", "Test nodes whose set lacks the true class.", "only_missed"),
    Option(
        False,
        YES_OR_NO,
        "Changed",
        "Nodes whose set is not the base model's or, with a pin, not the pinned result's.",
        "only_changed",
    ),
    Option("", None, "Box", "Left, top, right and bottom of a region.", "box"),
]
OWN_COLUMN = "column"
GROUPS = {name: one.title for name, one in GROUPINGS.items()} | {OWN_COLUMN: "Your column"}
DIAGNOSE_OPTIONS = [
    Option("groups", VIEWS, "Question", "What to look into.", "view"),
    Option(
        "class",
        GROUPS,
        "Group by",
        "Degree is the number of neighbours, and a community is a densely linked part of the "
        "graph. Agreement is the share of a node's neighbours with the same predicted class, and "
        "Same-class neighbours is that share by true class.",
        "group",
    ),
    Option("", None, "Column", "The column of yours that groups the nodes.", "group_column"),
    Option(
        False,
        YES_OR_NO,
        "Repair",
        "Give each of these groups a threshold of its own, and see what that changes.",
        "repair",
    ),
    Option(
        100,
        Number(5, 10_000),
        "Calibration nodes n",
        "How many labelled nodes set the threshold.",
        "calibration",
    ),
    Option("classes", BIASES, "Calibrate on", "Which nodes may calibrate.", "bias"),
    Option(
        0.3,
        Number(0.1, 1),
        "Share that may calibrate",
        "The share of the nodes from which the calibration nodes may be drawn. At 1 they are drawn "
        "from all, and the promise holds.",
        "share",
    ),
]
# What Compare opens with.
COMPARED, COMPARED_RUNS = ("base", "rcp-gnn", "same-labels", "rcp-plus"), 5
COMPARE_OPTIONS = [
    Option(
        COMPARED[1:],
        METHODS,
        "Methods",
        "Each is compared with the base model. The end of the page says what each one is.",
        "methods",
    ),
    Option(("rank", "thr"), SCORES, "Scores", "Each method is measured with each score.", "scores"),
    Option("live", SOURCES, "Results", "Stored results cover the paper's graphs.", "source"),
    Option(COMPARED_RUNS, Number(1, 20), "Runs", "More runs give narrower intervals.", "repeats"),
]
PLAYGROUND_OPTIONS = [
    Option("linear", CAPACITIES, "Model", "How freely its borders may bend.", "capacity"),
    # Its own, so that playing with it leaves the other pages' base model alone.
    replace(options_of(Settings)["listening"], field="plane_listening"),
]
PIN = Option("", None, "Pin", "The settings of the result that is kept for comparison.", "pin")
LISTS = {"recall": "miss few of the class", "max_error": "have few false entries"}
POLICY_OPTIONS = [
    *options_of(Policy).values(),
    Option(True, YES_OR_NO, "Decide", "Give the surest nodes their likeliest class.", "decide"),
    Option("recall", LISTS, "The list must", "What is promised of the list.", "find_by"),
]
SHIFT_OPTIONS = [
    Option(
        OPENING_TIME,
        Number(-1e18, 1e18),
        "Label nodes up to",
        "Later labels are hidden from training and calibration. They only measure the sets.",
        "until",
    ),
    Option(
        "none",
        REPAIRS,
        "Repair",
        "What to try, to bring the coverage back. Choose one, and the page says what it does.",
        "remedy",
    ),
]
LESSON = Option(1, Number(1, 9), "Lesson", "The lesson to show.", "lesson")

# A shared server allows less than the command line does.
BOUNDS = {
    "alpha": Number(0.01, 0.5),
    "train_alpha": Number(0.01, 0.5),
    "tau": Number(0.01, 10),
    "lambda_": Number(0, 10),
    "kappa": Number(0, 3),
    "size": Number(100, 50_000),
    "noise": Number(0, 3),
    "runs": Number(1, 10),
    "max_error": Number(0.001, 0.5),
    "confidence": Number(0.5, 0.999),
}
CONTROLS = {
    option.field: replace(option, allowed=BOUNDS.get(option.field, option.allowed))
    for option in (
        replace(DATASET, allowed=(*DATASETS, OWN)),
        *options_of(DatasetParams).values(),
        ALPHA,
        *options_of(Rule).values(),
        *options_of(Settings).values(),
        RUNS,
        *GRAPH_OPTIONS,
        *DIAGNOSE_OPTIONS,
        *COMPARE_OPTIONS,
        *PLAYGROUND_OPTIONS,
        PIN,
        *POLICY_OPTIONS,
        *SHIFT_OPTIONS,
        LESSON,
    )
}

SLIDER_STEPS: dict[str, Sequence[float]] = {
    **{field: option.steps for field, option in CONTROLS.items() if option.steps},
    "size": (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000),
    "max_error": MAX_ERRORS,
    "recall": (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99),
    "confidence": (0.5, 0.8, 0.9, 0.95, 0.99),
    "classes": tuple(range(2, 27)),
    "homophily": tuple(step / 20 for step in range(21)),
    "noise": tuple(step / 10 for step in range(31)),
    "calibration": (5, 9, 19, 30, 50, 100, 200, 300, 500, 700, 1000, 2000, 5000, 10_000),
    "share": tuple(step / 10 for step in range(1, 11)),
}
TITLES: dict[str, Mapping[str, str]] = {
    "dataset": {name: dataset.title for name, dataset in DATASETS.items()} | {OWN: "Your data"},
    "method": {name: method.title for name, method in METHODS.items()},
    "score": {name: score.title for name, score in SCORES.items()},
    "backbone": BACKBONES,
    "goal": GOALS,
    **{field: {"": "chosen on validation nodes"} for field in NAMED},
    "layout": {name: layout.title for name, layout in LAYOUTS.items()},
    "capacity": {name: title for name, (title, _) in CAPACITIES.items()},
    "colour": COLOURINGS,
    "source": SOURCES,
    "pane": PANES,
    "view": VIEWS,
    "group": GROUPS,
    "bias": {name: bias.title for name, bias in BIASES.items()},
    "reweight": REWEIGHTINGS,
    "find_by": LISTS,
    "calibrate_on": {"fit": "The predictor's own labels", "new": "New labels"},
    "remedy": {name: repair.title for name, repair in REPAIRS.items()},
    "only_size": SET_SIZE_CHOICES,
    "only_part": {"": "any"},
}
TITLES |= {"methods": TITLES["method"], "scores": TITLES["score"]}
DESCRIBED: dict[str, Mapping[str, Any]] = {"dataset": DATASETS, "method": METHODS, "score": SCORES}
MAIN_TRAINING = ("tau", "lambda_", "kappa")
MAIN = ("dataset", "method", "score", "alpha", *MAIN_TRAINING)


def spelled_value(field: str, value: Any) -> str:
    """Return a control's value as Markdown, in the words that its widget uses."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:g}"
    return TITLES.get(field, {}).get(value) or literal(CONTROLS[field].spell(value))
