"""Least squares within each of many groups, at a cost that does not grow with their number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.arrays import Floats, Ints
from hypotest.core.design import Design
from hypotest.stats.mixed.scores import Features, Ranked, curves

# In standard errors: for a slope on a variable's first term, and on each of its many others.
# A needless slope costs a row of each group, and a missing one can pass for a dependence.
_FIRST_BAR, _LATER_BAR = 1.0, 2.5
# Of what a slope explains to what chance would.
_PLAIN_RATIO = 2
_CURVES = 3
# What is left of a term in a group under this, for each row, may be rounding error.
_ROUNDING = 1e-8
_MOST_DENSE = 32


@dataclass(frozen=True, eq=False)
class Within:
    """In each of `groups` the `terms` are orthonormal under the weights, or 0.

    If the groups `are_series`, each slope of their own biases the fit. So one is added only on a
    variable's first term, and only where it is plainly needed.
    """

    groups: Ints
    design: Design
    terms: Floats
    are_series: bool = False

    @classmethod
    def intercepts(cls, groups: Ints, design: Design, *, are_series: bool = False) -> "Within":
        masses = np.bincount(groups, design.weights).astype(np.float64)
        return cls(groups, design, masses[None, groups] ** -0.5, are_series)

    @cached_property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    @cached_property
    def size(self) -> int:
        """How many coefficients it has."""
        return self.group_count + sum(map(self._groups_with, self.terms[1:]))

    def coordinates(self, features: Features) -> Floats:
        return np.asarray(self._matrix @ self.design.weighted(features).T)

    def fitted(self, coordinates: Floats) -> Floats:
        return np.asarray(coordinates.T @ self._matrix)

    def residuals(self, features: Features) -> Features:
        return np.asarray(features - self.fitted(self.coordinates(features)), features.dtype)

    def overlap(self, other: "Within") -> float:
        """How many dimensions the two fits share, counting partly shared ones in part."""
        products = (self._matrix * self.design.row_weights) @ other._matrix.T
        return float((products * products).sum())

    @property
    def leverage(self) -> Floats:
        return np.asarray(self.design.weighted((self.terms**2).sum(axis=0)))

    @property
    def cluster_leverage(self) -> Floats:
        """On a shift that all of a cluster's rows share."""
        totals = (self._matrix * self.design.row_weights) @ self.design.membership
        return np.asarray((totals * totals).sum(axis=0) / self.design.masses)

    def with_slopes(self, residuals: Features, given: Sequence[Ranked]) -> "Within":
        """With each group's own slope on any term, if that explains more than chance would.

        It may explain either residual, or their covariance.
        """
        within, left, design = self, residuals.astype(np.float64), self.design
        for feature, bar in islice(_candidates(given), len(given) if self.are_series else None):
            term = within._orthonormal(feature)
            used = self._groups_with(term)
            if not used or (free := design.rows - within.size - used) <= 0:
                continue
            slopes = np.array([np.bincount(self.groups, design.weighted(term * e)) for e in left])
            explained, whole = slopes @ slopes.T, design.weighted(left) @ left.T
            rest = (whole - explained) / free
            variances = np.outer(rest.diagonal(), rest.diagonal()) + rest**2
            excess = np.sign(whole) * (explained / used - rest)
            is_plain = (explained.diagonal() / used > _PLAIN_RATIO * rest.diagonal()).any()
            if self.are_series and not is_plain:
                continue
            if (excess > bar * np.sqrt(np.maximum(variances, 0) * (1 / used + 1 / free))).any():
                within = replace(within, terms=np.vstack([within.terms, term]))
                left -= term * slopes[:, self.groups]
        return within

    def _orthonormal(self, feature: Features) -> Floats:
        left = self.residuals(feature.astype(np.float64))
        squares = np.bincount(self.groups, self.design.weighted(left**2))[self.groups]
        is_left = squares * self.terms[0] ** 2 > _ROUNDING
        return np.asarray(left / np.sqrt(np.where(is_left, squares, np.inf)))

    def _groups_with(self, term: Floats) -> int:
        return int(np.count_nonzero(np.bincount(self.groups, term**2)))

    @cached_property
    def _matrix(self) -> Any:
        """Of coefficients by rows. It is sparse unless they are few."""
        count, rows = self.terms.shape
        places = np.arange(count)[:, None] * self.group_count + self.groups
        matrix = csr_array((self.terms.ravel(), (places.ravel(), np.tile(np.arange(rows), count))))
        return matrix.toarray() if matrix.shape[0] <= _MOST_DENSE else matrix


def _candidates(given: Sequence[Ranked]) -> Iterator[tuple[Features, float]]:
    yield from ((term, _FIRST_BAR) for each in given for term in each.basis[:1])
    for each in given:
        has_bends = each.is_ordered and not each.is_smooth
        bends = curves(each.quantiles, _CURVES, each.weights)[1:] if has_bends else ()
        yield from ((term, _LATER_BAR) for term in (*bends, *each.basis[1:]))
