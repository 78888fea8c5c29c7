"""Add prediction sets to a PyTorch Geometric model of your own."""

import torch
from torch_geometric.nn import GCN

from rcp_core import conformal_threshold, load_graph, score_matrix

# Your graph and your model, trained as usual.
torch.manual_seed(0)
cora = load_graph("cora")
x, y = torch.tensor(cora.features.toarray()), torch.tensor(cora.labels)
edge_index = torch.tensor(cora.adjacency.toarray()).nonzero().T
train, calibration, test = torch.randperm(len(y)).split([700, 1000, 1008])

model = GCN(x.shape[1], 16, num_layers=2, out_channels=cora.num_classes)
optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
for _ in range(40):
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(model(x, edge_index)[train], y[train]).backward()
    optimiser.step()

# The sets. The calibration nodes are a random sample that the model has never trained on.
probabilities = model.eval()(x, edge_index).double().softmax(dim=1).detach()
scores = score_matrix(probabilities.numpy(), "rank")
threshold = conformal_threshold(scores[calibration, y[calibration]], alpha=0.1)
sets = scores <= threshold  # (nodes, classes): True where the class is in the node's set

coverage = sets[test, y[test]].mean()
print(f"coverage {coverage:.3f}, mean size {sets[test].sum(axis=1).mean():.2f}")
