"""An exact Monte Carlo p-value for a sum of independent parts, far below one over the draws.

Each part has an observed value and B drawn ones, which are exchangeable under the null. Parts are
independent, so all (B + 1)^parts ways to pick one value of each are equally likely to be the
observed one. The p-value is the share of them whose sum is as large, found by convolution.
"""

import math
from functools import reduce

import numpy as np

from hypotest.core.arrays import Floats

# An irrational number of steps, so that no tie falls on the edge between two.
_STEPS = 1000 * math.pi


def convolved_tail(values: Floats, observed: Floats, resolution: float, ties: float = 1.0) -> float:
    """P(|sum| >= |observed sum|), with one value picked at random from each column of `values`.

    Values are rounded to a grid no finer than `resolution`. The grid treats all rows alike, so
    this is exact for the rounded statistic if `observed` is one of them. A tie counts as `ties`,
    which keeps it exact if that is at least a uniform random number.
    """
    step = float(np.ptp(values, axis=0).sum()) / _STEPS + resolution
    steps = np.rint(values / step).astype(np.int64)
    lowest = steps.min(axis=0)
    chances = reduce(np.convolve, (np.bincount(part) / len(part) for part in (steps - lowest).T))
    beyond = np.abs(lowest.sum() + np.arange(len(chances))) - abs(np.rint(observed / step).sum())
    # One step short may be a tie that floating point has split.
    is_tie = (beyond == 0) | (beyond == -1)
    return min(1.0, float(chances[beyond > 0].sum() + ties * chances[is_tie].sum()))
