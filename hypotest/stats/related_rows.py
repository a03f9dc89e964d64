"""How much related rows inflate the variance of two features' correlation.

Pairs of rows fall in classes, such as those one step apart or those in one group. The factor is
1 + Σ N ρ ρ' / n, over classes of N pairs in which the features have autocorrelations ρ and ρ'
(Bartlett 1935; Clifford, Richardson and Hémon, Biometrics 45, 1989).
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.stats.mixed.scores import Features, normalised, squares

# A smaller excess leaves a test near its level.
_LEAST_EXCESS = 0.1
# In standard errors, for one pair of features.
_BEYOND_CHANCE = 2.0
# Short memory is lost in the noise of all lags, so the first few are also summed alone.
_FIRST_LAGS = 4
# Longer gaps are shortened, and the longest series' furthest lags left out, to bound the work.
_LONGEST_GAP, _LAGS_PER_MEAN_LENGTH = 64, 4


class RelatedRows(ABC):
    rows: int

    @abstractmethod
    def _products(self, features: Features) -> Floats:
        """For each feature and class, the sum over its ordered pairs of different rows."""

    @cached_property
    def _pairs(self) -> Floats:
        counts = self._products(np.ones((1, self.rows)))[0]
        return np.where(counts > 0.5, counts, np.inf)

    def excess(self, features: Features, owners: Ints) -> float:
        """The factor less 1, for the worst two features of different `owners`.

        It is 0 unless it is notable, and beyond chance.
        """
        features, differ = normalised(features.astype(np.float64)), owners[:, None] != owners
        products, squared_r = self._products(features), (features @ features.T / self.rows) ** 2
        bar = _BEYOND_CHANCE + math.sqrt(2 * math.log(max(1, differ.sum() / 2)))
        worst, classes = 0.0, len(self._pairs)
        for count in {min(1 + _FIRST_LAGS, classes), 1 + math.isqrt(classes - 1), classes}:
            part, pairs = products[:, :count], self._pairs[:count]
            sums = (part / pairs) @ part.T / self.rows
            # Correlated features repeat each other's chance autocorrelation.
            excess = sums - 2 * squared_r * np.isfinite(pairs).sum() / self.rows
            error = np.sqrt(2 * np.maximum.outer(sums.diagonal(), sums.diagonal()) / self.rows)
            is_clear = differ & (excess > np.maximum(bar * error, _LEAST_EXCESS))
            worst = max(worst, float(excess[is_clear].max(initial=0)))
        return worst


class InGroups(RelatedRows):
    """A row whose group is -1 is in none."""

    def __init__(self, groups: Ints) -> None:
        self.rows, self._groups = len(groups), groups + 1
        self._ungrouped = np.flatnonzero(groups < 0)

    def _products(self, features: Features) -> Floats:
        totals = np.array([np.bincount(self._groups, each)[1:] for each in features], float)
        alone = squares(features) - squares(features[:, self._ungrouped])
        return np.asarray(squares(totals) - alone)[:, None]


class InSeries(RelatedRows):
    """Rows of one unit, by the steps between them. Several may share a step."""

    def __init__(self, steps: Ints, units: Ints) -> None:
        order, self.rows = np.lexsort((steps, units)), len(steps)
        is_first = np.diff(units[order], prepend=-1) != 0
        moves = np.where(is_first, 0, np.diff(steps[order], prepend=0).clip(0, _LONGEST_GAP))
        lengths = np.add.reduceat(moves, np.flatnonzero(is_first))
        self._lags = int(min(lengths.max(), _LAGS_PER_MEAN_LENGTH * lengths.mean() + 1))
        # The series lie end to end, further apart than any lag.
        moves[is_first] = self._lags + 1
        self._places = np.empty(self.rows, np.int64)
        self._places[order] = moves.cumsum()

    def _products(self, features: Features) -> Floats:
        size = 1 << int(self._places.max()).bit_length()
        found = []
        for each in features:
            power = np.abs(np.fft.rfft(np.bincount(self._places, each), size)) ** 2
            sums = 2 * np.fft.irfft(power, size)[: self._lags + 1]
            sums[0] = sums[0] / 2 - each @ each
            found.append(sums)
        return np.array(found)
