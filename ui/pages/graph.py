"""Graph: every node's set, on the graph itself."""

import numpy as np
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.sets import Rule
from rcp_core.runs.evaluation import PARTS, Evaluation
from ui import canvas, controls
from ui.canvas.colours import colouring
from ui.charts.node import scores_against_threshold
from ui.page import chart, show_result
from ui.result import Result
from ui.text import literal

CLASS_COLUMNS = {
    "class": st.column_config.TextColumn("Class"),
    "probability": st.column_config.ProgressColumn("Probability", format="%.3f", max_value=1),
    "in_set": st.column_config.CheckboxColumn("In set"),
}


def graph(result: Result, rule: Rule, alpha: float) -> None:
    evaluation = result.evaluate(rule)[result.settings.method]
    sets = evaluation.predictors[0].sets(alpha)
    matches = np.flatnonzero(result.graph.node_ids == controls.value("node"))
    node = int(matches[0]) if len(matches) else None
    picture, details = st.columns([0.64, 0.36])
    with picture:
        st.session_state.setdefault("colour", controls.value("colour"))
        st.segmented_control(
            "Colour by",
            list(controls.COLOURINGS),
            format_func=controls.COLOURINGS.__getitem__,
            key="colour",
            required=True,
            label_visibility="collapsed",
            persist_state="session",
        )
        canvas.show(evaluation, sets, colouring(controls.value("colour"), evaluation, sets), node)
        if result.graph.num_edges > canvas.MOST_EDGES:
            st.caption(
                f"A random {canvas.MOST_EDGES:,} of {result.graph.num_edges:,} edges are drawn, "
                "and all of the selected node's."
            )
    with details:
        if node is None:
            st.subheader("Click a node", anchor=False)
            st.markdown(
                "Each dot is a node, with its set from the first run's first re-split. Drag to "
                "pan, scroll to zoom, and move **α** to watch the sets grow and shrink."
            )
        else:
            _inspect(evaluation, node, alpha)


def _inspect(evaluation: Evaluation, node: int, alpha: float) -> None:
    classes = evaluation.class_table(node, alpha)
    part, score = PARTS[evaluation.parts[node]], evaluation.rule.score
    members = ", ".join(map(literal, classes.loc[classes["in_set"], "class"]))
    st.subheader(
        f"Node {literal(evaluation.graph.node_ids[node])} :gray-badge[{part}]", anchor=False
    )
    with st.container(key="node-set"):
        st.markdown(f"**Set:** {members or 'empty'}")
    for truth in classes[classes["is_true"]].to_dict("records"):
        outcome = ":blue-badge[✓ covered]" if truth["in_set"] else ":red-badge[✕ missed]"
        st.markdown(f"**True class:** {literal(truth['class'])} {outcome}")
    figure = scores_against_threshold(classes, SCORES[score].title, palette.of_score(score))
    chart(figure, "node-scores")
    st.dataframe(
        classes[list(CLASS_COLUMNS)], column_config=CLASS_COLUMNS, hide_index=True, row_height=26
    )


show_result(graph)
