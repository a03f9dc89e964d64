"""Conditional mutual information, corrected for bias, with an interval.

The estimate and its lower limit count only what passes the mean of permuted tables. That misses
dependence in thin strata, so the upper limit starts from an estimate that errs upwards instead.
The interval is approximate. All amounts are in nats, summed over rows.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, ndtri

from hypotest.core.counts import Floats
from hypotest.core.results import Effect, correlation_of
from hypotest.stats.strata import Margin, Strata

# Both hold for half a chi-square variable with one degree of freedom.
_LEAST_NULL_VARIANCE, _LEAST_VARIANCE_PER_NAT = 0.5, 2.0


@dataclass(frozen=True)
class ConditionalInformation:
    """At a true amount t, the variance is `null_variance` + `variance_per_nat` t."""

    rows: int
    excess: float
    generous: float
    null_variance: float
    unseen_variance: float
    variance_per_nat: float
    most_bits: float

    @classmethod
    def of(cls, strata: Strata, null_mean: float, null_variance: float) -> "ConditionalInformation":
        plugin = float(strata.information.sum())
        first, second = strata.margins
        # Zhang's (2012) entropies have digamma for the logarithm, and never err upwards on average.
        zhang = plugin + _digamma_gap(strata.counts) + _digamma_gap(strata.sizes)
        zhang -= _digamma_gap(first.totals) + _digamma_gap(second.totals)
        # What either variable's entropy within strata lacks then bounds what the estimate lacks.
        unseen = min((_unseen_entropies(margin, strata) for margin in strata.margins), key=np.sum)
        spread = float(strata.counts @ (strata.log_ratios - plugin / strata.rows) ** 2)
        return cls(
            strata.rows,
            excess=plugin - null_mean,
            generous=max(0.0, plugin - null_mean, zhang + float(unseen.sum())),
            null_variance=max(null_variance, _LEAST_NULL_VARIANCE),
            unseen_variance=float(unseen @ unseen),
            variance_per_nat=max(_LEAST_VARIANCE_PER_NAT, spread / max(plugin, 1.0)),
            most_bits=math.log2(min(strata.levels)),
        )

    def interval(self, error: float) -> Effect:
        """The amounts whose normal range holds the estimate, allowing for the skew."""
        z = -float(ndtri(error / 2))
        skew = max(0.0, z**2 - 1)
        low = self._limit(self.excess - skew / 2, self.null_variance, -z)
        high = self._limit(self.generous - skew / 3, self.null_variance + self.unseen_variance, z)
        amounts = (self.excess, low, max(high, self.generous))
        bits = (min(max(0.0, nats) / self.rows / math.log(2), self.most_bits) for nats in amounts)
        return Effect("information", *map(correlation_of, bits))

    def _limit(self, estimate: float, variance: float, z: float) -> float:
        """Solve t = estimate + z sd(t)."""
        shift = z**2 * self.variance_per_nat / 2
        square = variance + self.variance_per_nat * (estimate + shift / 2)
        if z < 0 and estimate <= -z * math.sqrt(variance):
            return 0.0
        return estimate + shift + z * math.sqrt(max(0.0, square))


def _digamma_gap(counts: Floats) -> float:
    """Σ n (ψ(n) - ln n). Each term nears -1/2, and would be lost to rounding at a large n."""
    capped = np.minimum(counts, 1e6)
    return float(capped @ (digamma(capped) - np.log(capped)))


def _unseen_entropies(margin: Margin, strata: Strata) -> Floats:
    """By Good and Turing, each level seen once in its stratum stands for levels that were not.

    A row alone in its stratum counts in full, at the surprisal of its level.
    """
    once = margin.totals == 1
    sizes = strata.sizes[margin.stratum[once]]
    overall = np.bincount(margin.level, margin.totals)[margin.level[once]] / strata.rows
    chance = np.minimum(overall, 1 / sizes)
    return np.asarray(np.log1p((1 - chance) / (sizes * chance)), np.float64)
