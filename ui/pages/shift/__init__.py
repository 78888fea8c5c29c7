"""The page Shift."""
