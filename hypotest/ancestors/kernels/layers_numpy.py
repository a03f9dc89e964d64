"""The two passes of the uniform prior, on whole arrays. `sets` are all of one size.

`mantissa` and `exponent` are α. A sum is `values * 2**units`, with units fixed beforehand.
"""

import numpy as np

from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.sets import bit_sums, member_table, subset_sums
from hypotest.core.arrays import Floats, Ints


def spread(mantissa: Floats, exponent: Ints, values: Floats, units: Ints, sets: Ints) -> None:
    """Add A(U) c(U, I) to A(U ∪ I), for each U in `sets` and every I."""
    _, larger, factors = _layers(mantissa, exponent, sets)
    terms = (factors * Scaled(values, units)[sets]).in_units(units[larger])
    np.add.at(values, larger.ravel(), terms.ravel())


def collect(
    mantissa: Floats, exponent: Ints, values: Floats, units: Ints, shares: Floats, sets: Ints
) -> None:
    """Find K(U) for each U in `sets`, and in `shares[s, U]` its terms whose I holds s."""
    outside, larger, factors = _layers(mantissa, exponent, sets)
    terms = (factors * Scaled(values, units)[larger]).in_units(units[sets])
    shares[outside, sets], values[sets] = bit_sums(terms)


def _layers(mantissa: Floats, exponent: Ints, sets: Ints) -> tuple[Ints, Ints, Scaled]:
    """The variables outside each U; then U ∪ I and c(U, I), with a row for each I."""
    outside = member_table(sets ^ mantissa.shape[1] - 1)
    products = np.empty((1 << len(outside), len(sets)))
    products[0] = -1
    for j, factor in enumerate(-mantissa[outside, sets]):
        np.multiply(products[: 1 << j], factor, out=products[1 << j : 2 << j])
    products[0] = 0
    factors = Scaled(products, subset_sums(exponent[outside, sets]))
    return outside, subset_sums(1 << outside) + sets, factors
