"""A p-value for conditional independence that holds whatever the missing cells were.

With f(n) = n ln n, the information T is Σ f(n_xyc) + Σ f(n_c) - Σ f(n_xc) - Σ f(n_yc). As f is
convex, what each of m added rows does to T can be bounded from the complete rows' counts. One of
the fillings is the truth, and there T has the tail of a sum of divergences.
"""

import math
from collections.abc import Sequence

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.stats.divergence import gamma_log_tail


def p_if_filled(table: Floats, has_gaps: Sequence[bool], information: float) -> float:
    """The pair are the last two axes. On one that `has_gaps`, the last level means missing.

    `information` is T of the complete rows, in nats.
    """
    complete = table[tuple(slice(-1 if gaps else None) for gaps in has_gaps)]
    added = float(table.sum() - complete.sum())
    least = information + _least_change(table, complete, has_gaps, added)
    *_, first, second = complete.shape
    strata = complete.sum(axis=(-2, -1))
    freedom = (first * second - max(first, second)) * min(strata.size, (strata > 0).sum() + added)
    return math.exp(gamma_log_tail(least, float(freedom)))


def _least_change(table: Floats, complete: Floats, has_gaps: Sequence[bool], added: float) -> float:
    changes = _step(complete) + _step(complete.sum(axis=(-2, -1), keepdims=True))
    for axis in (-2, -1):
        changes = changes - _step(complete.sum(axis, keepdims=True) + added - 1)
    # A row that lacks a value may be at any level of it.
    for axis in np.flatnonzero(has_gaps).tolist():
        changes = np.concatenate([changes, changes.min(axis, keepdims=True)], axis)
    changes[tuple(map(slice, complete.shape))] = 0
    return float((table * changes).sum())


def _step(counts: Floats) -> Floats:
    """f(n + 1) - f(n)."""
    return np.asarray(np.log1p(counts) + counts * np.log1p(1 / np.maximum(counts, 1)))
