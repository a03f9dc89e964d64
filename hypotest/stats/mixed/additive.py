"""The additive regression of the screen, from products of bases that every claim shares."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import Pattern
from hypotest.stats.mixed import sandwich
from hypotest.stats.mixed.association import Association
from hypotest.stats.mixed.bases import Bases
from hypotest.stats.mixed.lack_of_fit import JointEffects
from hypotest.stats.mixed.scores import Features, sizes_of_standardised, standardised, whitener
from hypotest.stats.mixed.within import Within

ROUNDING = 1e-9
"""A residual variance under this, out of 1, means that the regression determines the feature."""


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
        self.within, self._left = within, dict[str, Residual]()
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
        self._bases_within = np.zeros((0, len(gram)))
        if within:
            self._bases_within = within.coordinates(self._stacked)
            gram = gram - self._bases_within.T @ self._bases_within
        self.whitener = whitener(gram, self.floor)
        # Each level costs a row, and so less of the effective rows.
        absorbed = within.size * self.design.effective_rows / shared.rows if within else 1
        self.free_rows = self.design.effective_rows - absorbed - len(self.whitener)

    def left_of(self, name: str) -> "Residual":
        if name not in self._left:
            self._left[name] = Residual(self, name)
        return self._left[name]

    @cached_property
    def joint_effects(self) -> JointEffects | None:
        return JointEffects(self.held) if self.held[1:] else None

    @cached_property
    def holds_clusters(self) -> bool:
        groupings = [v.codes for v in self.held if not v.is_continuous]
        return sandwich.holds_clusters(
            self.design, groupings + ([self.within.groups] if self.within else [])
        )

    def coordinates_of(self, name: str) -> Floats:
        gram = self.shared.gram(self.given, [name])
        if not self.within and not len(self._further):
            return self.whitener @ gram
        basis = self.shared.variable(name).basis
        return self._coordinates(
            basis, np.vstack([gram, self.shared.products(self._further, basis)])
        )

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
        products = [np.zeros((0, len(features))), *(basis @ weighted.T for basis in self.bases)]
        return self._coordinates(features, np.concatenate(products))

    def residuals(self, features: Features, coordinates: Floats) -> Features:
        """`features` may be cut short, to their first rows."""
        whitened, own = coordinates[: len(self.whitener)], coordinates[len(self.whitener) :]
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
        return Association(kind, r, self.error, dimensions)

    @property
    def error(self) -> float:
        return 1 / math.sqrt(self.free_rows)


class Size(NamedTuple):
    """How far a residual lies from 0, with its coordinates, and the sum of squares that is left."""

    values: Features
    weighted: Features
    coordinates: Floats
    squares: float


class Residual:
    """One of a pair, less its fit. Every claim with the same separator shares it.

    `score` is None unless it is ordered and not determined, and `size` also if it has two values.
    `joint` are the products that the fit lacks for it.
    """

    def __init__(self, fit: AdditiveFit, name: str) -> None:
        self.name, self.variable = name, fit.shared.variable(name)
        self.coordinates, self._floor = fit.coordinates_of(name), fit.floor
        self.gram = fit.shared.product(name, name) - self.coordinates.T @ self.coordinates
        self._whiteners: dict[int, Floats] = {}
        self.score: Features | None = None
        self.size: Size | None = None
        self.joint: list[tuple[int, int]] = []
        if self.variable.is_ordered and self.gram[0, 0] > fit.floor:
            self.score = fit.residuals(self.variable.scores[0], self.coordinates[:, 0])
            self.score *= math.sqrt(fit.shared.rows / self.gram[0, 0])
            self.joint = fit.joint_effects.missed(self.score) if fit.joint_effects else []
        if self.score is not None and not self.variable.has_two_values:
            size = sizes_of_standardised(self.score[None], fit.design.weights)
            weighted, own = fit.design.weighted(size[0]), fit.coordinates(size)[:, 0]
            self.size = Size(size[0], weighted, own, float(weighted @ size[0] - own @ own))

    def whitener(self, terms: int) -> Floats:
        """Of what is left of its first so many terms."""
        if terms not in self._whiteners:
            self._whiteners[terms] = whitener(self.gram[:terms, :terms], self._floor)
        return self._whiteners[terms]
