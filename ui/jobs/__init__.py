"""Getting work done by the worker, and keeping its results in memory."""
