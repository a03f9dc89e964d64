"""Whether two sets of k + 1 scores have a covariance of rank k: their least canonical correlation.

The first score of each set is one of a pair, and the rest are proxies of what is held fixed.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr, stdtrit

from hypotest.core.arrays import Floats, Mask
from hypotest.core.claim_results import Effect
from hypotest.stats.rank.moments import Moments

# Polychoric correlations are biased where the responses are not normal, and more so between items
# that lean opposite ways. The bias allowed is a constant, and a multiple of the range of the skews.
# Both were set by simulation.
_LEAST_ALLOWANCE, _ALLOWANCE_PER_SKEW = 0.02, 0.1
# A weaker correlation does not show whether one item is reversed against the other.
_HAS_SIGN = 0.1
_AT_ONCE = 64


@dataclass(frozen=True)
class Unexplained:
    """The least canonical correlation `r`, with its `error` and the `allowance` for bias.

    `effect` is the correlation that the pair has left. Were that t less, the sides' canonical
    correlations would be the singular values of `whitened` - t `left` `right`'.
    """

    r: float
    error: float
    freedom: float
    allowance: float
    effect: float
    whitened: Floats
    left: Floats
    right: Floats
    measure_name: Literal["correlation", "information"] = "correlation"

    @property
    def p(self) -> float:
        return self._tail(self.r, self.allowance)

    @property
    def unguarded_p(self) -> float:
        return self._tail(self.r, 0.0)

    @property
    def least_p(self) -> float:
        return self._tail(1.0, self.allowance)

    def _tail(self, r: float, allowance: float) -> float:
        beyond = math.sqrt(max(0.0, r**2 - allowance**2))
        return 2 * float(stdtr(self.freedom, -beyond / self.error))

    def interval(self, error: float) -> Effect:
        """The effects that would pass the test. As with Fieller's, weak proxies unbound it."""
        limit = math.hypot(self.error * float(stdtrit(self.freedom, error / 2)), self.allowance)
        shifts = self.effect + np.array([-1.0, 0.0, 1.0])[:, None, None]
        moved = self.whitened - shifts * np.outer(self.left, self.right)
        squares = moved @ moved.swapaxes(1, 2) - limit**2 * np.eye(len(self.left))
        # This determinant is a quadratic in the shift.
        below, c, above = np.linalg.det(squares).tolist()
        a, b = (below + above) / 2 - c, (above - below) / 2
        r, low, high = self.effect, -1.0, 1.0
        if a > 0 > c and np.linalg.eigvalsh(squares[1])[1:].min(initial=1) > 0:
            low, high = (r + (side * math.sqrt(b**2 - 4 * a * c) - b) / (2 * a) for side in (-1, 1))
        if self.measure_name == "information":
            r, low, high = abs(r), max(0.0, low, -high), max(-low, high)
        return Effect(self.measure_name, *(min(max(-1.0, each), 1.0) for each in (r, low, high)))

    def upper_limit(self, error: float) -> float:
        return self.interval(error).reach

    def measure(self, error: float, tolerance: float, *, is_found: bool) -> "Unexplained":
        return self


def least_correlations(
    moments: Moments, first: Floats, second: Floats, held: list[int]
) -> list[Unexplained]:
    """For each test, `first` and `second` have the weights of a side's scores on the variables."""
    matrix, size = moments.correlations, first.shape[1]
    fit = np.zeros(matrix.shape)
    fit[:, held] = matrix[:, held] @ np.linalg.pinv(matrix[np.ix_(held, held)], 1e-9)
    sides = [each - each @ fit for each in (first, second)]
    cross = sides[0] @ matrix @ sides[1].mT
    spreads = (each @ moments.spread @ each.mT + 1e-12 * np.eye(size) for each in sides)
    left, right = (np.linalg.inv(np.linalg.cholesky(each)) for each in spreads)
    whitened = left @ cross @ right.mT
    axes, values, other_axes = np.linalg.svd(whitened)
    u, v = (axes.mT @ left @ sides[0])[:, -1], (other_axes @ right @ sides[1])[:, -1]
    effects = (
        cross[:, 0, 0]
        - (cross[:, :1, 1:] @ np.linalg.pinv(cross[:, 1:, 1:]) @ cross[:, 1:, :1]).ravel()
    )
    # Normal rows would give 1 / n. That floor keeps weak loadings and heavy tails cautious.
    total = np.maximum((u**2).sum(axis=1) * (v**2).sum(axis=1), 1e-300)
    floor = np.vecdot(u**2 @ (1 / np.maximum(moments.rows, 1)), v**2) / total
    free = np.maximum(1 - (size + len(held)) * floor, 1e-9)
    errors = np.sqrt(np.maximum(np.maximum(floor, _variances(moments, u, v)), 1e-300) / free)
    is_used = (u != 0) | (v != 0)
    is_open = (is_used & moments.is_item).any(axis=1) & bool(size > 1 or held)
    allowances = np.where(
        is_open, _LEAST_ALLOWANCE + _ALLOWANCE_PER_SKEW * _skew_ranges(moments, is_used), 0.0
    )
    numbers = np.column_stack([values[:, -1], errors, allowances, effects]).tolist()
    freedom = max(1.0, moments.freedom)
    return [
        Unexplained(
            r, error, freedom, allowance, effect, whitened[i], left[i, :, 0], right[i, :, 0]
        )
        for i, (r, error, allowance, effect) in enumerate(numbers)
    ]


def _skew_ranges(moments: Moments, is_used: Mask) -> Floats:
    """Between any two of each test's variables, once reversed items are turned round."""
    gaps = [np.abs(moments.skews[:, None] - sign * moments.skews) for sign in (1, -1)]
    turned = np.where(moments.correlations > 0, *gaps)
    gap = np.where(np.abs(moments.correlations) > _HAS_SIGN, turned, np.minimum(*gaps))
    each = [(is_used * row).max(axis=1) for row in gap]
    return np.asarray((np.transpose(each) * is_used).max(axis=1))


def _variances(moments: Moments, u: Floats, v: Floats) -> Floats:
    """Of each u' R v, by the sandwich."""
    i, j = np.triu_indices(u.shape[1])
    found = []
    for part in (slice(start, start + _AT_ONCE) for start in range(0, len(u), _AT_ONCE)):
        slopes = (u[part, i] * v[part, j] + u[part, j] * v[part, i]) / (1 + (i == j))
        sandwich = moments.sandwich
        # Among many factors, neighbouring claims use few of the correlations.
        if 2 * len(used := np.flatnonzero(slopes.any(axis=0))) < len(i):
            slopes, sandwich = slopes[:, used], sandwich[np.ix_(used, used)]
        found.append(np.vecdot(slopes @ sandwich, slopes))
    return np.concatenate(found)
