"""The learners for a number. They train on scaled values, and answer in the target's units."""
