"""The usual corrector's epoch on a CPU, in NumPy, with gradients derived by hand.

On a small graph, autograd spends most of an epoch on the overhead of some 130 operations. This
computes the same numbers, and is tested against it. Any other corrector or device uses autograd.
"""
