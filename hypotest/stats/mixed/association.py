"""The partial correlation of two features, with its p-value and interval."""

import math
from dataclasses import dataclass, replace

from scipy.special import chdtrc, ndtri, stdtrit

from hypotest.core.claim_results import Effect, Pattern

# A correlation must be this many times its allowance for bias, as that is only an estimate.
_CLEAR_OF_BIAS = 3
_NEAR_ONE = 1 - 1e-12


@dataclass(frozen=True, slots=True)
class Association:
    """`error` is the standard error of `r` under independence.

    `dimensions` count the features that each of the two was combined from, to make `r` largest.
    `others` is the sum of -log(1 - r²) over their other canonical correlations, and `tried` counts
    the pairs of features that it was the strongest of. `allowance` is how much of `r` may be left
    from confounding that the regression missed. The interval may come from a closer `estimate`.
    One row's product of residuals can go against `r` by `worst_row` at most.

    With weights or clusters, `error` is itself an estimate with some degrees of `freedom`, and
    holds at the observed `r`. Then `null_error` is the one under independence.
    """

    kind: Pattern
    r: float
    error: float
    dimensions: tuple[int, int] = (1, 1)
    others: float = 0.0
    allowance: float = 0.0
    tried: int = 1
    estimate: "Association | None" = None
    worst_row: float = math.inf
    freedom: float = math.inf
    null_error: float = 0.0

    @property
    def unguarded_p(self) -> float:
        """With no allowance for bias."""
        return self._tail(abs(self.r))

    @property
    def p(self) -> float:
        is_clear = abs(self.r) > _CLEAR_OF_BIAS * self.allowance
        return self._tail(abs(self.r) - self.allowance) if is_clear else 1.0

    def least_p(self, error: float) -> float:
        """At r = 1, with that error."""
        return float(chdtrc(math.prod(self.dimensions), max(error, self.null_error) ** -2))

    def p_if_filled(self, share: float) -> float:
        """With that `share` more rows, each as much against `r` as a row can be."""
        left = max(0.0, abs(self.r) - share * self.worst_row)
        return replace(self, r=left / math.sqrt(1 + share)).p

    def interval(self, error: float) -> Effect:
        """Only a trend has a sign. Any other kind is measured by its information."""
        if self.estimate:
            return replace(self.estimate, allowance=self.allowance).interval(error)
        if self.kind == "trend":
            margin, r = self._margin(error), min(max(self.r, -_NEAR_ONE), _NEAR_ONE)
            low, high = (math.tanh(math.atanh(r) + side * margin) for side in (-1, 1))
            return Effect(
                "correlation",
                self.r,
                max(-1.0, low - self.allowance),
                min(1.0, high + self.allowance),
            )
        # The strongest of many is more than 0 by chance, whatever the truth.
        shifts, root = (0, -self._margin(error / self.tried)), math.sqrt(self._information)
        r, low = (self._beyond(self._chance, root + shift) for shift in shifts)
        return Effect("information", r, max(0.0, low - self.allowance), self.reach(error))

    def reach(self, error: float) -> float:
        """The largest size that the interval allows."""
        if self.estimate or self.kind == "trend":
            return self.interval(error).reach
        margin, first = self._margin(error), self._information
        high = self._beyond(self._chance, math.sqrt(first) + margin)
        # Nothing tries to explain the other correlations away, so they only raise the upper limit.
        whole = self._beyond(
            math.prod(self.dimensions) - 1, math.sqrt(first + self.others) + margin
        )
        return min(1.0, max(high, whole, math.tanh(margin)) + self.allowance)

    @property
    def _information(self) -> float:
        """The root of this has a standard error of at most `error`, at any size."""
        return -math.log1p(-(min(abs(self.r), _NEAR_ONE) ** 2))

    @property
    def _chance(self) -> float:
        return (math.sqrt(self.dimensions[0] - 1) + math.sqrt(self.dimensions[1] - 1)) ** 2

    def _margin(self, error: float) -> float:
        is_normal = math.isinf(self.freedom)
        return (
            -float(ndtri(error / 2) if is_normal else stdtrit(self.freedom, error / 2)) * self.error
        )

    def _beyond(self, chance: float, root: float) -> float:
        """As a correlation, the information in `root` past that of `chance` degrees of freedom."""
        by_chance = -math.log1p(-min(chance * self.error**2, _NEAR_ONE))
        return math.sqrt(-math.expm1(min(0.0, by_chance - max(0.0, root) ** 2)))

    def _tail(self, r: float) -> float:
        """Scheffé's correction covers every combination of the features."""
        return float(
            chdtrc(math.prod(self.dimensions), (r / max(self.error, self.null_error)) ** 2)
        )
