"""The graphs that can be loaded by name."""
