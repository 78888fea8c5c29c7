"""Rebuild rcp_core/data/datasets/files/pubmed-years.npz.

    python scripts/make_pubmed_years.py pubmed.npz years.csv

pubmed.npz holds the Planetoid files (Yang et al. 2016) as compressed rows, in Planetoid's order of
nodes. years.csv has the columns `node` and `year`, in that order of nodes, from PubMed-Temporal.
rcp_core/data/datasets/files/README.md has their credits and terms.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from rcp_core.data.matrices import from_arrays

TARGET = Path(__file__).parents[1] / "rcp_core" / "data" / "datasets" / "files" / "pubmed-years.npz"
CLASS_OF_SIZE = {4103: "Experimental", 7875: "Type 1", 7739: "Type 2"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("years", type=Path)
    arguments = parser.parse_args()
    with np.load(arguments.graph, allow_pickle=False) as file:
        links, words, labels = from_arrays(file, "adj"), from_arrays(file, "attr"), file["labels"]
    years = pd.read_csv(arguments.years, index_col="node")["year"].loc[range(len(labels))]
    np.savez_compressed(
        TARGET,
        allow_pickle=False,
        edges=np.column_stack(sparse.triu(links + links.T, 1).coords).astype(np.int16),
        words=np.packbits(
            words.toarray() > 0, axis=1
        ),  # present or not, as the graph pubmed has them
        labels=labels.astype(np.int8),
        class_names=np.array([CLASS_OF_SIZE[size] for size in np.bincount(labels).tolist()]),
        years=years.to_numpy(np.int16),
    )


if __name__ == "__main__":
    main()
