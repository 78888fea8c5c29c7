"""RCP-Plus: a corrector that reads the neighbours' labels, and is trained by cross-fitting.

`folds` trains networks that each leave some known labels out. `evidence` turns their outputs and
the known labels into a few numbers for each node and class. `stacker` learns their weights.
"""
