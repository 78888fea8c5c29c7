"""A new score and a new PyG model, against the paper's method on shared splits."""

import torch
from torch_geometric.nn import GraphSAGE

from rcp_core import Settings, compare, load_graph


def margin(probabilities):  # low means plausible
    return probabilities.max(axis=1, keepdims=True) - 2 * probabilities


def sage(graph, split, seed):  # this graph lacks the calibration and test labels
    torch.manual_seed(seed)
    x, y = torch.tensor(graph.features.toarray()), torch.tensor(graph.labels)
    edges, known = torch.tensor(graph.adjacency.toarray()).nonzero().T, split.train
    model = GraphSAGE(x.shape[1], 16, 2, graph.num_classes, dropout=0.5)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02, weight_decay=5e-4)
    for _ in range(40):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(x, edges)[known], y[known]).backward()
        optimiser.step()
    return model.eval()(x, edges).double().softmax(dim=1)


methods = {"paper": Settings(), "sage": sage}
table = compare(load_graph("synthetic", size=1000), methods, scores=["thr", margin], runs=3)
print(table[["method", "score", "coverage", "size", "change_low", "change_high", "verdict"]])
