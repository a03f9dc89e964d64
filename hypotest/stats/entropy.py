"""Entropies of a count table, in bits."""

import math

from scipy.special import entr

from hypotest.core.counts import Floats


def entropy(shares: Floats) -> Floats:
    """The sum of -p log2 p down each column."""
    bits: Floats = entr(shares).sum(axis=0) / math.log(2)
    return bits


def information(marginal_sum: Floats, joint: Floats, c: float) -> Floats:
    """I_c = Σ H(Y_i) / c - H(Y_1, ..., Y_k)."""
    return marginal_sum / c - joint
