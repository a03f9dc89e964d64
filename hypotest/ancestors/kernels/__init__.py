"""The inner loops, whose work grows as 3^n.

Each comes twice with one signature: in numpy, which starts at once, and as plain loops for
numba, which run faster. Only `jit` imports numba, and only when it is called.
"""
