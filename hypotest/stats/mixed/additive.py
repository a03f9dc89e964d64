"""The additive regression of the screen, from products of bases that every claim shares."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import Pattern
from hypotest.core.design import Design
from hypotest.core.tables import Crosstab
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.scores import Features, Ranked, standardised, whitener
from hypotest.stats.mixed.within import Within

# Products are summed in blocks that fit the processor's cache.
_CACHED_ROWS = 4096
ROUNDING = 1e-9
"""A residual variance under this, out of 1, means that the regression determines the feature."""


class Bases:
    def __init__(self, variable: Callable[[str], Ranked], design: Design) -> None:
        self.variable, self.design, self.rows = variable, design, design.rows
        self._product, self.cluster_totals = cache(self._multiplied), cache(self._cluster_totals)

    def gram(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """The products of the bases of `first` with those of `second`."""
        if not first:
            return np.zeros((0, sum(len(self.variable(name).basis) for name in second)))
        return np.vstack(
            [
                np.hstack(
                    [self._product(a, b) if a <= b else self._product(b, a).T for b in second]
                )
                for a in first
            ]
        )

    def _cluster_totals(self, name: str) -> Floats:
        return self.design.totals(self.design.weighted(self.variable(name).basis))

    def _multiplied(self, *names: str) -> Floats:
        first, second = map(self.variable, names)
        sizes = len(first.sizes), len(second.sizes)
        if math.prod(sizes) <= self.rows:
            table = Crosstab([first.codes, second.codes], sizes).dense(self.design.weights)
            return np.asarray(first.basis_by_code @ table @ second.basis_by_code.T)
        return self.products(first.basis, second.basis)

    def products(self, first: Features, second: Features) -> Floats:
        blocks = (slice(at, at + _CACHED_ROWS) for at in range(0, self.rows, _CACHED_ROWS))
        return np.asarray(
            sum(self._weighted(first, b) @ second[:, b].T.astype(float) for b in blocks)
        )

    def _weighted(self, features: Features, block: slice) -> Floats:
        part, weights = features[:, block].astype(float), self.design.weights
        return part if weights is None else part * weights[block]


class AdditiveFit:
    """Least squares on the bases of `given`, in coordinates that make them orthonormal.

    Wide variables are held fixed by a fit `within` their levels, whose coordinates come last.
    Where it lacked them, it also has `products`, the means of `ties`, and the `waves` of cycles.
    """

    def __init__(
        self,
        shared: Bases,
        given: Sequence[str],
        within: Within | None = None,
        products: Sequence[Features] = (),
        ties: Sequence[Features] = (),
        waves: Sequence[Features] = (),
    ) -> None:
        self.shared, self.given, self.design = shared, given, shared.design
        self.held = [shared.variable(name) for name in given]
        self.within, groupings = within, [v.codes for v in self.held if not v.is_continuous]
        groupings += [within.groups] if within else []
        self.holds_clusters = sandwich.holds_clusters(self.design, groupings)
        self._further = np.array([*products, *ties, *waves], np.float32).reshape(-1, shared.rows)
        self.bases = [each.basis for each in self.held]
        gram = shared.gram(given, given)
        if len(self._further):
            self._further = standardised(self._further, self.design.weights)
            self.bases.append(self._further)
            further = np.hstack([shared.products(self._further, basis) for basis in self.bases])
            gram = np.vstack([np.hstack([gram, further[:, : len(gram)].T]), further])
        self.products = self._further[: len(products)]
        self.has_ties, self.has_cycles = bool(ties), bool(waves)
        self.floor = ROUNDING * shared.rows
        self._bases_within = (
            within.coordinates(self._stacked) if within else np.zeros((0, len(gram)))
        )
        gram = gram - self._bases_within.T @ self._bases_within
        self.whitener = whitener(gram, self.floor)
        # Each level costs a row, and so less of the effective rows.
        absorbed = within.size * self.design.effective_rows / shared.rows if within else 1
        self.free_rows = self.design.effective_rows - absorbed - len(self.whitener)

    def coordinates_of(self, name: str) -> Floats:
        gram, basis = self.shared.gram(self.given, [name]), self.shared.variable(name).basis
        if len(self._further):
            gram = np.vstack([gram, self.shared.products(self._further, basis)])
        return self._coordinates(basis, gram)

    def _coordinates(self, features: Features, products: Floats) -> Floats:
        if self.within is None:
            return self.whitener @ products
        own = self.within.coordinates(features)
        return np.vstack([self.whitener @ (products - self._bases_within.T @ own), own])

    def overlap(self, cells: Within) -> float:
        """As `Within.overlap`."""
        bases = self._stacked if self.within is None else self.within.residuals(self._stacked)
        of_bases = float(((cells.coordinates(bases) @ self.whitener.T) ** 2).sum())
        return of_bases + (cells.overlap(self.within) if self.within else 1)

    @property
    def _stacked(self) -> Features:
        return np.vstack([self._further[:0], *self.bases])

    @cached_property
    def cluster_freedom(self) -> Floats | float:
        if (design := self.design).clusters is None or self.holds_clusters:
            return 1.0
        further = design.totals(design.weighted(self._further))
        totals = np.vstack([*map(self.shared.cluster_totals, self.given), further])
        of_means = design.masses / design.rows
        if self.within:
            totals -= design.totals(design.weighted(self.within.fitted(self._bases_within)))
            of_means = self.within.cluster_leverage
        fitted = ((self.whitener @ totals) ** 2).sum(axis=0)
        return sandwich.freedom(of_means + fitted / design.masses)

    def coordinates(self, features: Features) -> Floats:
        weighted = self.design.weighted(features)
        products = [basis @ weighted.T for basis in self.bases]
        return self._coordinates(features, np.vstack([np.zeros((0, len(features))), *products]))

    def residuals(self, features: Features, coordinates: Floats) -> Features:
        """`features` may be cut short, to their first rows."""
        whitened, own = np.split(coordinates, [len(self.whitener)])
        slopes, left, start = whitened.T @ self.whitener, features.copy(), 0
        if self.within:
            left -= self.within.fitted(own - self._bases_within @ slopes.T)[..., : left.shape[-1]]
        coefficients = slopes.astype(np.float32)
        for basis in self.bases:
            left -= coefficients[..., start : start + len(basis)] @ basis[:, : left.shape[-1]]
            start += len(basis)
        return left

    def association(
        self, kind: Pattern, r: float, dimensions: tuple[int, int] = (1, 1)
    ) -> Association:
        return Association(kind, r, 1 / math.sqrt(self.free_rows), dimensions)


class Residual:
    """One of the pair, less its fit. `score` is None unless it is ordered and not determined."""

    def __init__(self, fit: AdditiveFit, name: str) -> None:
        self.name, self.variable = name, fit.shared.variable(name)
        self.coordinates = fit.coordinates_of(name)
        self.gram = fit.shared.gram([name], [name]) - self.coordinates.T @ self.coordinates
        self.score: Features | None = None
        if self.variable.is_ordered and self.gram[0, 0] > fit.floor:
            scale = math.sqrt(fit.shared.rows / self.gram[0, 0])
            self.score = scale * fit.residuals(self.variable.basis[0], self.coordinates[:, 0])
