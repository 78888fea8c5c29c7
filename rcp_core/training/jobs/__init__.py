"""The queue and the worker processes that train for the app."""
