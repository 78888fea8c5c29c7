import dataclasses
import functools
import http.server
import io
import socket
import threading

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from torch_geometric.datasets import Amazon, CitationFull, Coauthor
from torch_geometric.io import read_npz

from rcp_core import RcpError, load_graph
from rcp_core.base.progress import silent
from rcp_core.data.datasets import published
from rcp_core.data.datasets.built_in import digit_pictures
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.data.matrices import to_arrays

PUBLISHED = {
    name: row.source for name, row in DATASETS.items() if isinstance(row.source, PublishedFile)
}


def test_cora_is_the_real_one(cora):
    assert (cora.num_nodes, cora.num_edges, cora.features.shape[1]) == (2708, 5278, 1433)
    counts = dict(zip(cora.class_names, np.bincount(cora.labels), strict=True))
    assert (counts["Neural Networks"], counts["Rule Learning"], len(counts)) == (818, 180, 7)


def test_cora_agrees_with_the_linqs_files(cora, paper_folder):
    path = paper_folder.parent / "user-files" / "cora-linqs" / "cora.content"
    if not path.exists():
        pytest.skip("the LINQS copy of Cora is not beside RCP_DATA_DIR")
    table = pd.read_csv(path, sep="\t", header=None, index_col=0).loc[cora.node_ids.astype(int)]
    assert table.iloc[:, -1].str.replace("_", " ").tolist() == [
        cora.class_names[k] for k in cora.labels
    ]
    np.testing.assert_array_equal(table.iloc[:, :-1], cora.features.toarray())


def test_digits_never_see_the_lower_half(monkeypatch):
    graph, (pictures, labels) = load_graph("digits"), digit_pictures()
    pictures[:, 4:] = 0
    monkeypatch.setattr(
        "rcp_core.data.datasets.built_in.digit_pictures", lambda: (pictures, labels)
    )
    assert load_graph("digits").fingerprint == graph.fingerprint
    assert graph.class_names == tuple("0123456789")
    assert graph.adjacency.sum(axis=1).min() == 5


@pytest.mark.parametrize("homophily", [0, 0.3, 1])
def test_synthetic_follows_its_parameters(homophily):
    graph = load_graph("synthetic", size=3001, classes=6, homophily=homophily, noise=0.5)
    sources, targets = graph.adjacency.nonzero()
    assert (graph.labels[sources] == graph.labels[targets]).mean() == pytest.approx(
        homophily, abs=0.02
    )
    assert (graph.num_nodes, graph.num_classes) == (3001, 6)
    assert graph.features.toarray()[graph.labels == 0].std(axis=0).mean() == pytest.approx(
        0.5, abs=0.02
    )


def test_parameters_belong_to_synthetic():
    with pytest.raises(RcpError, match="cora has no parameter size"):
        load_graph("cora", size=100)


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_graphs_equal_pygs_reading(name, paper_folder):
    path = paper_folder / PUBLISHED[name].filename
    if not path.exists():
        pytest.skip(f"{path.name} is not in RCP_DATA_DIR")
    ours, theirs = load_graph(name), read_npz(str(path))
    np.testing.assert_array_equal(np.stack(ours.adjacency.nonzero()), theirs.edge_index)
    np.testing.assert_array_equal(ours.labels, theirs.y)
    assert (ours.features != sparse.csr_array(theirs.x.numpy())).nnz == 0


def test_addresses_are_pygs():
    for source in PUBLISHED.values():
        name = source.filename
        assert source.url in (
            CitationFull.url.format(name[:-4]),
            Amazon.url + name,
            Coauthor.url + name,
        )


def npz(**changes):
    links = sparse.csr_array(np.array([[1.0, 1, 0], [0, 0, 2], [0, 0, 0]]))
    words = sparse.csr_array(np.array([[0.5, 0], [0, 3], [1, 1]]))
    arrays = to_arrays(links, "adj") | to_arrays(words, "attr") | {"labels": np.array([0, 1, 0])}
    file = io.BytesIO()
    np.savez(file, **arrays | changes)
    return file.getvalue()


@pytest.fixture
def served(tmp_path, empty_cache, monkeypatch):
    """A file on a local web server, and the source that downloads it."""
    empty_cache()
    monkeypatch.delenv("RCP_DATA_DIR", raising=False)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/tiny.npz"
        yield tmp_path / "tiny.npz", PublishedFile(url, nodes=3, classes=2)
        server.shutdown()


def test_a_download_reports_progress_and_happens_once(served):
    file, source = served
    file.write_bytes(npz(idx_to_class=np.array({0: "pickled, as in the originals"})))
    shares = []
    graph = source.load("tiny", lambda _, share: shares.append(share))
    assert (graph.num_edges, shares[-1]) == (2, 1)
    assert graph.features.toarray().tolist() == [[1, 0], [0, 1], [1, 1]]
    file.unlink()
    assert source.load("tiny", silent).fingerprint == graph.fingerprint


BAD_FILES = {
    "missing": None,
    "web page": b"<html>Sign in</html>",
    "empty": b"",
    "cut off": npz()[:-200],
    "pickle": npz(labels=np.array([0, 1, None])),
    "another graph": npz(labels=np.array([0, 1, 2])),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_failed_download_is_explained_and_not_kept(served, kind):
    file, source = served
    if BAD_FILES[kind] is not None:
        file.write_bytes(BAD_FILES[kind])
    with pytest.raises(RcpError) as refusal:
        source.load("tiny", silent)
    assert source.url in str(refusal.value)
    assert f"put it in {source.download_path.parent}" in str(refusal.value)
    assert list(source.download_path.parent.iterdir()) == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 503 No\r\n\r\n", "HTTP 503 Service Unavailable."),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nPK", "closed before the file was whole"),
        (b"", "closed connection without response"),
        (None, "sent nothing for 0.2 s"),
    ],
)
def test_a_failed_download_names_its_cause(answer, cause, empty_cache, monkeypatch):
    def reply():
        with server.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(answer)

    empty_cache()
    with socket.create_server(("127.0.0.1", 0)) as server:
        if answer is None:
            monkeypatch.setattr(published, "TIMEOUT_SECONDS", 0.2)
        else:
            threading.Thread(target=reply, daemon=True).start()
        source = PublishedFile(f"http://127.0.0.1:{server.getsockname()[1]}/tiny.npz", 3, 2)
        with pytest.raises(RcpError, match=cause):
            source.download(silent)


def test_the_data_folder_comes_first_and_is_checked(served, monkeypatch):
    file, source = served
    source = dataclasses.replace(source, url=source.url.replace("/tiny", "/absent/tiny"))
    monkeypatch.setenv("RCP_DATA_DIR", str(file.parent))
    file.write_bytes(npz())
    assert source.load("tiny", silent).num_nodes == 3
    file.write_bytes(BAD_FILES["pickle"])
    with pytest.raises(RcpError, match="Pickled data is never read"):
        source.load("tiny", silent)


def test_pubmeds_classes_are_named_by_their_sizes(paper_folder):
    graph = load_graph("pubmed")
    sizes = dict(zip(graph.class_names, np.bincount(graph.labels), strict=True))
    assert sizes == {"Experimental": 4103, "Type 1": 7875, "Type 2": 7739}
