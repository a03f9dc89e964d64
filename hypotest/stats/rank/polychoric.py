"""The correlation of the normal responses behind ordinal items.

An item is a step function of its response, with Hermite coefficients h. By Mehler's formula two
items then have the covariance Σ h_k h'_k ρ^k, which rises with ρ. A measurement has just h_1.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from hypotest.core.arrays import Floats, Mask

TERMS = 60
# The series converges slowly past this.
_LARGEST = 0.98
_HALVINGS = 26


@dataclass(frozen=True)
class Item:
    """It rises by `step` at each threshold, which `shares` of the rows pass."""

    step: float
    shares: Floats

    @property
    def series(self) -> Floats:
        """Its Hermite coefficients, from the first."""
        density = np.exp(-(ndtri(self.shares) ** 2) / 2) / math.sqrt(2 * math.pi)
        return np.asarray(
            self.step * self._hermite[:-1] @ density / np.sqrt(np.arange(1, TERMS + 1))
        )

    @property
    def slopes(self) -> Floats:
        """Of each coefficient, by each of `shares`."""
        return self.step * self._hermite[1:]

    @property
    def _hermite(self) -> Floats:
        """The orthonormal polynomials at each threshold."""
        scale = np.sqrt(np.cumprod([1.0, *range(1, TERMS + 1)]))
        return np.asarray(
            (np.polynomial.hermite_e.hermevander(-ndtri(self.shares), TERMS) / scale).T
        )


def powers(correlations: Floats) -> Floats:
    """From the first, along a new last axis."""
    repeated = correlations.clip(-_LARGEST, _LARGEST)[..., None].repeat(TERMS, axis=-1)
    return np.asarray(repeated.cumprod(axis=-1))


def latent_correlations(
    covariances: Floats, series: Floats, is_item: Mask
) -> tuple[Floats, Floats]:
    """With the slope of each covariance in its correlation."""
    slopes = np.outer(series[:, 0], series[:, 0])
    found = covariances / slopes
    items = np.flatnonzero(is_item)
    first, second = (items[each] for each in np.triu_indices(len(items), 1))
    weights = np.vstack([np.zeros(len(first)), (series[first] * series[second]).T])
    solved, polynomial = np.zeros(len(first)), np.polynomial.polynomial
    for halving in range(1, _HALVINGS):
        gap = covariances[first, second] - polynomial.polyval(solved, weights, tensor=False)
        solved += np.sign(gap) * _LARGEST / 2**halving
    found[first, second] = found[second, first] = solved
    slope = polynomial.polyval(solved, polynomial.polyder(weights), tensor=False)
    slopes[first, second] = slopes[second, first] = np.maximum(slope, 1e-4)
    found[items, items] = 1
    return found, slopes
