"""The engine's messages name flags. On a page, they name the choosers that stand for those."""

import re

from rcp_core.data.labels import TO_KEEP

LABELS = {
    "id_column": "Id",
    "label_column": "Class",
    "value_column": "Number",
    "prediction_columns": "Prediction, low and high",
    "trained_column": "Trained the model",
    "source_column": "Edge from",
    "target_column": "Edge to",
    "weight_column": "Edge weight",
    "directed": "Edges have a direction",
    "split_column": "Split",
    "time_column": "Time",
    "feature_columns": "Features",
    "text_columns": "Text",
    "class_columns": "Class columns",
    "class_names": "Their classes",
    "logits": "These are logits",
    "unknown": "Values that mean no label",
    "unlisted_nodes": "Nodes only in the edges",
    "encoding": "Encoding",
    "sheet": "Sheet",
}
OTHERS = {
    "graph": "One file",
    "nodes": "Nodes",
    "edges": "Edges",
    "labels": "True labels",
    "despite_shift": "Decide despite shift",
    "to_label": "Sample to label",
}
PHRASES = {
    TO_KEEP: "If that is a class, take it out of --unknown",
    "give --directed": "turn on --directed",
    "give --despite-shift": "turn on --despite-shift",
    "predict with --calibrate-on new": "set “Calibrate on” to new labels",
    "--weight-column to ''": "--weight-column to none",
}


def in_page_terms(message: str) -> str:
    """Replace the command-line flags in a message with the names of the choosers."""
    labels = {"--" + name.replace("_", "-"): f"“{one}”" for name, one in (LABELS | OTHERS).items()}
    for said, better in PHRASES.items():
        message = message.replace(said, better)
    return re.sub(r"(?<=[ (])--[a-z-]+", lambda flag: labels.get(flag[0], flag[0]), message)
