"""From probabilities to scores, p-values and sets. Arrays only: no graph, no torch, no I/O."""
