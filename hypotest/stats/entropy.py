"""Entropies of a count table, in bits."""

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts


def entropy(shares: Floats) -> Floats:
    """The sum of -p log2 p down each column."""
    return np.asarray(entropy_terms(shares).sum(axis=0))


def entropy_terms(shares: Floats) -> Floats:
    return np.asarray(-shares * np.log2(np.maximum(shares, 1e-300)))


def plugin_entropies(counts: Counts) -> tuple[Floats, Floats]:
    """The sum of the marginal entropies, and the joint one."""
    return entropy(np.concatenate(counts.marginals) / counts.rows), entropy(
        counts.weights / counts.rows
    )


def information(marginal_sum: Floats, joint: Floats, c: float) -> Floats:
    """I_c = Σ H(Y_i) / c - H(Y_1, ..., Y_k)."""
    return marginal_sum / c - joint
