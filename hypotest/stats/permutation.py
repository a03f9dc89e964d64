"""A p-value for conditional independence that holds at any sample size.

A Monte Carlo permutation test within strata does the main work, on the G statistic and, for
ordered variables, on the trend too. Small shares of the level go to a pilot run of it and to two
tail bounds, which settle strong dependence at once.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, ndtr

from hypotest.core.counts import Floats
from hypotest.stats.convolution import convolved_tail
from hypotest.stats.divergence import gamma_log_tail
from hypotest.stats.random_tables import RandomTables
from hypotest.stats.strata import Strata

_MAIN_SHARE, _PILOT_SHARE, _BOUND_SHARE = 0.99, 0.006, 0.002
_MOST_PARTS = 32
_FEWEST_PILOT_DRAWS, _MOST_PILOT_DRAWS = 4, 32
# A pilot's p-value is worked out only where it could be small, and the bounds leave a doubt.
_PROMISING, _OVERWHELMING = 1e-3, 1e-30
# Draws expected to pass the observed value when the p-value is at the level.
_FEWEST_EXCEEDING, _MOST_EXCEEDING = 5, 100
_MOST_DRAWS = 2_000_000
# In cells drawn.
_SLIGHT_WORK, _PILOT_WORK, _MODEST_WORK, _BATCH_WORK = 4000, 20_000, 400_000, 1_000_000
_ASSURED_WORK, _MOST_WORK = 4_000_000, 60_000_000


@dataclass(frozen=True)
class Pilot:
    """`p` is valid but cautious, and `approximate_p` is from the normal distribution.

    The rest describes the summed information under independence; `null_variance` includes the
    error of `null_mean`.
    """

    p: float
    approximate_p: float | None
    null_mean: float
    null_variance: float


@dataclass(frozen=True)
class Simulation:
    """`is_cut_short` says that more draws than were allowed might have reached the level."""

    p: float
    work: int
    is_cut_short: bool = False


class PermutationTest:
    """The smaller p-value of `pilot` and `simulate` is valid, and so is either alone."""

    def __init__(self, strata: Strata) -> None:
        self._strata, self._tables = strata, RandomTables(strata)
        drawn = self._tables.drawn
        self._freedom = strata.degrees_of_freedom[drawn]
        # With one degree of freedom, all dependence is a trend and G finds it.
        self._statistics = 2 if strata.is_ordered and self._freedom.sum() > 1 else 1
        self._part_starts = np.unique(np.arange(_MOST_PARTS) * len(drawn) // _MOST_PARTS)
        self._observed = np.array([strata.information[drawn], strata.trend[drawn]])[:, None, :]
        self._rounding = 1e-7 + 1e-13 * float(strata.sizes[drawn].sum())

    def pilot(self, rng: np.random.Generator) -> Pilot:
        strata = self._strata
        # Strata too large to draw are large enough for the chi-square distribution.
        undrawn = float(strata.degrees_of_freedom.sum() - self._freedom.sum()) / 2
        if not self._tables.cells:
            return Pilot(_tail_bound(strata), None, undrawn, undrawn)
        wanted = max(_SLIGHT_WORK // self._tables.cells, _MOST_PILOT_DRAWS // self._spread)
        draws = min(max(wanted, _FEWEST_PILOT_DRAWS), _MOST_PILOT_DRAWS)
        values = self._tables.draw(draws, rng)
        mean = float(values[0].sum()) / draws
        variance = float(values[0].var(axis=0, ddof=1).sum()) * (1 + 1 / draws)
        information, trend = self._observed.sum(axis=(1, 2))
        trend_variance = strata.trend_variances[self._tables.drawn].sum()
        guesses = [
            ndtr((mean - information) / (math.sqrt(variance) + self._rounding)),
            2 * ndtr(-abs(trend) / (math.sqrt(trend_variance) + self._rounding)),
        ]
        guess = self._statistics * float(min(guesses[: self._statistics]))
        p = _tail_bound(strata)
        if guess < _PROMISING and p > _OVERWHELMING:
            values = self._tables.draw(max(draws, _PILOT_WORK // self._tables.cells), rng)
            p = min(p, self._p_value(self._parts(values)) / _PILOT_SHARE)
        return Pilot(p, min(1.0, guess), mean + undrawn, variance + undrawn)

    def simulate(self, level: float, rng: np.random.Generator) -> Simulation:
        """The number of draws follows from the margins and `level`. It stops early only to pass."""
        cells, own_level = self._tables.cells, level * _MAIN_SHARE / self._statistics
        needed = math.ceil(_FEWEST_EXCEEDING / own_level)
        wanted = max(needed, min(math.ceil(_MOST_EXCEEDING / own_level), _MODEST_WORK // cells))
        # Where strata are many, convolution makes few draws go far.
        affordable = max(_ASSURED_WORK, _MOST_WORK // self._spread) // cells
        most = max(_MOST_PILOT_DRAWS, min(wanted, affordable, _MOST_DRAWS))
        observed = np.abs(self._parts(self._observed).sum(axis=-1))
        batches, draws, exceeding = [], 0, np.zeros(self._statistics)
        while draws < most:
            size = max(_FEWEST_PILOT_DRAWS, _SLIGHT_WORK // cells, min(draws, _BATCH_WORK // cells))
            batches.append(self._parts(self._tables.draw(min(size, most - draws), rng)))
            draws += batches[-1].shape[1]
            exceeding += (np.abs(batches[-1].sum(axis=-1)) >= observed - self._rounding).sum(axis=1)
            if exceeding.min() >= 4 + 3 * own_level * draws:
                p = self._statistics * (exceeding.min() + 1) / (draws + 1)
                return Simulation(min(1.0, float(p) / _MAIN_SHARE), draws * cells)
        parts = np.concatenate(batches, axis=1)
        # Rare events tie often. Breaking ties at random spends the level, and the floor keeps p
        # from falling below the mid-p value by luck.
        ties = max(0.5, rng.random())
        p = min(1.0, self._p_value(parts, ties) / _MAIN_SHARE)
        # Counting the observed table among the draws puts a floor under p.
        is_cut_short = most < needed and self._tail(parts, ties) / _MAIN_SHARE <= level < p
        return Simulation(p, draws * cells, is_cut_short)

    @property
    def _spread(self) -> int:
        """How many strata as large as the largest would hold all the degrees of freedom."""
        return int(self._freedom.sum() // self._freedom.max())

    def _parts(self, values: Floats) -> Floats:
        return np.add.reduceat(values[: self._statistics], self._part_starts, axis=-1)

    def _p_value(self, parts: Floats, ties: float = 1.0) -> float:
        return self._tail(np.concatenate([self._parts(self._observed), parts], axis=1), ties)

    def _tail(self, parts: Floats, ties: float) -> float:
        pairs = zip(parts, self._parts(self._observed), strict=True)
        tails = [convolved_tail(values, own[0], self._rounding, ties) for values, own in pairs]
        return self._statistics * min(tails)


def least_p(strata: Strata) -> float:
    """The smallest p-value that two balanced binary variables could give in strata of this size."""
    rows = np.minimum(strata.sizes, 10_000)
    half = rows // 2
    log_ways = gammaln(rows + 1) - gammaln(half + 1) - gammaln(rows - half + 1)
    return math.exp(-float((log_ways - math.log(2) * (rows == 2 * half)).sum()))


def _tail_bound(strata: Strata) -> float:
    """On the sum and on the largest: a stratum's information is under n KL(empirical || true)."""
    shape, many = math.prod(strata.levels) - 1, max(1, int((strata.sizes > 1).sum()))
    of_sum = gamma_log_tail(float(strata.information.sum()), shape * many)
    of_largest = gamma_log_tail(float(strata.information.max()), shape) + math.log(many)
    return min(1.0, math.exp(min(of_sum, of_largest)) / _BOUND_SHARE)
