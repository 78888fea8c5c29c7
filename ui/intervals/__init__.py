"""The Explore pages for a number to predict. Each module stands in for the page of its name."""
