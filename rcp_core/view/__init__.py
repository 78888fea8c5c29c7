"""Sets as people see them, in the app and in a notebook: chips, colours and the graph view."""
