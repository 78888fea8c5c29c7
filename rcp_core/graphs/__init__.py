"""Graphs: the value itself, where they come from, their splits and their layouts."""
