"""Conditional mutual information, corrected for bias, with an interval.

The estimate and its lower limit count only what passes the mean of permuted tables. That misses
dependence in thin strata, so the upper limit starts from an estimate that errs upwards instead.
The interval is approximate. All amounts are in nats, summed over rows.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, ndtri

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import Effect, correlation_of
from hypotest.stats.strata import Margin, Strata, sums

# Both hold for half a chi-square variable with one degree of freedom.
_LEAST_NULL_VARIANCE, _LEAST_VARIANCE_PER_NAT = 0.5, 2.0


@dataclass(frozen=True)
class ConditionalInformation:
    """At a true amount t, the variance is `null_variance` + `variance_per_nat` t.

    A table `is_balanced` if every cell is filled, exactly in proportion to the margins.
    """

    rows: float
    excess: float
    generous: float
    null_variance: float
    unseen_variance: float
    variance_per_nat: float
    most_bits: float
    is_balanced: bool

    @classmethod
    def of_each(
        cls, strata: Strata, null_means: Floats, null_variances: Floats
    ) -> list["ConditionalInformation"]:
        plugin = strata.by_table(strata.information)
        # Zhang's (2012) entropies have digamma for the logarithm, and never err upwards on average.
        zhang = plugin + strata.cells_by_table(_digamma_gap(strata.counts))
        zhang += strata.by_table(_digamma_gap(strata.sizes))
        zhang -= sum(strata.margin_by_table(m, _digamma_gap(m.totals)) for m in strata.margins)
        # What either variable's entropy within strata lacks then bounds what the estimate lacks.
        first, second = (_unseen_entropies(margin, strata) for margin in strata.margins)
        unseen, unseen_variance = np.where(first[0] <= second[0], first, second)
        deviations = strata.log_ratios - (plugin / strata.rows)[strata.table][strata.stratum]
        spread = strata.cells_by_table(strata.counts * deviations**2)
        cells = strata.cells_by_table(np.ones(len(strata.counts)))
        is_full = cells == strata.by_table(np.ones(len(strata.sizes))) * strata.levels.prod(axis=1)
        is_proportional = strata.cells_by_table(np.abs(strata.log_ratios)) < 1e-12 * cells
        fields = (
            strata.rows,
            plugin - null_means,
            np.maximum(np.maximum(0.0, plugin - null_means), zhang + unseen),
            np.maximum(null_variances, _LEAST_NULL_VARIANCE),
            unseen_variance,
            np.maximum(_LEAST_VARIANCE_PER_NAT, spread / np.maximum(plugin, 1.0)),
            np.log2(strata.levels.min(axis=1)),
            is_full & is_proportional,
        )
        return list(map(cls, *(field.tolist() for field in fields)))

    def interval(self, error: float) -> Effect:
        """The amounts whose normal range holds the estimate, allowing for the skew."""
        z = -float(ndtri(error / 2))
        skew = max(0.0, z**2 - 1)
        low = self._limit(self.excess - skew / 2, self.null_variance, -z)
        high = self._limit(self.generous - skew / 3, self.null_variance + self.unseen_variance, z)
        high = max(high, self.generous)
        if self.is_balanced:
            # As in the rule of three: a dependence of t leaves such a table a chance near e^-t.
            high = min(high, -math.log(error))
        amounts = (self.excess, low, high)
        bits = (min(max(0.0, nats) / self.rows / math.log(2), self.most_bits) for nats in amounts)
        return Effect("information", *map(correlation_of, bits))

    def _limit(self, estimate: float, variance: float, z: float) -> float:
        """Solve t = estimate + z sd(t)."""
        shift = z**2 * self.variance_per_nat / 2
        square = variance + self.variance_per_nat * (estimate + shift / 2)
        if z < 0 and estimate <= -z * math.sqrt(variance):
            return 0.0
        return estimate + shift + z * math.sqrt(max(0.0, square))


def _digamma_gap(counts: Floats) -> Floats:
    """n (ψ(n) - ln n), which nears -1/2."""
    # Past a million it is within 1e-7 of that, and rounding in the difference would grow with n.
    counts = np.minimum(counts, 1e6)
    return np.asarray(counts * (digamma(counts) - np.log(counts)))


def _unseen_entropies(margin: Margin, strata: Strata) -> Floats:
    """By Good and Turing, each level seen once in its stratum stands for levels that were not.

    A row alone in its stratum counts in full, at the surprisal of its level. The result has each
    table's sum of those amounts, and of their squares.
    """
    count, table = len(strata.rows), strata.table[margin.stratum]
    once, levels = np.flatnonzero(margin.totals == 1), table * strata.levels.max() + margin.level
    table, sizes = table[once], strata.sizes[margin.stratum[once]]
    overall = sums(levels, margin.totals)[levels[once]] / strata.rows[table]
    chance = np.minimum(overall, 1 / sizes)
    entropies = np.log1p((1 - chance) / (sizes * chance))
    return np.array([sums(table, entropies, count), sums(table, entropies**2, count)])
