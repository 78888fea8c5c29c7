"""Reading users' files, and writing tables and graphs for them."""
