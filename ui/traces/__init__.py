"""Conformal training on the plane, epoch by epoch, for the Playground and the lessons."""
