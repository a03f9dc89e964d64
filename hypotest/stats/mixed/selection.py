"""Forward selection of the functions of the confounders that an additive regression misses."""

import math
from collections.abc import Sequence
from itertools import combinations, islice

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.stats.mixed.cycles import FUNDAMENTAL_TERMS, Periodogram
from hypotest.stats.mixed.regression import Regression
from hypotest.stats.mixed.ridges import RidgeSearch
from hypotest.stats.mixed.scores import (
    Features,
    Ranked,
    curve_count,
    curves,
    normalised,
    standardised,
)

# Later rounds add little.
MOST_ROUNDS, _MOST_PRODUCTS = 9, 100
_MOST_PER_ROUND, _LEAST_FREE_SHARE = 24, 2 / 3
_SHORTLISTED_PRODUCTS, _SHORTLISTED_CURVES, _INDEX_CURVES = 48, 12, 6
_MOST_FACTORS, _MOST_PARENTS = 80, 200
# Along one measurement: a day, a week and a year, each with some overtones.
_MOST_CYCLES = 12
# Products are shortlisted on this many rows, and then judged on all.
_SHORTLISTING_ROWS = 30_000


def pairwise_products(given: Sequence[Ranked], rows: int) -> Features:
    pairs = (a * b for x, y in combinations(given, 2) for a in x.scores for b in y.scores)
    return np.array(list(islice(pairs, _MOST_PRODUCTS)), np.float32).reshape(-1, rows)


