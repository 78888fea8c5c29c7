"""Frames, opened as the browser opens them, against sets that are worked out here."""

import base64
import gzip
import json
import math
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import Settings, score_matrix, train
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHAS
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import draw_resplits
from rcp_core.view import chips
from ui.canvas import geometry
from ui.live import blocks
from ui.live.bars import Bar, bars
from ui.live.frames import ALPHA, Control, FrameCache, View
from ui.pages.graph.view import Focus, graph
from ui.pages.overview.view import overview
from ui.pages.scores import view as scores
from ui.text import literal


def opened(payload):
    source = gzip.decompress(payload)
    texts = json.loads(source).get("texts")
    return json.loads(source, object_hook=lambda one: texts[one["$"]] if "$" in one else one)


def unpacked(text, kind):
    return np.frombuffer(base64.b64decode(text), kind)


def naive_sets(of, run, alpha):
    """For each re-split, every node's RANK set and the test nodes."""
    scores, pool = score_matrix(run.probabilities, "rank"), run.split.pool
    for calibrates in draw_resplits(pool, 0).calibrates:
        ordered = np.sort(scores[pool, of.labels[pool]][calibrates])
        rank = math.ceil((len(ordered) + 1) * (1 - Fraction(str(alpha))))
        yield scores <= np.append(ordered, np.inf)[rank - 1], pool[~calibrates]


@pytest.fixture(scope="module")
def compared(small):
    runs = train(small, Settings(method="base")), train(small)
    return [Evaluation(small, (run,), Rule()) for run in runs]


def test_every_frame_of_overview_has_the_figures_of_its_alpha(small, compared):
    frames = opened(FrameCache(View(overview, (*compared, ()), (ALPHA,))).advance())["frames"]
    for step, alpha in enumerate(ALPHAS):
        (words,), (row, _) = map(frames[str(step)].get, ("overview", "overview-charts"))
        tested = [
            (sets[nodes, small.labels[nodes]], sets[nodes].sum(axis=1))
            for sets, nodes in naive_sets(small, compared[1].first_run, alpha)
        ]
        covered, sizes = np.concatenate(tested, axis=1)
        headline = re.search(
            r"Asked for (\d+)% coverage and got (.+?)%, with (.+?) classes", words["html"]
        )
        asked, got, size = map(float, headline.groups())
        assert asked == 99 - step
        assert got == pytest.approx(100 * covered.mean(), abs=0.0501)
        assert size == pytest.approx(sizes.mean(), abs=0.00501)
        (_, trade_off), (_, shares) = (column["blocks"] for column in row["blocks"])
        dot = json.loads(trade_off["marks"])["data"][1]
        assert [*dot["x"], *dot["y"]] == pytest.approx([covered.mean(), sizes.mean()])
        heights = np.trim_zeros(json.loads(shares["marks"])["data"][1]["y"], "b")
        assert heights == pytest.approx(np.bincount(sizes) / len(sizes))


def test_every_frame_of_the_canvas_has_the_sets_of_its_alpha(small, compared):
    alphas = tuple(sorted((*ALPHAS, 0.125)))  # as from a link
    view = View(graph, (*compared, Focus(), "size"), (Control.of("alpha", alphas),))
    frames = opened(FrameCache(view).advance())["frames"]
    stays = unpacked(opened(geometry.members(compared[1], alphas))["stays"], "u1")
    for step, alpha in enumerate(alphas):
        sets, _ = next(naive_sets(small, compared[1].first_run, alpha))
        (dots,) = frames[str(step)]["canvas"]
        assert dots["alpha"] == alpha
        np.testing.assert_array_equal(unpacked(dots["codes"], "<u2"), sets.sum(axis=1))
        np.testing.assert_array_equal(stays > step, sets.ravel())


def sums(alpha, more):
    return {"sum": [blocks.text(f"{alpha + more:.2f}")]}


SUMS = View(sums, (), (ALPHA, Control("more", "More", (0, 10, 20), 10)))


def test_a_frame_cache_is_made_in_turns_and_holds_every_combination():
    frame_cache = FrameCache(SUMS)
    assert frame_cache.advance(0) == b""
    frames = opened(frame_cache.advance())["frames"]
    assert (len(frames), frames["49,2"]["sum"][0]["html"]) == (150, "<p>20.50</p>")


def test_a_view_that_costs_too_much_keeps_the_frames_nearest_its_defaults():
    assert list(opened(FrameCache(SUMS, most_seconds=0).advance())["frames"]) == ["9,1"]


def test_a_users_text_stays_text_in_every_block():
    name = "<img src=x> ![a](b) **c** `d`"
    drawn = [
        *(make(literal(name)) for make in (blocks.heading, blocks.text, blocks.notice)),
        blocks.table(pd.DataFrame({name: [name]})),
        blocks.figures([(name,) * 4]),
    ]
    for block in drawn:
        assert "&lt;img src=x&gt; ![a](b) **c** `d`" in block
        assert "<img" not in block


def test_a_name_stays_text_in_chips_and_bars():
    name = '"><img src=x>'
    drawn = [
        chips.chips((name, "<b"), [0, 1]),
        bars((name,), [Bar(0, 1, name, True, note=name)]),
        chips.node_rows([name], [[name], [chips.node_button(0, name)]]),
        blocks.text("The set is", chips.chip((name,), 0), literal(name)),
    ]
    for block in drawn:
        assert "&gt;&lt;img src=x&gt;" in block
        assert "<img" not in block


def test_a_term_gets_one_tip_and_a_users_text_none():
    drawn = blocks.text(f"Coverage of {literal('the threshold')}, and coverage in the long run")
    assert re.findall(r'rcp-term"[^>]*>(.*?)<', drawn) == ["Coverage"]


@given(st.lists(st.text(max_size=12), min_size=1, max_size=40, unique=True))
def test_every_class_has_a_short_mark_of_its_own(names):
    marks = chips.marks(tuple(names))
    assert len(set(marks)) == len(names)
    assert max(map(len, marks)) <= 4  # a capital can take three letters


def test_marks_are_taken_from_the_part_of_a_name_that_differs():
    assert chips.marks(("Class A", "Class B")) == ("A", "B")
    assert chips.marks(("Mathematics", "Marine", "Business Studies")) == ("Ma", "Mr", "BS")


def test_the_download_of_scores_holds_numbers(compared):
    rows = scores.figures((tuple(compared),), 0.1)
    assert rows["size"].tolist() == [one.summary(0.1)["size"] for one in compared]
    assert rows["change"].iloc[1] == pytest.approx(rows["size"].diff().iloc[1])
