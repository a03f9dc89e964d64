"""Correlations with their sampling error, and tests of the rank of a block of them."""
