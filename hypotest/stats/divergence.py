"""A finite-sample tail bound for T = n KL(empirical || true), in nats, over K cells.

Guo and Richardson (IEEE Trans. Inf. Theory 67(1), 2021) show that E exp(λT) <= G(λ), where

    G(λ) = Σ_j n! / (n^j (n-j)!) · C(j+K-2, j) · λ^j <= (1-λ)^-(K-1).

Any λ in [0, 1] gives a valid p-value, so an imperfect minimum only errs towards caution.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from hypotest.core.arrays import Floats

_MOST_TERMS = 20_000
# The sum of n terms is slow, so it is used only where its few nats of gain could matter.
_SMALL_ENOUGH, _MOST_GAINED = math.log(1e-20), 30.0
_GOLDEN = (math.sqrt(5) - 1) / 2


def log_tail(statistic: float, rows: int, cells: int) -> float:
    """The log of a bound on P(T >= statistic). `cells` may be too large for a float."""
    if statistic <= 0:
        return 0.0
    tilted = _tilted_log_tail(statistic, rows, cells)
    if rows > _MOST_TERMS or tilted < _SMALL_ENOUGH:
        return tilted
    if _tilted_log_tail(1.1 * statistic + _MOST_GAINED, rows, cells) >= 0:
        return 0.0
    coefficients, powers = _log_coefficients(rows, cells), np.arange(rows + 1)

    def at(log_lambda: float) -> float:
        terms = coefficients + powers * log_lambda
        top = terms.max()
        return float(top + np.log(np.exp(terms - top).sum())) - math.exp(log_lambda) * statistic

    return min(0.0, _minimum(at, -20.0, 0.0))


def gamma_log_tail(statistic: float, shape: float) -> float:
    """The closed form, for a statistic with E exp(λT) <= (1-λ)^-shape."""
    if statistic <= shape:
        return 0.0
    return shape * math.log(statistic / shape) - (statistic - shape)


@lru_cache(maxsize=8)
def _log_coefficients(rows: int, cells: int) -> Floats:
    j = np.arange(rows)
    log_free = math.log(cells - 1)
    ratios = np.log1p(-j / rows) + log_free + np.log1p(j * math.exp(-log_free)) - np.log1p(j)
    return np.concatenate([[0.0], np.cumsum(ratios)])


def _tilted_log_tail(statistic: float, rows: int, cells: int) -> float:
    """Bound G without its n terms.

    For θ in (0, 1], n! / (n^j (n-j)!) <= θ^j · exp(n(θ - 1 - ln θ)) / θ, which leaves the closed
    form at λθ. θ = 1 is the closed form itself; a smaller θ is far better when K exceeds n.
    """
    log_free = math.log(cells - 1)

    def at(log_theta: float) -> float:
        theta = math.exp(log_theta)
        free_theta = math.exp(min(log_free + log_theta, 600.0))
        lam = min(1.0, (1 - free_theta / statistic) / max(theta, 1e-300))
        tilt = rows * (math.expm1(log_theta) - log_theta) - log_theta
        if lam <= 0:
            return tilt
        product = max(lam * theta, 1e-300)
        if product >= 1:
            return math.inf
        return tilt - lam * statistic - free_theta * lam * math.log1p(-product) / product

    highest = min(0.0, math.log(statistic) - log_free)
    closed_form = gamma_log_tail(statistic, math.exp(min(log_free, 600.0)))
    return min(closed_form, _minimum(at, highest - 20, highest))


def _minimum(function: Callable[[float], float], low: float, high: float) -> float:
    """The least value of a function with one dip, by golden section. It may lie at `high`.

    scipy.optimize takes longer to import than most runs take to test their graphs.
    """
    at_end, inner = function(high), high - _GOLDEN * (high - low)
    least = function(inner)
    while abs(high - low) > 1e-5:
        trial = low + _GOLDEN * (high - low)
        if (value := function(trial)) < least:
            low, inner, least = inner, trial, value
        else:
            low, high = trial, low
    return min(least, at_end)
