"""The few special functions that every run needs.

Importing scipy.special would add a third to a short run.
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from hypotest.core.counts import Floats

_FEWEST_FOR_SERIES = 9
_EULER = 0.5772156649015329
_TABLED = 32
_SMALL = np.arange(1.0, _TABLED)
_DIGAMMA_GAPS = _SMALL * ((1 / _SMALL).cumsum() - 1 / _SMALL - _EULER - np.log(_SMALL))


def normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


@lru_cache(maxsize=1024)
def normal_quantile(tail: float) -> float:
    """The z that has this chance above it."""
    return -NormalDist().inv_cdf(tail)


def t_quantile(tail: float, freedom: float) -> float:
    """Within 1% for tails over 1e-12, which is ample for the width of an interval."""
    z = normal_quantile(tail)
    if freedom >= max(_FEWEST_FOR_SERIES, z**2):
        return math.sqrt(freedom * math.expm1(z**2 * (freedom - 1.5) / (freedom - 1) ** 2))
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, tail))


def chi_square_quantile(tail: float, freedom: int) -> float:
    """Wilson and Hilferty's: within 1% at usual tails, and a little high at extreme ones."""
    variance = 2 / (9 * freedom)
    return freedom * max(0.0, 1 - variance + normal_quantile(tail) * math.sqrt(variance)) ** 3


def digamma_gap(counts: Floats) -> Floats:
    """n (ψ(n) - ln n) for whole numbers from 1. It nears -1/2."""
    series = -1 / 2 - (1 - 0.1 / counts**2) / (12 * counts)
    tabled = _DIGAMMA_GAPS.take(counts.astype(np.int64) - 1, mode="clip")
    return np.where(counts < _TABLED, tabled, series)
