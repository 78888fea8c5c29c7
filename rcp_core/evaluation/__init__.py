"""Measuring sets: re-splits, curves, metrics, comparisons and the choice of settings."""
