"""One-sided Clopper-Pearson limits for a proportion, at error rates given as logs.

scipy's inverse beta function returns NaN or a wrong value at some extreme arguments. So each
limit is verified with the forward function, and gives way to a Chernoff or Hoeffding
limit if it fails.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincc, betainccinv, betaincinv

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import SMALLEST_P

# Past this a Chernoff limit is nearly as tight, and far quicker.
_SMALLEST_EXACT = math.log(1e-30)


def lower_limit(hits: ArrayLike, trials: ArrayLike, log_error: float) -> Floats:
    x, n = np.asarray(hits, np.float64), np.asarray(trials, np.float64)
    some = np.maximum(x, 1)
    limit = np.maximum(x - np.sqrt(-2 * x * log_error), x * np.exp(log_error / some - 1)) / n
    limit = np.maximum(limit, x / n - np.sqrt(-log_error / (2 * n)))
    if log_error > _SMALLEST_EXACT:
        error = math.exp(log_error)
        exact = betaincinv(some, n - some + 1, error)
        verified = (betainc(some, n - some + 1, exact) <= error * 1.0001) & (x > 0)
        limit = np.where(verified, np.maximum(exact, limit), limit)
    return np.asarray(limit, np.float64)


def upper_limit(hits: ArrayLike, trials: ArrayLike, log_error: float) -> Floats:
    x, n = np.asarray(hits, np.float64), np.asarray(trials, np.float64)
    limit = np.minimum(1.0, (x - log_error + np.sqrt(log_error**2 - 2 * x * log_error)) / n)
    limit = np.minimum(limit, x / n + np.sqrt(-log_error / (2 * n)))
    if log_error > _SMALLEST_EXACT:
        error, misses = math.exp(log_error), np.maximum(n - x, 1)
        exact = betainccinv(x + 1, misses, error)
        verified = (betaincc(x + 1, misses, exact) <= error * 1.0001) & (x < n)
        limit = np.where(verified, np.minimum(exact, limit), limit)
    return np.asarray(limit, np.float64)


def smallest_level(rejects_at: Callable[[float], bool]) -> float:
    """The p-value of a test that is given as a yes or no at each log level."""
    low, high = math.log(SMALLEST_P), 0.0
    if rejects_at(_SMALLEST_EXACT):
        high = _SMALLEST_EXACT
        if rejects_at(low):
            return 0.0
    elif not rejects_at(high):
        return 1.0
    while high - low > 1e-3:
        middle = (low + high) / 2
        low, high = (low, middle) if rejects_at(middle) else (middle, high)
    return math.exp(high)
