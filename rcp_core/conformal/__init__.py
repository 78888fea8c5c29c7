"""From probabilities to scores, thresholds, sets and their metrics. No torch, no I/O."""
