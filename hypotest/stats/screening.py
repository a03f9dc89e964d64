"""What can be said of conditional independence without simulation.

Two tail bounds settle strong dependence. An approximate p-value says where a permutation test is
worth its time.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from hypotest.core.arrays import Floats
from hypotest.stats.divergence import gamma_log_tail
from hypotest.stats.null_moments import null_moments
from hypotest.stats.strata import Strata

BOUND_SHARE = 0.002
# numpy draws hypergeometric values only from smaller totals.
LARGEST_DRAWN = 10**9 - 1
# A stratum of more rows allows a p-value that no float can hold.
_AMPLE_ROWS = 1100
_NEAR_CHI_SQUARE = 0.05


class Screening(NamedTuple):
    """`p` is valid but cautious. There is no `approximate_p` where no table could be drawn.

    That is close if the table `is_chi_square`, as well-filled ones are.
    `least_p` is the smallest that two balanced binary variables could give in such strata. The
    rest describes the summed information under independence.
    """

    p: float
    approximate_p: float | None
    is_chi_square: bool
    least_p: float
    null_mean: float
    null_variance: float


def screen(strata: Strata) -> list[Screening]:
    """One for each table."""
    mean, variance = null_moments(strata)
    moments = np.array([strata.by_table(mean), strata.by_table(variance)])
    half = strata.by_table(strata.degrees_of_freedom) / 2
    is_chi_square = (np.abs(moments - half).max(axis=0) <= _NEAR_CHI_SQUARE * half).tolist()
    is_drawn = strata.sizes <= LARGEST_DRAWN
    parts = (strata.information, mean, variance, strata.trend, strata.trend_variances)
    drawn = (
        strata.by_table(part * is_drawn).tolist() for part in (strata.degrees_of_freedom, *parts)
    )
    guesses = map(_guess, strata.is_ordered.tolist(), is_chi_square, *drawn)
    bounds = map(
        _tail_bound,
        strata.by_table(strata.information).tolist(),
        strata.by_table(strata.information, np.maximum).tolist(),
        (strata.levels.prod(axis=1) - 1).tolist(),
        np.maximum(strata.by_table((strata.sizes > 1).astype(np.int64)), 1).tolist(),
    )
    least = np.exp(-strata.by_table(_log_ways().take(strata.sizes.astype(np.int64), mode="clip")))
    return list(map(Screening, bounds, guesses, is_chi_square, least.tolist(), *moments.tolist()))


def uses_trend(is_ordered: bool, freedom: float) -> bool:
    """With one degree of freedom, all dependence is a trend and G finds it."""
    return is_ordered and freedom > 1


def _guess(
    is_ordered: bool,
    is_chi_square: bool,
    freedom: float,
    information: float,
    mean: float,
    variance: float,
    trend: float,
    trend_variance: float,
) -> float | None:
    if not freedom:
        return None
    spread, mean = math.sqrt(variance) + 1e-7, max(mean, 1e-12)
    scale = spread / (3 * mean)
    z = (math.cbrt(max(information, 0) / mean) - 1 + scale**2) / scale
    # Well-filled tables give a gamma variable. Thin ones may not be skewed at all, and halfway to
    # the normal errs towards simulating.
    if not is_chi_square:
        z = (z + (information - mean) / spread) / 2
    guess = float(ndtr(-z))
    if not uses_trend(is_ordered, freedom):
        return guess
    of_trend = 2 * float(ndtr(-abs(trend) / (math.sqrt(trend_variance) + 1e-7)))
    return min(1.0, 2 * min(guess, of_trend))


def _tail_bound(total: float, largest: float, shape: int, many: float) -> float:
    """On the sum and on the largest: a stratum's information is under n KL(empirical || true)."""
    log_p = min(
        gamma_log_tail(total, shape * many), gamma_log_tail(largest, shape) + math.log(many)
    )
    return min(1.0, math.exp(log_p) / BOUND_SHARE)


@cache
def _log_ways() -> Floats:
    """By the number of rows: the ways to split them in half, where the halves are not named."""
    rows = np.arange(_AMPLE_ROWS + 1)
    factorials, half = np.log(np.maximum(rows, 1)).cumsum(), rows // 2
    ways = factorials - factorials[half] - factorials[rows - half]
    return np.asarray(ways - math.log(2) * (rows == 2 * half))
