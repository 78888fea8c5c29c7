"""Results as files to take away: tables, GraphML and LaTeX."""
