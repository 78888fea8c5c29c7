"""The paper that this project examines: its figures, our reproduction of them, and the report."""
