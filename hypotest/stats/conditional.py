"""A p-value for conditional independence that holds at any sample size.

A Monte Carlo G test with each stratum's margins fixed does the main work. Its p-value cannot go
below one over the number of draws, so two bounds without that floor share a tenth of the level:
a tail bound for a few thick strata, and a product of e-values for many thin ones.
"""

import math

import numpy as np

from hypotest.core.counts import Floats
from hypotest.stats.divergence import gamma_log_tail
from hypotest.stats.strata import Strata

_MONTE_CARLO_SHARE = 0.9
_BOUND_SHARE = 0.05
_FIRST_DRAWS = 24
_ENOUGH_EXCEEDING = 30
_MOST_CELLS_DRAWN = 60_000_000
_BATCH_CELLS = 1_000_000
_BETS = (0.25, 0.5, 1.0)


class ConditionalTest:
    """`p` starts from the tail bound, and falls as `glance` and then `simulate` are called.

    Leaving out a step can only leave `p` higher, so a caller may choose where to spend effort.
    `useful` is the p-value above which the caller has no use for a sharper one.
    """

    def __init__(self, strata: Strata, cells: int, rng: np.random.Generator, useful: float) -> None:
        self.strata, self._rng, self._useful = strata, rng, useful
        shape = (cells - 1) * max(1, int((strata.sizes > 1).sum()))
        self.p = min(1.0, math.exp(gamma_log_tail(strata.statistic, shape)) / _BOUND_SHARE)
        self.surprise = -math.inf
        self.ran_out = False
        self._exceeding: list[int] = []
        self.draws = 0

    def glance(self) -> None:
        """Draw a few tables, and set `surprise` if the pair is worth simulating further."""
        if not self.strata.can_shuffle:
            return
        by_stratum = self.strata.shuffled(_FIRST_DRAWS, self._rng)
        totals = self._record(by_stratum)
        if not self._exceeding:
            log_e = _log_product_of_e_values(self.strata.observed, by_stratum)
            self.p = min(self.p, math.exp(-max(log_e, 0.0)) / _BOUND_SHARE)
        if not self._hopeless():
            self.surprise = (self.strata.observed.sum() - totals.mean()) / (totals.std() + 1e-9)

    def simulate(self, level: float) -> None:
        """Besag and Clifford's sequential test, with enough draws to resolve `level`."""
        wanted = math.ceil(_ENOUGH_EXCEEDING / level)
        most = max(_FIRST_DRAWS, min(wanted, _MOST_CELLS_DRAWN // self.strata.cells_per_draw))
        batch = max(_FIRST_DRAWS, _BATCH_CELLS // self.strata.cells_per_draw)
        while len(self._exceeding) < _ENOUGH_EXCEEDING and self.draws < most:
            if self._hopeless():
                return
            draws = min(2 * self.draws, batch, most - self.draws)
            self._record(self.strata.shuffled(draws, self._rng))
        if len(self._exceeding) >= _ENOUGH_EXCEEDING:
            p = _ENOUGH_EXCEEDING / self._exceeding[_ENOUGH_EXCEEDING - 1]
        else:
            p = (len(self._exceeding) + 1) / (most + 1)
        self.p = min(self.p, p / _MONTE_CARLO_SHARE)
        self.ran_out = not self._exceeding and self.p > level

    def _record(self, by_stratum: Floats) -> Floats:
        totals: Floats = by_stratum.sum(axis=1)
        # Ties count against rejection, and rounding must not break them.
        observed = float(self.strata.observed.sum())
        rounding = 1e-9 * (1 + observed) + 1e-14 * self.strata.shuffled_rows
        exceeding = np.flatnonzero(totals >= observed - rounding)
        self._exceeding += (self.draws + 1 + exceeding).tolist()
        self.draws += len(totals)
        return totals

    def _hopeless(self) -> bool:
        return len(self._exceeding) >= 4 + 2 * self._useful * self.draws


def _log_product_of_e_values(observed: Floats, shuffled: Floats) -> float:
    """Within a stratum the real table is exchangeable with the drawn; strata are independent."""
    statistics = np.vstack([observed, shuffled])
    statistics -= statistics.max(axis=0)
    logs = [
        float((bet * statistics[0] - np.log(np.exp(bet * statistics).mean(axis=0))).sum())
        for bet in _BETS
    ]
    return max(logs) - math.log(len(_BETS))
