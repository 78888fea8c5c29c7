"""Files that are easily misread, and the messages for those that cannot be read."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import logit
from torch_geometric.data import Data, HeteroData

from rcp_core import Graph, RcpError, read_graph, read_model
from rcp_core.cli import main
from rcp_core.data.split import Part
from tests.reading.writers import WRITERS, Garden, csv, long, ogb, put, workbook
from tests.samples import flags, model_table, save, tables

NODES, EDGES = tables()
BARE, ROWS = NODES[["id", "class"]], np.arange(90)
CLASSES = ["cat", "dog", "émeu"]
MODEL = model_table()[0][[*CLASSES, "label"]]
SHARES = MODEL[CLASSES].to_numpy()
CODES = pd.Index(CLASSES).get_indexer(MODEL["label"])
GARDEN = Garden.random(0, 60)


def read(folder, nodes=NODES, edges=EDGES, **options):
    return read_graph(**save(folder, nodes=nodes, edges=edges), **options)


def said(graph):
    return "\n".join(graph.notes)


def test_a_long_list_in_parquet_is_as_many_features(tmp_path):
    words = (np.random.default_rng(0).random((90, 1200)) < 0.01).astype(int)
    cells = [None, *words[1:].tolist()]
    path = put(tmp_path / "a.parquet", BARE.assign(words=cells).to_parquet())
    graph = read_graph(nodes=path, **save(tmp_path, edges=EDGES))
    np.testing.assert_array_equal(graph.features.toarray(), words * (ROWS > 0)[:, None])
    shortened = read(tmp_path, BARE.assign(words=[str(row) for row in words]))
    assert "cut short with '...'" in said(shortened)


@pytest.mark.parametrize("cell", ["1 {:03} 000", "020 7946 {}", "{} Main 3", "[1{}]"])
def test_what_only_looks_like_a_vector_is_none(tmp_path, cell):
    cells = [cell.format(",2" * row if "[" in cell else row) for row in ROWS]
    assert "No features" in said(read(tmp_path, BARE.assign(other=cells)))


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        (NODES, csv(EDGES) + "n0,n1,a,late,long,row\n"),
        (NODES, csv(EDGES).replace("\n", "\nn0,n1,early\n", 1)),
        (csv(NODES) + "NA,1,red,cat\nNA,2,red,dog\n,3,red,dog\n", csv(EDGES) + "n0,n1\n"),
        (NODES.assign(**{":LABEL": "Pet"}), csv(EDGES) + "n0,n1\n"),
    ],
    ids=["late long row", "early long row", "missing ids", "a database's label"],
)
def test_stray_rows_and_cells_change_nothing(tmp_path, nodes, edges):
    clean = read(tmp_path, edges=csv(EDGES) + "n0,n1\n")
    assert read(tmp_path, nodes, edges).fingerprint == clean.fingerprint


def test_a_header_may_recur_among_its_values(tmp_path):
    graph = read(tmp_path, NODES.assign(wild=np.where(ROWS % 2, "wild", "sown")))
    assert (graph.num_nodes, graph.class_names) == (90, tuple(CLASSES))


ANIMAL = BARE.rename(columns={"class": "animal"})
NUMBERED = NODES.assign(id=[f"{row:05}" for row in ROWS])
COUNTED = EDGES.map(lambda name: int(name[1:]))


@pytest.mark.parametrize(
    ("nodes", "edges", "options", "message"),
    [
        (ANIMAL.assign(x=ROWS // 9, y=ROWS % 9), EDGES, {}, "could be 'animal', 'x', 'y'"),
        (BARE.rename(columns={"class": "y_pred"}), EDGES, {}, "named like a prediction"),
        (BARE[["id"]].assign(age=18 + ROWS % 40), EDGES, {}, "a number with 40 values"),
        (ANIMAL.assign(target=NODES["weight"]), EDGES, {}, "add --value-column target"),
        (csv(NODES, header=["id", "weight", "class", "class"]), EDGES, {}, "'class', 'class .4.'"),
        (NODES, EDGES, {"label_column": "weight"}, r"number with \d+ values, not a class. Do you"),
        (NUMBERED, COUNTED, {}, "leading zeros"),
        (NUMBERED, COUNTED, {"id_column": "id"}, "leading zeros"),
        (NODES.assign(id=long(ROWS)), long(COUNTED).astype(float), {}, "saved as floats"),
        (EDGES, NODES, {}, "Swap the two files"),
        (NODES[::2], EDGES, {}, "the 45 nodes that only the edges name, set --unlisted-nodes"),
        (
            NODES,
            "".join(f"n{r} n1{' n2' * (r % 4 if r % 2 else 0)}\n" for r in ROWS),
            {},
            "adjacency list",
        ),
        (NODES, "0,1,0,1,1\n" * 5, {}, "matrix of 5 nodes with no names"),
        (NODES, ("0," * 30 + "1\n") * 9, {}, "must be square"),
        ("%PDF-1.7\n", EDGES, {}, "is a PDF"),
        (NODES, EDGES, {"encoding": "klingon"}, "no encoding"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_doubt_is_a_question_and_a_refusal_names_its_cause(
    tmp_path, nodes, edges, options, message
):
    with pytest.raises(RcpError, match=message):
        read(tmp_path, nodes, edges, **options)


def test_nodes_that_only_the_edges_name_are_kept_or_dropped_as_asked(tmp_path):
    kept = read(tmp_path, NODES[::2], unlisted_nodes="keep")
    order = [int(name[1:]) for name in kept.node_ids]
    assert (kept.adjacency != read(tmp_path).adjacency[order][:, order]).nnz == 0
    assert (kept.labels[45:] == -1).all()
    assert read(tmp_path, NODES[::2], unlisted_nodes="drop").num_nodes == 45
    assert "set --unlisted-nodes to keep" in said(read(tmp_path, NODES[1:]))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_an_encoding_is_asked_for_and_then_used(tmp_path, capsys, encoding):
    paths = {
        role: put(tmp_path / f"{role}.txt", csv(frame, sep=";").encode(encoding))
        for role, frame in (("nodes", NODES), ("edges", EDGES))
    }
    assert main(["run", *flags(paths)]) == 2
    assert "--encoding" in capsys.readouterr().err
    assert read_graph(**paths, encoding=encoding).class_names == tuple(CLASSES)


@pytest.mark.parametrize(("labels", "right"), [([0, 1, -1], [0, 1, -1]), ([1, -1, 1], [1, 0, 1])])
def test_arrays_agree_on_what_is_unknown(tmp_path, labels, right):
    network = nx.path_graph(3)
    nx.set_node_attributes(network, dict(enumerate(labels)), "y")
    np.savez(tmp_path / "a.npz", edge_index=[[0], [1]], y=labels)
    for graph in (
        Graph.from_edges([(0, 1)], labels),
        Graph.from_networkx(network, "y"),
        Graph.from_pyg(Data(edge_index=torch.tensor([[0], [1]]), y=torch.tensor(labels))),
        read_graph(tmp_path / "a.npz"),
    ):
        assert graph.labels.tolist() == right


def test_from_pyg_says_what_it_leaves_and_what_it_cannot_take():
    x, ends, y = torch.eye(3), torch.tensor([[0], [2]]), torch.tensor([0, 1, 1])
    graph = Graph.from_pyg(Data(x.bfloat16(), ends, y=y, train_mask=y > 0, edge_weight=x[0, :1]))
    np.testing.assert_array_equal(graph.features.toarray(), x)
    assert [note.split()[0] for note in graph.notes] == ["Rare", "Masks", "Edge"]
    with pytest.raises(RcpError, match="`y` has 2 classes for the 3 nodes"):
        Graph.from_pyg(Data(x, ends, y=y[:2]))
    with pytest.raises(RcpError, match="several kinds of nodes"):
        Graph.from_pyg(HeteroData())


def masks(count):
    return {
        f"{part}_mask": np.arange(count) % 3 == at
        for at, part in enumerate(("train", "val", "test"))
    }


def test_masks_and_split_columns_are_honoured_and_are_no_features(tmp_path):
    right = np.array([Part.TRAIN, Part.VALIDATION, Part.TEST])[ROWS % 3]
    for columns in (masks(90), {"fold": np.array(["train", "dev", "Test"])[ROWS % 3]}):
        np.testing.assert_array_equal(read(tmp_path, NODES.assign(**columns)).given_parts, right)
        random = read(tmp_path, NODES.assign(**columns), split_column="")
        assert random.fingerprint == read(tmp_path).fingerprint
    words = read(tmp_path, NODES.assign(train=ROWS % 7 == 0, test=ROWS % 5 == 0))
    assert words.given_parts is None
    np.savez(tmp_path / "a.npz", edge_index=[[0], [1]], y=ROWS % 2, **masks(90))
    np.testing.assert_array_equal(read_graph(tmp_path / "a.npz").given_parts, right)
    path = save(tmp_path, model=MODEL.assign(**masks(300)))["model"]
    for given in (None, "train_mask"):
        assert read_model(path, trained_column=given).trained.tolist() == [True, True, False] * 100


def output(names, values=SHARES, labels=MODEL["label"], **others):
    return pd.DataFrame(values, columns=names).assign(label=labels, **others)


COUNTS = pd.Series(CODES).where(CODES >= 0)  # which pandas writes as 1.0
GUESS = SHARES.argmax(axis=1)


@pytest.mark.parametrize(
    ("table", "logits", "error"),
    [
        (output(CLASSES, SHARES.round(3)), False, 2e-3),
        (output(CLASSES, SHARES.round(2)), False, 2e-2),
        (output(CLASSES, (100 * SHARES).round()), False, 2e-2),
        (output(CLASSES, np.char.mod("%.1f%%", 100 * SHARES)), False, 2e-3),
        (output(["p0", "p1", "p2"], labels=COUNTS, price=1.5 + GUESS), False, 0),
        (output([f"prediction_{n}" for n in range(3)], labels=COUNTS, prediction=GUESS), False, 0),
        (output([f".pred_{name}" for name in CLASSES]), False, 0),
        (output([f"P({name})" for name in CLASSES]).rename(columns={"label": "pet"}), False, 0),
        (output(CLASSES, np.log(SHARES), degree=GUESS + 7), True, 1e-12),
        (output([f"logit_{n}" for n in range(3)], np.log(SHARES), COUNTS, pred=GUESS), True, 1e-12),
    ],
)
def test_probabilities_as_models_export_them(tmp_path, table, logits, error):
    graph = read_model(**save(tmp_path, model=table), logits=logits)
    np.testing.assert_allclose(graph.own_output, SHARES, rtol=0, atol=error)
    np.testing.assert_allclose(graph.own_output.sum(axis=1), 1)
    np.testing.assert_array_equal(graph.labels, CODES)


def test_two_classes_as_truths_or_as_one_sigmoid(tmp_path):
    p, truth = SHARES[:, 1], CODES == 1
    words = np.where(truth, "dog", "cat")
    for table, logits in (
        (output(["0", "1"], np.c_[1 - p, p], truth), False),
        (output(["p_dog"], p, truth.astype(int)), False),
        (output(["p_dog"], p, words), False),
        (output(["prob_cat"], 1 - p, words), False),
        (output(["score"], logit(p), truth), True),
    ):
        graph = read_model(**save(tmp_path, model=table), logits=logits)
        np.testing.assert_allclose(graph.own_output, np.c_[1 - p, p])
        np.testing.assert_array_equal(graph.labels, truth)


@pytest.mark.parametrize(
    ("table", "logits", "message"),
    [
        (MODEL.assign(truth=MODEL["label"]), False, "could be 'label', 'truth'"),
        (MODEL.rename(columns={"label": "predicted"}), False, "named like a prediction"),
        (output(CLASSES, np.log(SHARES), entropy=SHARES[:, 0]), True, "but not 'entropy'"),
        (output(["score"], SHARES[:, 0], np.where(CODES, "b", "c")), False, "Of which class"),
        (output(CLASSES, SHARES.round(2) * 0.9), False, "rounding cannot explain"),
    ],
)
def test_a_doubtful_model_is_asked_about(tmp_path, table, logits, message):
    with pytest.raises(RcpError, match=message):
        read_model(**save(tmp_path, model=table), logits=logits)


def test_a_label_that_always_agrees_with_the_model_is_pointed_out(tmp_path):
    graph = read_model(**save(tmp_path, model=MODEL.assign(label=np.array(CLASSES)[GUESS])))
    assert "Warning: 'label' is the model's top class in every row" in said(graph)


def test_probabilities_in_arrays(tmp_path):
    np.save(probabilities := tmp_path / "p.npy", SHARES)
    np.save(labels := tmp_path / "y.npy", CODES)
    np.savez(both := tmp_path / "both.npz", probs=SHARES, y=CODES)
    lines = put(tmp_path / "y.csv", csv(COUNTS.to_frame("y")))
    for graph in (
        *(read_model(probabilities, labels=y) for y in (labels, lines)),
        read_model(both),
    ):
        np.testing.assert_array_equal(graph.own_output, SHARES)
        np.testing.assert_array_equal(graph.labels, CODES)
    with pytest.raises(RcpError, match="--labels"):
        read_model(probabilities)


def graphml(keys, nodes, edge=""):
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/x">'
        f'{keys}<graph edgedefault="undirected">'
        + "".join(f'<node id="{at}">{node}</node>' for at, node in enumerate(nodes))
        + f'<edge source="0" target="1"/><edge source="1" target="2" {edge}/></graph></graphml>'
    )


def gexf(attribute, inside):
    nodes = "".join(
        f'<node id="{at}"><attvalues><attvalue for="c" value="{kind}"/>{inside}</node>'
        for at, kind in enumerate("abb")
    )
    return (
        '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz"><graph><attributes '
        f'class="node"><attribute id="c" title="class" type="string"/>{attribute}</attributes>'
        f'<nodes>{nodes}</nodes><edges><edge source="0" target="1"/><edge source="1" target="2" '
        'type="mutual"/></edges></graph></gexf>'
    )


def gml(*values):
    nodes = (f'node [ id {at} class "{"abb"[at]}" {value} ]' for at, value in enumerate(values))
    edges = "edge [ source 0 target 1 ] edge [ source 1 target 2 ]"
    return f'Creator "x" graph\n[ {" ".join(nodes)} {edges} ]'


KEY = '<key id="c" for="{}" attr.name="class" attr.type="string">{}</key>'
A, B = (f'<data key="c">{kind}</data>' for kind in "ab")
DRAWN = '<data key="g"><y:ShapeNode><y:Geometry x="{0}.5" y="{0}.1"/></y:ShapeNode></data>'
YED = KEY.format("node", "<default/>") + '<key for="node" id="g" yfiles.type="nodegraphics"/>'


@pytest.mark.parametrize(
    ("ending", "text", "labels"),
    [
        ("graphml", graphml(KEY.format("all", "<default>a</default>"), ["", B, B]), [0, 1, 1]),
        (
            "graphml",
            graphml(YED, [A + DRAWN.format(1), B + DRAWN.format(2), DRAWN.format(3)]),
            [0, 1, -1],
        ),
        ("graphml", graphml(KEY.format("node", ""), [A, B, B], 'directed="true"'), [0, 1, 1]),
        (
            "graphml",
            graphml(
                KEY.format("node", ""), ['<data key="labels">:P</data>' + one for one in (A, B, B)]
            ),
            [0, 1, 1],
        ),
        ("gexf", gexf("", '</attvalues><viz:color hex="#FF7700"/>'), [0, 1, 1]),
        (
            "gexf",
            gexf(
                '<attribute id="k" title="k" type="short"/>',
                '<attvalue for="k" value="3"/></attvalues>',
            ),
            [0, 1, 1],
        ),
        ("gml", gml(*(f'_pos "{at}.5, 2.0" graphics [ x {at} ]' for at in range(3))), [0, 1, 1]),
    ],
    ids=["default", "yEd", "directions", "undeclared key", "hex colour", "short", "_keys"],
)
def test_graph_files_as_other_programs_write_them(tmp_path, ending, text, labels):
    graph = read_graph(put(tmp_path / f"a.{ending}", text))
    assert (graph.class_names, graph.labels.tolist(), graph.num_edges) == (("a", "b"), labels, 2)
    assert "No features" in said(graph)


def test_gml_numbers_as_igraph_writes_them(tmp_path):
    graph = read_graph(
        put(tmp_path / "a.gml", gml("p 1e-05", "p NaN", "p 2")), label_column="class"
    )
    assert list(graph.raw) == ["id", "class", "p"]
    assert graph.raw["p"].numbers.tolist() == [0.00001, 2]


def test_a_hidden_sheet_is_not_the_table_and_one_workbook_may_be_both_tables(tmp_path):
    path = workbook(tmp_path / "a.xlsx", ["old"], old=NODES[:9], now=NODES, links=EDGES)
    clean = read(tmp_path).fingerprint
    assert read_graph(nodes=path, **save(tmp_path, edges=EDGES)).fingerprint == clean
    assert read_graph(nodes=path, edges=path).fingerprint == clean
    with pytest.raises(RcpError, match="needs a sheet of nodes, and a sheet of edges"):
        read_graph(workbook(tmp_path / "b.xlsx", now=NODES))


def test_a_matrix_follows_counted_ids_in_any_order_of_rows(tmp_path):
    files = WRITERS["Matrix Market"](GARDEN, tmp_path)
    clean = read_graph(**files)
    put(files["nodes"], csv(GARDEN.nodes()[::-1]))
    assert (read_graph(**files).adjacency != clean.adjacency[::-1, ::-1]).nnz == 0


def test_an_ogb_folder_brings_its_split_years_and_names(tmp_path):
    parts = {"train": np.arange(30), "valid": np.arange(30, 40), "test": np.arange(59, 41, -1)}
    years = 1990 + np.arange(60) // 2
    folder = ogb(GARDEN, tmp_path / "ogbn_garden", parts, years, ["cs ai", "cs db", "cs cv"])
    graph, by_year = read_graph(folder), read_graph(folder, time_column="year")
    right = np.repeat([Part.TRAIN, Part.VALIDATION, Part.UNUSED, Part.TEST], [30, 10, 2, 18])
    np.testing.assert_array_equal(graph.given_parts, right)
    assert (graph.class_names, graph.features.shape) == (("cs ai", "cs db", "cs cv"), (60, 5))
    assert graph.raw["year"].texts().tolist() == list(map(str, years))
    assert (by_year.given_parts, by_year.times.tolist()) == (None, years.tolist())
    pd.DataFrame(GARDEN.vectors[1:]).to_csv(folder / "raw/node-feat.csv.gz", header=False)
    with pytest.raises(RcpError, match=r"node-feat.csv.gz of ogbn_garden should have 60 rows"):
        read_graph(folder)
    with pytest.raises(RcpError, match="must be an OGB node dataset"):
        read_graph(tmp_path)
