"""Graphs: their columns and features, their splits, and the built-in datasets."""
