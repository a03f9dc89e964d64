"""Least squares for two features at once, on a basis that can grow."""

import numpy as np

from hypotest.core.counts import Floats, Ints
from hypotest.stats.mixed.scores import Features, squares, whitener

_COLLINEAR = 1e-9
_LEAST_FREEDOM = 0.02


class Regression:
    """The fit has an intercept for each of `groups`, and the orthonormal terms in `basis`.

    `covariances` holds that of the two residuals at the start, and after each added term.
    """

    def __init__(self, targets: Features, terms: Features, groups: Ints) -> None:
        self.targets, self.groups, self.rows = targets, groups, len(groups)
        self._sizes = np.bincount(groups)
        terms, left = (self._within_groups(each.astype(np.float64)) for each in (terms, targets))
        basis = whitener(terms @ terms.T, _COLLINEAR * self.rows) @ terms
        self.residuals: Floats = left - (left @ basis.T) @ basis
        self.basis: Features = basis.astype(np.float32)
        self._first_terms = len(basis)
        self.covariances = [float(self.residuals[0] @ self.residuals[1]) / max(self.free_rows, 1)]

    @property
    def free_rows(self) -> int:
        return self.rows - len(self._sizes) - len(self.basis)

    @property
    def has_groups(self) -> bool:
        return len(self._sizes) > 1

    def orthogonal_part(self, features: Features) -> Features:
        left = self._within_groups(features)
        left -= (left @ self.basis.T) @ self.basis
        return left

    def extend(self, terms: Features) -> None:
        """`terms` must be orthonormal, and orthogonal to the fit so far."""
        slopes = self.residuals @ terms.T
        products = self.residuals[0] @ self.residuals[1] - np.cumsum(slopes[0] * slopes[1])
        self.covariances += (products / (self.free_rows - np.arange(1, len(terms) + 1))).tolist()
        self.basis = np.vstack([self.basis, terms])
        self.residuals = self.residuals - slopes @ terms

    def freedom(self) -> Floats:
        """One less each row's leverage: the share of its noise variance that its residual keeps."""
        leverage = 1 / self._sizes[self.groups] + np.einsum("ij,ij->j", self.basis, self.basis)
        return np.asarray(np.maximum(1 - leverage, _LEAST_FREEDOM))

    def product_variance(self) -> float:
        """Of the sum of the residuals' products, if the two are independent.

        The observed variance allows for rare coincidences that occurred. The modelled one, from a
        regression of each squared residual, allows for those that did not.
        """
        freedom, products = self.freedom(), self.residuals.prod(axis=0)
        # A correlation r raises the mean squared product by 1 + 2r².
        inflation = 1 + 2 * products.sum() ** 2 / squares(self.residuals).prod()
        observed = products**2 @ (1 / freedom) / inflation
        spreads, first = self.residuals**2 / freedom, self.basis[: self._first_terms]
        fitted = spreads - self._within_groups(spreads) + (spreads @ first.T) @ first
        return float(max(observed, np.maximum(fitted, 0).prod(axis=0) @ freedom))

    def _within_groups(self, features: Features) -> Features:
        if not self.has_groups:
            return np.asarray(features - features.mean(axis=1, keepdims=True))
        centred = np.empty_like(features)
        for feature, out in zip(features, centred, strict=True):
            np.subtract(
                feature, (np.bincount(self.groups, feature) / self._sizes)[self.groups], out
            )
        return centred
