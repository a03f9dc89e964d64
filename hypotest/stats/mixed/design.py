"""Sampling weights and clusters, and the standard errors that allow for them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.counts import Floats, Ints, distinct
from hypotest.stats.mixed.scores import Features, Ranked, squares

LEAST_FREEDOM = 0.02
F = TypeVar("F", bound=Features)


@dataclass(frozen=True)
class Design:
    """`weights` have a mean of 1, and `clusters` count from 0.

    `holds_clusters` says that the claim at hand holds the cluster itself fixed.
    """

    rows: int
    weights: Features | None = None
    clusters: Ints | None = None
    holds_clusters: bool = False

    @classmethod
    def of(cls, rows: int, weights: Features | None, clusters: Ints | None) -> "Design":
        return cls(
            rows,
            None if weights is None else (weights / weights.mean(dtype=float)).astype(np.float32),
            None if clusters is None else distinct(clusters, int(clusters.max()) + 1)[1],
        )

    def head(self, rows: int) -> "Design":
        if rows >= self.rows:
            return self
        weights, clusters = self.weights, self.clusters
        first = Design.of(
            rows,
            None if weights is None else weights[:rows],
            None if clusters is None else clusters[:rows],
        )
        return replace(first, holds_clusters=self.holds_clusters)

    def given(self, variables: list[Ranked]) -> "Design":
        def is_within_clusters(each: Ranked, clusters: Ints) -> bool:
            return len(np.unique(each.codes * self.units + clusters)) == len(each.sizes)

        if (clusters := self.clusters) is None:
            return self
        categories = (v for v in variables if not v.is_continuous and len(v.sizes) >= self.units)
        is_held = any(is_within_clusters(each, clusters) for each in categories)
        return replace(self, holds_clusters=True) if is_held else self

    @property
    def is_simple(self) -> bool:
        return self.weights is None and self.clusters is None

    @cached_property
    def units(self) -> int:
        """The clusters, or else the rows."""
        return self.rows if self.clusters is None else int(self.clusters.max()) + 1

    @cached_property
    def effective_rows(self) -> float:
        """Kish's, which ignores clusters."""
        return self.rows if self.weights is None else self.rows**2 / float(squares(self.weights))

    @cached_property
    def row_weights(self) -> Features:
        return np.ones(self.rows, np.float32) if self.weights is None else self.weights

    def weighted(self, features: F, power: float = 1) -> F:
        """Least squares on features times the root of the weights is the weighted fit."""
        return features if self.weights is None else features * self.weights**power  # type: ignore[return-value]

    def totals(self, values: Features) -> Floats:
        """Sums over each unit."""
        return np.asarray(
            values if self.clusters is None else values @ self._membership, np.float64
        )

    @cached_property
    def masses(self) -> Floats:
        return self.totals(self.row_weights)

    def crossed(self, groups: Ints) -> tuple[Ints, Ints, Ints]:
        """The pairs of a group and a cluster: each row's pair, then each pair's two parts."""
        keys = groups * self.units + np.asarray(self.clusters)
        pairs, pair = np.unique(keys, return_inverse=True)
        return pair, pairs // self.units, pairs % self.units

    def freedom(self, leverage: Floats) -> Floats:
        """One less each cluster's leverage. One that is held fixed loses nothing by its fit."""
        return np.maximum(1 - leverage, 1 if self.holds_clusters else LEAST_FREEDOM)

    def error(self, residuals: Features, cluster_freedom: Floats | float) -> tuple[float, float]:
        """Of two residuals' weighted correlation, on Fisher's scale, with its degrees of freedom.

        The residuals come times the root of the weights. The floor is the error if a heavy row
        could fall anywhere, as the sample may lack the ones that would matter most.
        """
        x, y = residuals / np.sqrt(np.maximum(squares(residuals), 1e-30))[:, None]
        r = float(x @ y)
        influence = (x * y - r / 2 * (x**2 + y**2)) / max(1 - r**2, 1e-6)
        parts = self.totals(influence) ** 2 / cluster_freedom
        variance = max(float(parts.sum()), float(squares(influence)), 1 / self.effective_rows)
        # Satterthwaite's: a few heavy units say little about their own variance.
        unevenness = float(parts.var()) * len(parts) + 1e-30
        return math.sqrt(variance), max(1.0, min(self.units - 1, 2 * variance**2 / unevenness))

    def null_variance(self, products: Floats, cluster_freedom: Floats | float) -> float:
        """Of the sum of `products`, if their mean is 0.

        Where a few heavy units pull against the sum, their absence by chance would shrink the
        observed variance too. The empirical likelihood ratio allows for that, so z never passes it.
        """
        totals = self.totals(products)
        observed = float((totals**2 / cluster_freedom).sum())
        return max(observed, totals.sum() ** 2 / max(_likelihood_ratio(totals), 1e-9))

    @cached_property
    def _membership(self) -> csr_array:
        return csr_array((np.ones(self.rows), (np.arange(self.rows), np.asarray(self.clusters))))


def _likelihood_ratio(values: Floats) -> float:
    """Twice the log of Owen's empirical likelihood ratio against a mean of 0."""
    from scipy.optimize import minimize_scalar

    values = values * np.sign(values.sum())
    if values.min() >= 0:
        return math.inf
    scaled = values / -values.min()
    found = minimize_scalar(
        lambda tilt: -np.log1p(tilt * scaled).sum(), bounds=(0, 1), options={"xatol": 1e-7}
    )
    return -2 * float(found.fun)
