import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree

from rcp_core.data import layout


@pytest.mark.parametrize(("count", "size"), [(60, 250), (300, 20)])
def test_many_rings_cost_few_careful_drawings_and_still_look_like_rings(count, size, monkeypatch):
    careful = []

    def draw(part, _):
        careful.append(part)
        return np.exp(2j * np.pi * np.arange(size) / size) / 2

    monkeypatch.setattr(layout, "_draw", draw)
    ring = nx.to_scipy_sparse_array(nx.cycle_graph(size), dtype=np.float32)
    mixed = np.random.default_rng(0).permutation(count * size)
    rings = sparse.csr_array(sparse.block_diag([ring] * count))[mixed][:, mixed]
    points = layout.layout(rings)[mixed.argsort()].reshape(count, size, 2)
    assert len(careful) <= count / 3
    centres = points.mean(axis=1)
    radii = np.linalg.norm(points - centres[:, None], axis=2)
    assert (radii.min(axis=1) > radii.max(axis=1) / 3).all()
    overlap = (points.min(axis=1)[:, None] < points.max(axis=1)).all(axis=2)
    np.testing.assert_array_equal(overlap & overlap.T, np.eye(count))


def test_a_sketch_parts_nodes_that_have_the_same_neighbours(monkeypatch):
    monkeypatch.setattr(layout, "MOST_SPRUNG", 0)
    stars = nx.disjoint_union_all([nx.star_graph(60), nx.path_graph(9), nx.complete_graph(8)])
    points = layout.layout(nx.to_scipy_sparse_array(stars, dtype=np.float32))
    assert KDTree(points).query(points, k=[2])[0].min() > 1e-3
