"""Rebuild rcp_core/data/datasets/files/articles.npz.

    python scripts/make_articles.py nodes.csv edges.csv.gz

nodes.csv has a row for each article: its `title`, its `subject`, and in `words` the common words
that occur in its opening. The edge table has the columns `source` and `target`, which hold titles.
rcp_core/data/datasets/files/README.md has their credits and terms.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

TARGET = Path(__file__).parents[1] / "rcp_core" / "data" / "datasets" / "files" / "articles.npz"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", type=Path)
    parser.add_argument("edges", type=Path)
    arguments = parser.parse_args()
    # "null" and "nan" are words here, and not missing values.
    nodes, links = (pd.read_csv(path, keep_default_na=False) for path in vars(arguments).values())
    ends = np.column_stack([pd.Index(nodes["title"]).get_indexer(links[end]) for end in links])
    assert ends.min() >= 0, "a link names an article that is not in the table of nodes"
    vectorizer = CountVectorizer(analyzer=str.split, binary=True)
    words = vectorizer.fit_transform(nodes["words"])
    labels, subjects = pd.factorize(nodes["subject"], sort=True)
    np.savez_compressed(
        TARGET,
        allow_pickle=False,
        titles=nodes["title"].to_numpy(str),
        edges=np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0).T.astype(np.int16),
        words=np.packbits(words.toarray() > 0, axis=1),
        vocabulary=vectorizer.get_feature_names_out().astype(str),
        labels=labels.astype(np.int8),
        class_names=subjects.to_numpy(str),
    )


if __name__ == "__main__":
    main()
