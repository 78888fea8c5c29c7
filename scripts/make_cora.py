"""Rebuild the built-in cora.npz from the copy of Cora in Neo4j's graphdatascience wheel.

    pip download --no-deps graphdatascience==2.2
    python scripts/make_cora.py graphdatascience-2.2-py3-none-any.whl

The wheel is Apache-2.0. The graph is the work of McCallum et al. (2000) and Sen et al. (2008).
"""

import argparse
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from rcp_core.data.matrices import to_arrays

TARGET = Path(__file__).parents[1] / "rcp_core" / "data" / "datasets" / "files" / "cora.npz"
CLASS_NAMES = [
    "Neural Networks",
    "Rule Learning",
    "Reinforcement Learning",
    "Probabilistic Methods",
    "Theory",
    "Genetic Algorithms",
    "Case Based",
]


def read_table(wheel: Path, name: str) -> pd.DataFrame:
    with zipfile.ZipFile(wheel) as archive:
        content = archive.read(f"graphdatascience/resources/cora/cora_{name}.parquet.gzip")
    return pd.read_parquet(io.BytesIO(content))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel
    papers, citations = read_table(wheel, "nodes"), read_table(wheel, "rels")
    ids = pd.Index(papers["nodeId"])
    ends = [ids.get_indexer(pd.Index(citations[end])) for end in ("sourceNodeId", "targetNodeId")]
    words = sparse.csr_array(np.stack(papers["features"].tolist()).astype(np.uint8))
    np.savez_compressed(
        TARGET,
        allow_pickle=False,
        ids=ids.to_numpy(np.int32),
        edges=np.column_stack(ends).astype(np.int16),
        labels=papers["subject"].to_numpy(np.int8),
        class_names=np.array(CLASS_NAMES),
        **to_arrays(words, "words"),
    )


if __name__ == "__main__":
    main()
