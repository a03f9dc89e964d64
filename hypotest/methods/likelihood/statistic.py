"""From a table to its statistic and p-value, by the cheapest solver that settles them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hypotest.core.arrays import Floats, Mask
from hypotest.stats.divergence import gamma_log_tail
from hypotest.stats.likelihood import fitting, inflation, responses
from hypotest.stats.likelihood.district import District, UpperBound, conditional, log_likelihood
from hypotest.stats.random import stream

# In nats a row. The sums behind a bound have errors of about a thousandth of this.
_ROUNDING = 1e-11
# A bound this near to the best possible, in nats and as a share of the statistic, is left as it is.
_CLOSE_NATS, _CLOSE_SHARE = 0.1, 0.02
# A p-value this far under alpha passes any claim's share of it.
_DECISIVE = 5e-5
# In nats a row, on three copies of a coin.
_GAP_OF_TRIANGLE = 0.58
# For each hidden cause, in quick fits that may show the slow solver to be needless.
_SCREENING_STATES = (2, 3, 4, 6, 6, 10)


@dataclass(frozen=True)
class Statistic:
    """`log_merges` is the log of the number of merges from which the table's were chosen."""

    table: Floats
    district: District
    log_merges: float
    alpha: float

    @cached_property
    def rows(self) -> int:
        return int(self.table.sum())

    @cached_property
    def shares(self) -> Floats:
        return self.table / self.rows

    @cached_property
    def free_kernel(self) -> Floats:
        return self.district.free_kernel(self.shares)

    @cached_property
    def free(self) -> float:
        return log_likelihood(self.shares, self.free_kernel)

    def nats(self, bound: float) -> float:
        return max(0.0, self.rows * (self.free - bound - _ROUNDING))

    def p(self, bound: float) -> float:
        log_p = gamma_log_tail(self.nats(bound), self.district.freedom) + self.log_merges
        return math.exp(min(0.0, log_p))

    def p_if_filled(self, bound: float, added: int | None) -> float:
        """An added row raises no bound, and lowers each member's free fit by ln(e n) at most."""
        if added is None:
            return 1.0
        loss = added * len(self.district.members) * math.log(math.e * (self.rows + added))
        return self.p(bound + loss / self.rows)

    @property
    def least_p(self) -> float:
        """As if an unlinked pair, or else all the members, were copies of one another."""
        sizes = self.district.sizes
        nats = (math.log(min(sizes[u], sizes[v])) for u, v in self.district.unlinked)
        return self.p(self.free - max(nats, default=_GAP_OF_TRIANGLE))

    def quick_bound(self, seed: int) -> tuple[UpperBound, float | None]:
        """With the least p-value that `sharper_bound` could give, if that is worth its time."""
        district, shares = self.district, self.shares
        if not district.causes:
            kernel = conditional(shares, district.members[0], district.parents[0])
            return UpperBound(log_likelihood(shares, kernel), kernel, dict), None
        best = responses.upper_bound(shares, district, self._is_settled)
        if not inflation.can_solve(district) or self._is_decisive(best):
            return best, None
        attained, rng = -math.inf, stream(seed, "likelihood")
        for count in _SCREENING_STATES:
            states, goal = (count,) * len(district.causes), self.free - district.freedom / self.rows
            attained = max(
                attained, fitting.fit(shares, district, states, goal, rng).log_likelihood
            )
            if self._is_settled(attained, best.value):
                return best, None
        best = self.sharper_bound(best, with_moments=False)
        is_final = self._is_decisive(best) or self._is_settled(attained, best.value)
        return best, None if is_final else self.p(attained)

    def sharper_bound(self, best: UpperBound, *, with_moments: bool = True) -> UpperBound:
        found = inflation.upper_bound(self.shares, self.district, with_moments=with_moments)
        return found if found and found.value < best.value else best

    def _is_settled(self, lower: float, upper: float) -> bool:
        gap = self.rows * (upper - lower)
        return self.p(lower) > self.alpha or gap <= _CLOSE_NATS + _CLOSE_SHARE * self.nats(upper)

    def _is_decisive(self, bound: UpperBound) -> bool:
        return self.p(bound.value) <= _DECISIVE * self.alpha

    def clearest_excess(self, bound: UpperBound, seen: Mask) -> tuple[tuple[int, ...], float]:
        """Of the cells `seen`, that which most exceeds the closest fit, and its share in that."""
        share = self.shares[seen]
        fitted = share * np.broadcast_to(bound.kernel, seen.shape)[seen] / self.free_kernel[seen]
        deviance = share * np.log(share / fitted) - share + fitted
        worst = int((deviance * np.sign(share - fitted)).argmax())
        return tuple(np.argwhere(seen)[worst].tolist()), float(fitted[worst])
