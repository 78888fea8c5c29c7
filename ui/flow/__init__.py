"""The path from an upload to decisions, which the steps of Your data share."""
