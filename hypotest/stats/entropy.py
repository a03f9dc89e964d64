"""Entropies of a count table, in bits."""

import math

from scipy.special import entr

from hypotest.core.counts import Floats


def entropy(shares: Floats) -> Floats:
    """The sum of -p log2 p down each column."""
    bits: Floats = entr(shares).sum(axis=0) / math.log(2)
    return bits
