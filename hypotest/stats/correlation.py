"""The partial correlation of two ordered variables, with an interval.

It is the correlation of their scores' deviations from the stratum's means. A row alone in its
stratum shows no deviation, so the next thinnest strata stand in for such rows. The interval is
approximate.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from hypotest.core.counts import Floats
from hypotest.core.results import Effect
from hypotest.stats.strata import Margin, Strata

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
    def of(cls, strata: Strata) -> "PartialCorrelation | None":
        """None where the variables are unordered, or the strata determine one of them."""
        first, second = strata.margins
        bessel = strata.sizes / np.maximum(strata.sizes - 1, 1)
        weights, unknown = _stand_ins(strata.sizes)
        weights *= bessel
        x_scale, y_scale = (math.sqrt(weights @ margin.squares) for margin in strata.margins)
        if not x_scale * y_scale:
            # A rare level may be out of sight in the lone rows, and not determined at all.
            is_hidden = strata.is_ordered and (strata.sizes == 1).sum() > _MANY_ALONE * strata.rows
            return cls(0.0, 0.0, 0.0, 0.0, unknown=1.0) if is_hidden else None
        r = float(np.clip(weights @ strata.trend / (x_scale * y_scale), -1, 1))

        def influence(x_scores: Floats, y_scores: Floats) -> Floats:
            x, y = x_scores / x_scale, y_scores / y_scale
            return x * y - r * (x**2 + y**2) / 2

        seen = influence(first.scores[first.of_cell], second.scores[second.of_cell])
        sandwich = (strata.counts * (weights**2 * bessel)[strata.stratum]) @ seen**2
        # The sandwich is too small where a rare cell is empty, and this variance is not.
        null = weights**2 @ strata.trend_variances / (x_scale * y_scale) ** 2
        possible = weights * influence(_extremes(first)[:, None], _extremes(second))
        one_row = 1 / float(strata.sizes[strata.sizes > 1].sum())
        return cls(
            r,
            variance=float(max(sandwich, null * (1 - r**2) ** 2)),
            fall=max(one_row, -float(possible.min())),
            rise=max(one_row, float(possible.max())),
            unknown=unknown,
        )

    def interval(self, error: float) -> Effect:
        z = -float(ndtri(error / 2))

        def margin(step: float) -> float:
            """As in the score interval for a count, in which each row is a step."""
            return z * math.sqrt(self.variance + (z * step) ** 2 / 4) + z**2 * step / 2

        low, high = self.r - margin(self.fall), self.r + margin(self.rise)
        low, high = low - self.unknown * (1 + low), high + self.unknown * (1 - high)
        return Effect("correlation", self.r, max(-1.0, low), min(1.0, high))


def _stand_ins(sizes: Floats) -> tuple[Floats, float]:
    """Each stratum's weight, and the share of the rows that nothing stands in for."""
    is_thin = (sizes > 1) & (sizes <= _THIN)
    alone, thin = float((sizes == 1).sum()), float(sizes[is_thin].sum())
    if alone >= _MOST_STOOD_IN_FOR * thin:
        return np.ones(len(sizes)), alone / float(sizes.sum())
    return 1 + is_thin * alone / thin, 0.0


def _extremes(margin: Margin) -> Floats:
    """The lowest and the highest score in each stratum."""
    return np.array([f.reduceat(margin.scores, margin.starts) for f in (np.minimum, np.maximum)])
