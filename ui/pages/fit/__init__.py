"""Fit: the second step of Your data."""
