"""An approximate test of conditional independence for measurements and categories alike.

`screen` finds what an additive regression leaves unexplained, and `confirm` tries to explain that
away. An array has a row for each feature and a column for each observation.
"""
