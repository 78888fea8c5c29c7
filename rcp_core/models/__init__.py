"""Settings, methods, and the models that they train."""
