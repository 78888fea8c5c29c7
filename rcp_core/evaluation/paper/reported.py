"""The figures in Tables 3 to 5 of Wang, Zhou and Luo (2025), arXiv 2501.02767."""

import pandas as pd

GRAPHS = ("cora-ml", "dblp", "citeseer", "pubmed", "computers", "photo", "cs", "physics")
CALIBRATORS = ("ts", "vs", "ets", "cagcn", "gats")
# The sets behind each method's figures. For the baselines that is our reading of CF-GNN's code.
SCORE_OF = {
    **dict.fromkeys(CALIBRATORS, "uncalibrated"),
    "cf-gnn": "aps-fixed",
    "rcp-gnn": "rank",
    "rcp-thr": "thr",
    "rcp-aps": "aps-fixed",
    "no-conftr": "rank",
}

TABLE_3 = {  # coverage at α = 0.05, on GRAPHS
    "ts": (0.946, 0.920, 0.952, 0.899, 0.929, 0.962, 0.957, 0.969),
    "vs": (0.944, 0.921, 0.951, 0.899, 0.932, 0.963, 0.958, 0.969),
    "ets": (0.947, 0.920, 0.953, 0.899, 0.930, 0.964, 0.958, 0.969),
    "cagcn": (0.939, 0.922, 0.949, 0.898, 0.926, 0.956, 0.954, 0.968),
    "gats": (0.939, 0.921, 0.951, 0.898, 0.925, 0.957, 0.957, 0.968),
    "cf-gnn": (0.952, 0.952, 0.953, 0.953, 0.952, 0.953, 0.952, 0.952),
    "rcp-gnn": (0.950, 0.950, 0.951, 0.950, 0.951, 0.951, 0.950, 0.950),
}
TABLE_4_GRAPHS = ("cora-ml", "dblp", "citeseer", "computers", "photo")
TABLE_4 = {  # size at α = 0.1
    "ts": (1.37, 1.19, 1.14, 1.31, 1.15),
    "vs": (1.36, 1.20, 1.15, 1.25, 1.13),
    "ets": (1.37, 1.19, 1.14, 1.30, 1.15),
    "cagcn": (1.41, 1.18, 1.19, 1.22, 1.14),
    "gats": (1.33, 1.18, 1.16, 1.28, 1.12),
    "cf-gnn": (1.72, 1.23, 0.99, 1.81, 1.66),
    "rcp-gnn": (1.18, 1.17, 0.97, 1.20, 1.04),
}
TABLE_5_GRAPHS = ("cora-ml", "citeseer", "photo")
TABLE_5_COVERAGE = {  # at α = 0.05
    "rcp-thr": (0.954, 0.953, 0.953),
    "rcp-aps": (0.952, 0.952, 0.953),
    "no-conftr": (0.950, 0.951, 0.951),
    "rcp-gnn": (0.950, 0.951, 0.951),
}
TABLE_5_SIZE = {
    "rcp-thr": (1.65, 1.57, 1.26),
    "rcp-aps": (2.32, 1.86, 1.87),
    "no-conftr": (2.08, 1.97, 2.00),
    "rcp-gnn": (1.92, 1.26, 1.23),
}


def beside_the_paper(table: pd.DataFrame) -> pd.DataFrame:
    """Add paper_coverage and paper_size by dataset, method, score and α, where it has them."""
    keys = ["dataset", "method", "score", "alpha"]
    cells = [
        (graph, method, SCORE_OF[method], alpha, column, value)
        for rows, graphs, alpha, column in (
            (TABLE_3, GRAPHS, 0.05, "paper_coverage"),
            (TABLE_4, TABLE_4_GRAPHS, 0.1, "paper_size"),
            (TABLE_5_COVERAGE, TABLE_5_GRAPHS, 0.05, "paper_coverage"),
            (TABLE_5_SIZE, TABLE_5_GRAPHS, 0.05, "paper_size"),
        )
        for method, values in rows.items()
        for graph, value in zip(graphs, values, strict=True)
    ]
    reported = pd.DataFrame(cells, columns=[*keys, "column", "value"])
    return table.merge(reported.pivot_table("value", keys, "column"), how="left", on=keys)
