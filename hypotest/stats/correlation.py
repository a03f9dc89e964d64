"""The partial correlation of two ordered variables, with an interval.

It is the correlation of their scores' deviations from the stratum's means. A row alone in its
stratum shows no deviation, so the next thinnest strata stand in for such rows. The interval is
approximate.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from hypotest.core.arrays import Floats, Ints
from hypotest.core.claim_results import Effect
from hypotest.stats.strata import Margin, Strata, sums

_THIN = 3
_MOST_STOOD_IN_FOR = 20
_MANY_ALONE = 0.05


@dataclass(frozen=True)
class PartialCorrelation:
    """`fall` and `rise` are the most that one more row could move `r`.

    `unknown` is the share of the rows that are alone in their strata, if none could stand in.
    """

    r: float
    variance: float
    fall: float
    rise: float
    unknown: float

    @classmethod
    def of_each(cls, strata: Strata) -> list["PartialCorrelation | None"]:
        """None for a table whose variables are unordered, or whose strata determine one of them."""
        if not strata.is_ordered.any():
            return [None] * len(strata.rows)
        (first, second), total, table = strata.margins, strata.by_table, strata.table
        bessel = strata.sizes / np.maximum(strata.sizes - 1, 1)
        alone = total(strata.sizes * (strata.sizes == 1))
        weights, unknown = _stand_ins(strata, alone)
        weights *= bessel
        scales = np.sqrt([total(weights * margin.squares) for margin in strata.margins])
        varies = np.asarray(scales.all(axis=0))
        x_scale, y_scale = np.where(varies, scales, 1.0)
        r = np.clip(total(weights * strata.trend) / (x_scale * y_scale), -1, 1)

        def influence(x_scores: Floats, y_scores: Floats, own: Ints) -> Floats:
            x, y = x_scores / x_scale[own], y_scores / y_scale[own]
            return np.asarray(x * y - r[own] * (x**2 + y**2) / 2)

        cells = first.scores[first.of_cell], second.scores[second.of_cell], table[strata.stratum]
        squares = sums(strata.stratum, strata.counts * influence(*cells) ** 2)
        sandwich = total(weights**2 * bessel * squares)
        # The sandwich is too small where a rare cell is empty, and this variance is not.
        null = total(weights**2 * strata.trend_variances) / (x_scale * y_scale) ** 2
        possible = weights * influence(_extremes(first)[:, None], _extremes(second), table)
        one_row = 1 / np.maximum(strata.rows - alone, 1)
        fall, rise = (
            np.maximum(one_row, total(moves.max(axis=(0, 1)), np.maximum))
            for moves in (-possible, possible)
        )
        fields = np.array([r, np.maximum(sandwich, null * (1 - r**2) ** 2), fall, rise, unknown])
        # A rare level may be out of sight in the lone rows, and not determined at all.
        is_hidden = strata.is_ordered & (alone > _MANY_ALONE * strata.rows)
        return [
            cls(*own) if is_known else cls(0.0, 0.0, 0.0, 0.0, unknown=1.0) if hidden else None
            for own, is_known, hidden in zip(fields.T.tolist(), varies, is_hidden, strict=True)
        ]

    def interval(self, error: float) -> Effect:
        z = -float(ndtri(error / 2))

        def margin(step: float) -> float:
            """As in the score interval for a count, in which each row is a step."""
            return z * math.sqrt(self.variance + (z * step) ** 2 / 4) + z**2 * step / 2

        low, high = self.r - margin(self.fall), self.r + margin(self.rise)
        low, high = low - self.unknown * (1 + low), high + self.unknown * (1 - high)
        return Effect("correlation", self.r, max(-1.0, low), min(1.0, high))


def _stand_ins(strata: Strata, alone: Floats) -> tuple[Floats, Floats]:
    """Each stratum's weight, and each table's share of the rows that nothing stands in for."""
    is_thin = (strata.sizes > 1) & (strata.sizes <= _THIN)
    thin = strata.by_table(strata.sizes * is_thin)
    is_enough = alone < _MOST_STOOD_IN_FOR * thin
    extra = is_enough * alone / np.maximum(thin, 1)
    return 1 + is_thin * extra[strata.table], ~is_enough * alone / strata.rows


def _extremes(margin: Margin) -> Floats:
    """The lowest and the highest score in each stratum."""
    return np.array([f.reduceat(margin.scores, margin.starts) for f in (np.minimum, np.maximum)])