class ForwardSelection:
    """Each round proposes terms, and adds those that lower either residual's sum of squares.

    The proposals are finer curves and the best step in each measurement, curves of the fitted
    values, and products of any of these with earlier terms, as in Friedman's MARS.
    """

    def __init__(self, fit: Regression, given: Sequence[Ranked], products: Features) -> None:
        self._fit, self._smooth = fit, [each for each in given if each.is_smooth]
        count = curve_count(fit.rows)
        depth = max(5, min(40 // len(given), 3 * count))
        factors: list[Features] = []
        finer = [np.zeros((0, fit.rows), np.float32)]
        for each in given:
            if each.is_smooth:
                own = curves(each.quantiles, max(depth, 3 * count))
                finer.append(own[count:])
            factors.append(own[:depth] if each.is_smooth else each.basis[:_MOST_FACTORS])
        self._factors, self._finer = np.vstack(factors), np.vstack(finer)
        # A list, as stacking would copy them all in each round.
        self._parents = [*self._factors[:_MOST_FACTORS], *products][:_MOST_PARENTS]
        ordered = [each.scores[0] for each in given if each.is_ordered]
        self._ridges = RidgeSearch(np.array(ordered)) if len(ordered) > 1 else None
        self._room = fit.free_rows - math.ceil(_LEAST_FREE_SHARE * fit.free_rows)

    def add_round(self) -> bool:
        """False if no term was worth adding."""
        return self._add(*self._proposals(self._weighted_residuals()))

    def add_cycles(self) -> bool:
        """False if no measurement shows any."""
        terms = len(self._fit.basis)
        for along in (Periodogram(each, self._fit.rows) for each in self._smooth):
            for _ in range(_MOST_CYCLES):
                waves = np.array(along.waves(along.peak(self._weighted_residuals())), np.float32)
                if not len(waves) or not self._add(waves[:FUNDAMENTAL_TERMS], len(waves)):
                    break
                before = self._fit.covariances[-1]
                self._add(waves[FUNDAMENTAL_TERMS:], len(waves))
                self._fit.in_overtones += before - self._fit.covariances[-1]
        return len(self._fit.basis) > terms

    def _weighted_residuals(self) -> Features:
        residuals = normalised(self._fit.residuals).astype(np.float32)
        return normalised(self._fit.design.weighted(residuals, 1 / 2))

    def _add(self, proposed: Features, searched: int) -> bool:
        fit, residuals = self._fit, normalised(self._fit.residuals).astype(np.float32)
        terms = fit.orthogonal_part(proposed)
        gram = (terms @ terms.T).astype(np.float64)
        # The first term must be clear evidence. Once the first fit is known to fail, less will do.
        bar = 2 * math.log(searched) + (3 if len(fit.covariances) == 1 else -1)
        chosen = _forward(terms, gram, residuals, bar, min(_MOST_PER_ROUND, self._room))
        if not chosen:
            return False
        root = np.linalg.cholesky(gram[np.ix_(chosen, chosen)])
        fit.extend(np.linalg.inv(root).astype(np.float32) @ terms[chosen])
        self._room -= len(chosen)
        self._parents = [*standardised(proposed[chosen]), *self._parents][:_MOST_PARENTS]
        return True

    def _proposals(self, residuals: Features) -> tuple[Features, int]:
        """With the number of terms that they were chosen from."""
        fitted = self._fit.targets - self._fit.plain_residuals
        adaptive = [curves(_quantiles(index), _INDEX_CURVES) for index in fitted]
        adaptive += [best_step(each, residuals) for each in self._smooth]
        waves = [self._ridges.waves(residuals)] if self._ridges else []
        if waves and not len(waves[0]):
            self._ridges = None
        fresh = np.vstack([*adaptive, *waves])
        factors = [*fresh, *self._factors]
        left, right = (
            np.array([each[:_SHORTLISTING_ROWS] for each in side])
            for side in (factors, self._parents)
        )
        gains = sum(((left * each[:_SHORTLISTING_ROWS]) @ right.T) ** 2 for each in residuals)
        gains = gains / (left**2 @ (right**2).T + 1e-3)
        best = np.argsort(-gains, axis=None, kind="stable")[:_SHORTLISTED_PRODUCTS]
        pairs = zip(*np.unravel_index(best, gains.shape), strict=True)
        finest = np.argsort(-((self._finer @ residuals.T) ** 2).sum(axis=1), kind="stable")
        proposed = [
            fresh,
            self._finer[finest[:_SHORTLISTED_CURVES]],
            *(factors[factor] * self._parents[parent] for factor, parent in pairs),
        ]
        return np.vstack(proposed), gains.size


def _forward(
    terms: Features, gram: Floats, residuals: Features, bar: float, most: int
) -> list[int]:
    """The terms whose squared t statistics for the two residuals add up to `bar`, best first."""
    rows = terms.shape[1]
    products, gram = (terms @ residuals.T).astype(np.float64), gram.copy()
    # What is left of a term under this may be rounding error.
    floor = np.maximum(1e-4 * gram.diagonal(), 1e-6 * rows)
    # A term that lies where the residuals are large must not look better for that.
    noise = np.maximum(terms**2 @ (residuals**2).T / (gram.diagonal()[:, None] + 1e-12), 1)
    chosen: list[int] = []
    while len(chosen) < most:
        norms = np.where(gram.diagonal() > floor, gram.diagonal(), np.inf)
        gains = (products**2 / noise).sum(axis=1) / norms
        best = int(gains.argmax())
        if gains[best] < bar:
            break
        chosen.append(best)
        slopes = gram[best] / gram[best, best]
        products -= np.outer(slopes, products[best])
        gram -= np.outer(slopes, gram[best])
    return chosen


def _quantiles(values: Features) -> Floats:
    _, codes = np.unique(values.round(6), return_inverse=True)
    return Ranked(codes, is_ordered=True, is_continuous=True).quantiles


def best_step(variable: Ranked, residuals: Features) -> Features:
    below = variable.sizes.cumsum()[:-1]
    sums = residuals[:, variable.order].cumsum(axis=1)[:, below - 1]
    gains = (sums**2).sum(axis=0) / (below * (len(variable.codes) - below))
    return standardised((variable.codes > gains.argmax()).astype(np.float32))
