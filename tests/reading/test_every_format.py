"""What must hold for each format: the same graph, a predictor's use, limits, and no crash."""

import dataclasses
import re
from contextlib import suppress

import numpy as np
import pytest

from rcp_core import RcpError, Settings, fit, load_predictor, read_graph, read_model
from rcp_core.io import reading
from rcp_core.io.reading.limits import Limits
from tests.reading.writers import WRITERS, Garden, csv, put
from tests.samples import model_table

QUICK = Settings(method="base", epochs=3)
ROUNDS = 4  # of damage to each file


@pytest.mark.parametrize("form", WRITERS)
def test_a_random_graph_is_the_same_in_every_format(tmp_path, form):
    for seed in range(3):
        garden = Garden.random(seed, 24 + 9 * seed)
        graph = read_graph(**WRITERS[form](garden, tmp_path))
        joined = (garden.matrix() + garden.matrix().T).toarray() > 0
        np.fill_diagonal(joined, False)
        low, middle, high = np.quantile(garden.vectors, (0.16, 0.5, 0.84), axis=0)
        scaled = np.arcsinh((garden.vectors - middle) / (high - low) * 2)
        np.testing.assert_array_equal(graph.adjacency.toarray(), joined)
        np.testing.assert_array_equal(graph.labels, garden.labels)
        np.testing.assert_allclose(
            graph.features @ np.eye(5), np.c_[scaled, joined.any(1)], atol=1e-6
        )


@pytest.mark.parametrize(
    "form", ["spaces in cells", "a mark", "GML", "JSON", "workbook", "PyG's npz", "mat", "OGB"]
)
def test_a_saved_predictor_reads_a_later_file_with_no_labels(tmp_path, form):
    garden = Garden.random(0, 150)
    files = WRITERS[form](garden, tmp_path)
    fit(graph := read_graph(**files), QUICK, score="thr").save(tmp_path / "a.rcp")
    predictor = load_predictor(tmp_path / "a.rcp")
    # A further node, with no edges, moves the scales of a new fit and must not move these.
    later = Garden(np.full(151, -1), np.vstack([garden.vectors, [9] * 4]), garden.pairs)
    files = WRITERS[form](later, tmp_path)
    files.pop("unknown", None)
    now = read_graph(**files, like=predictor)
    assert (now.labels == -1).all()
    features, _ = predictor.encoder.encode(now)
    np.testing.assert_allclose((features @ np.eye(5))[:150], graph.features @ np.eye(5), atol=1e-6)
    assert len(predictor.answer(now, 0.2).table) == 151


def test_a_predictor_keeps_vectors_beside_other_columns_and_checks_their_length(tmp_path):
    garden = Garden.random(0, 150)
    nodes = garden.nodes().assign(age=np.arange(150) % 7 + 0.5)
    files = WRITERS["JSON in cells"](garden, tmp_path)
    put(files["nodes"], csv(nodes))
    fit(graph := read_graph(**files), QUICK).save(tmp_path / "a.rcp")
    predictor = load_predictor(tmp_path / "a.rcp")
    files["nodes"] = put(tmp_path / "a.parquet", nodes.iloc[:, ::-1].to_parquet())
    features, _ = predictor.encoder.encode(read_graph(**files, like=predictor))
    np.testing.assert_array_equal(features @ np.eye(6), graph.features @ np.eye(6))
    put(files["nodes"], nodes.assign(x=[row[:3] for row in nodes["x"]]).to_parquet())
    with pytest.raises(RcpError, match=r"4 features .* 'x' has 3"):
        predictor.predict(read_graph(**files, like=predictor))


@pytest.mark.parametrize(
    ("form", "bounds"),
    [
        ("spaces in cells", "numbers"),
        ("Parquet with 19 digits and a null", "nodes edges numbers cells"),
        ("two rows in npy", "edges cells"),
        ("two rows", "edges columns"),
        ("a bare matrix", "edges"),
        ("Matrix Market", "edges"),
        ("Pajek", "edges markup"),
        ("workbook", "nodes edges cells markup sheets"),
        ("JSON", "nodes edges numbers markup"),
        ("PyG's npz", "nodes edges numbers arrays"),
        ("compressed mat", "nodes edges numbers arrays"),
        ("OGB", "nodes edges numbers"),
    ],
)
def test_each_format_has_its_limits(tmp_path, monkeypatch, form, bounds):
    files = WRITERS[form](Garden.random(0), tmp_path)
    most = {"nodes": 23, "edges": 30, "numbers": 95, "cells": 90, "sheets": 1, "columns": 9}
    for bound in bounds.split():
        limits = dataclasses.replace(Limits(), **{bound: most.get(bound, 300)})
        monkeypatch.setattr(reading, "COMMAND_LINE", limits)
        with pytest.raises(RcpError, match=f"more than {most.get(bound, 300)} "):
            read_graph(**files)


SCRAPS = [*'[]{}",;\t\n *#%<>-', "", "NA", "nan", "-1", "1e999", "9" * 30, "0.5", "null", "[]", "é"]
SCRAPS += ["id", "class", "source", "node", "graph", "train", "*Matrix", "*Edgeslist", "true"]


def damaged(text, random):
    words = re.findall(r"[\w.]+|.", text, re.DOTALL)
    for _ in range(random.integers(1, 4)):
        at = int(len(words) * random.random() ** 3)  # headers matter most
        scrap = SCRAPS[random.integers(len(SCRAPS))]
        match random.integers(5):
            case 0:
                words = [scrap if word == words[at] else word for word in words]
            case 1:
                words = words[: at + 1]
            case 2:
                words[at : at + random.integers(30)] = [scrap]
            case _:
                words[at] = scrap
    return "".join(words)


def test_a_damaged_file_ends_in_a_graph_or_a_message(tmp_path):
    random, tried = np.random.default_rng(0), 0
    for write in WRITERS.values():
        files = write(Garden.random(0, 8), tmp_path)
        for path in filter(None, map(files.get, ("graph", "nodes", "edges"))):
            if path.suffix in (".csv", ".txt", ".net", ".gml", ".gexf", ".graphml", ".json"):
                whole = path.read_bytes()
                for _ in range(ROUNDS):
                    put(path, damaged(whole.decode(errors="ignore"), random))
                    with suppress(RcpError):
                        assert read_graph(**files).num_classes > 1
                    tried += 1
                put(path, whole)
    model = csv(model_table(("a", "b"), 12)[0].round(2))
    for _ in range(30 * ROUNDS):
        with suppress(RcpError):
            rows = read_model(put(tmp_path / "m.csv", damaged(model, random))).own_output
            np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1.1e-3)
    assert tried > 50 * ROUNDS
