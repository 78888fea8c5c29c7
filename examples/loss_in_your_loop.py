"""Train a PyTorch Geometric model of your own with the conformal size loss."""

import torch
from torch_geometric.nn import GCN

from rcp_core import conformal_loss, conformal_threshold, load_graph, score_matrix

SIZE_WEIGHT = 1.0  # λ

torch.manual_seed(0)
cora = load_graph("cora")
x, y = torch.tensor(cora.features.toarray()), torch.tensor(cora.labels)
edge_index = torch.tensor(cora.adjacency.toarray()).nonzero().T
# The size loss reads the labels of `correction`, so those nodes may not calibrate either.
train, correction, calibration, test = torch.randperm(len(y)).split([550, 450, 850, 858])

model = GCN(x.shape[1], 16, num_layers=2, out_channels=cora.num_classes)
optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
for _ in range(40):
    optimiser.zero_grad()
    logits = model(x, edge_index)
    loss = torch.nn.functional.cross_entropy(logits[train], y[train])
    loss += SIZE_WEIGHT * conformal_loss(logits[correction], y[correction], alpha=0.1, tau=0.1)
    loss.backward()
    optimiser.step()

probabilities = model.eval()(x, edge_index).double().softmax(dim=1).detach()
scores = score_matrix(probabilities.numpy(), "rank")
sets = scores <= conformal_threshold(scores[calibration, y[calibration]], alpha=0.1)
coverage = sets[test, y[test]].mean()
print(f"coverage {coverage:.3f}, mean size {sets[test].sum(axis=1).mean():.2f}")
