"""Least squares for two features at once, on a basis that can grow."""

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.scores import Features, squares, whitener
from hypotest.stats.mixed.within import Within

_COLLINEAR = 1e-9


class Regression:
    """The fit has the terms `within` each group, and the orthonormal terms in `basis`.

    `covariances` holds that of the two residuals at the start, and after each added term.
    `in_overtones` is how far it fell over the overtones of cycles. The residuals and the basis are
    held times the root of any weights.
    """

    def __init__(self, targets: Features, terms: Features, within: Within) -> None:
        self.targets, self.within, self.design = targets, within, within.design
        self.groups, self.rows = within.groups, len(within.groups)
        terms, left = (self._prepared(each.astype(np.float64)) for each in (terms, targets))
        basis = whitener(terms @ terms.T, _COLLINEAR * self.rows) @ terms
        self.residuals: Floats = left - (left @ basis.T) @ basis
        self.basis: Features = basis.astype(np.float32)
        self._first_terms = len(basis)
        self.covariances = [float(self.residuals[0] @ self.residuals[1]) / max(self.free_rows, 1)]
        self.in_overtones = 0.0

    @property
    def free_rows(self) -> int:
        return self.rows - self.within.size - len(self.basis)

    @property
    def has_groups(self) -> bool:
        return self.within.group_count > 1

    @property
    def plain_residuals(self) -> Floats:
        return self.design.weighted(self.residuals, -1 / 2)

    def orthogonal_part(self, features: Features) -> Features:
        left = self._prepared(features)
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
        leverage = self.within.leverage + np.einsum("ij,ij->j", self.basis, self.basis)
        return sandwich.freedom(leverage)

    def cluster_freedom(self) -> Floats | float:
        """The same for a shift that all of a cluster's rows share."""
        design = self.design
        if design.clusters is None:
            return 1.0
        of_terms = (design.totals(design.weighted(self.basis, 1 / 2)) ** 2).sum(axis=0)
        return sandwich.freedom(self.within.cluster_leverage + of_terms / design.masses)

    def product_variance(self) -> float:
        """Of the sum of the residuals' products, if the two are independent, and so are the rows.

        The observed variance allows for rare coincidences that occurred. The modelled one, from a
        regression of each squared residual, allows for those that did not.
        """
        design, freedom, products = self.design, self.freedom(), self.residuals.prod(axis=0)
        # A correlation r raises the mean squared product by 1 + 2r².
        inflation = 1 + 2 * products.sum() ** 2 / squares(self.residuals).prod()
        observed = products**2 @ (1 / freedom) / inflation
        spreads, first = self.residuals**2 / freedom, self.basis[: self._first_terms]
        left = self._prepared(design.weighted(spreads, -1))
        fitted = np.maximum(spreads - design.weighted(left - (left @ first.T) @ first, 1 / 2), 0)
        return float(max(observed, fitted.prod(axis=0) @ freedom))

    def _prepared(self, features: Features) -> Features:
        """Centred within the groups, and times the root of the weights."""
        design = self.design
        if self.has_groups:
            return design.weighted(self.within.residuals(features), 1 / 2)
        weights = design.row_weights.astype(features.dtype, copy=False)
        centred: Features = features - (features @ weights / weights.sum())[:, None]
        return design.weighted(centred, 1 / 2)
