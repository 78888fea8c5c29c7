"""Results as HTML reports, with the commands that reproduce them."""
