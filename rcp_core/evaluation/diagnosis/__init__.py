"""What the average hides: single nodes, groups of nodes, chance, and broken assumptions.

These read the true classes of test nodes. They explain a result, and never feed a model.
"""
