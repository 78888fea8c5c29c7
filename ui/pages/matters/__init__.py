"""The page What matters."""
