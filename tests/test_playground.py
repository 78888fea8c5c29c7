import re

import numpy as np
import pytest
from scipy.special import softmax

from rcp_core import conformal_threshold, evaluate, load_graph
from rcp_core.data.datasets import plane
from rcp_core.training.runs import stream_runs
from rcp_core.training.store import load_run
from ui.charts.plane import regions
from ui.traces.recording import stream_traces
from ui.traces.trace import KEPT, config, opening_of


@pytest.fixture(scope="module")
def strays():
    return load_graph("plane")


def test_a_film_shows_the_run_that_plain_training_gives(strays):
    settings = config(lambda_=10)
    opening, trace = stream_traces(strays, [opening_of(settings), settings])
    (run,) = stream_runs(strays, [settings], store={})
    np.testing.assert_array_equal(load_run(strays, settings).logits, run.logits)
    expected = evaluate(strays, run, 0.05, score="thr")
    assert trace.at(KEPT).to_dict() == pytest.approx({one: expected[one] for one in trace.figures})
    assert opening.at(KEPT).equals(trace.at(10))


def test_a_spot_gets_the_set_of_a_new_point_that_listens_to_its_nearest(strays):
    settings = opening_of(config(lambda_=10, listening=1))
    (trace,) = stream_traces(strays, [settings])
    run = load_run(strays, settings)
    points, pool = strays.features.toarray(), run.split.pool
    cut = conformal_threshold(1 - run.probabilities[pool, strays.labels[pool]], 0.05)
    for index, spot in list(enumerate(plane.spots(strays)))[::23]:
        nearest = np.linalg.norm(points - spot, axis=1).argsort()[:10]
        votes = np.bincount(strays.labels[np.intersect1d(nearest, run.split.known)], minlength=4)
        logits = (
            spot @ run.model.weights["layer1.weight"]
            + run.model.weights["layer1.bias"]
            + np.log1p(votes)
        )
        assert trace.sets[-1].flat[index] == (1 - softmax(logits.ravel()) <= cut) @ [1, 2, 4, 8]


def test_points_are_drawn_on_their_own_spots(strays):
    columns, rows = np.floor(plane.in_spots(strays)).astype(int).T
    seen = (columns >= 0) & (columns < plane.COLUMNS) & (rows >= 0) & (rows < plane.ROWS)
    under = plane.spots(strays)[rows[seen] * plane.COLUMNS + columns[seen]]
    assert seen.mean() > 0.99
    assert np.abs(under - strays.features.toarray()[seen]).max() < 0.1


def test_the_picture_paints_each_spot_with_its_set(strays):
    sets = np.random.default_rng(0).integers(16, size=(plane.ROWS, plane.COLUMNS), dtype=np.uint8)
    painted = np.zeros_like(sets)
    picture = regions(strays, sets, "one")
    for outline, members in re.findall(r'<path d="([^"]+)" fill[^>]+><title>{(.+?)}', picture):
        for stretch in re.findall(r"M(\d+) (\d+)H(\d+)", outline):
            left, row, right = map(int, stretch)
            painted[row, left:right] += sum(2 ** "ABCD".index(one) for one in members.split(", "))
    np.testing.assert_array_equal(painted, sets)


@pytest.mark.parametrize("other", [{"tau": 0.01}, {"tau": 10}, {"kappa": 3}, {"lambda_": 0}])
def test_each_setting_can_lose_the_gain(strays, other):
    best, worse = stream_traces(strays, [config(lambda_=10), config(**{"lambda_": 10} | other)])
    assert best.at(KEPT)["size"] < 0.92 * worse.at(KEPT)["size"]
