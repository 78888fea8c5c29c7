"""Runs: training them, keeping them, queueing them and summarising them."""
