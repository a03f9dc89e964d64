"""Positive numbers far outside the range of a double, at a double's precision.

Logarithms would not do: a logarithm near 10^6 keeps only ten digits of the number.
"""

from typing import Any

import numpy as np

from hypotest.core.arrays import Floats, Ints

ZERO_EXPONENT = -(2**61)
# Smaller powers of two are raised to this one. No sum notices, and products of a few of them
# stay clear of subnormal numbers, on which some processors are a hundred times slower.
LEAST_POWER = -300
# A plain double above this can divide one that was raised so, and still no sum notices.
PLAIN_FROM = 2.0 ** (LEAST_POWER + 100)


class Scaled:
    """An array of `mantissa * 2**exponent`."""

    __slots__ = ("exponent", "mantissa")

    def __init__(self, mantissa: Floats, exponent: Ints) -> None:
        self.mantissa = mantissa
        self.exponent = exponent

    @classmethod
    def zeros(cls, *shape: int) -> "Scaled":
        return cls(np.zeros(shape), np.full(shape, ZERO_EXPONENT))

    @classmethod
    def of(cls, values: Floats) -> "Scaled":
        return cls(values, np.zeros(values.shape, np.int64)).normalised()

    @classmethod
    def from_log2(cls, whole: Ints, rest: Floats) -> "Scaled":
        carry = np.rint(rest)
        return cls(np.exp2(rest - carry), whole + carry.astype(np.int64))

    def __getitem__(self, index: Any) -> "Scaled":
        return Scaled(self.mantissa[index], self.exponent[index])

    def __setitem__(self, index: Any, value: "Scaled") -> None:
        self.mantissa[index] = value.mantissa
        self.exponent[index] = value.exponent

    def __add__(self, other: "Scaled") -> "Scaled":
        top = np.maximum(self.exponent, other.exponent)
        return Scaled(self.in_units(top) + other.in_units(top), top)

    def __mul__(self, other: "Scaled") -> "Scaled":
        return Scaled(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def over(self, other: "Scaled") -> Floats:
        """The quotient as plain doubles, for one that is known not to be huge."""
        return self.in_units(other.exponent) / other.mantissa

    def in_units(self, exponent: Ints) -> Floats:
        """The values divided by `2**exponent`."""
        # Writing the power of two straight into the bits of a double is far faster than ldexp.
        bits = self.exponent - exponent
        np.maximum(bits, LEAST_POWER, out=bits)
        bits += 1023
        bits <<= 52
        return self.mantissa * bits.view(np.float64)

    def sum(self) -> "Scaled":
        """Along the first axis."""
        top = self.exponent.max(axis=0)
        return Scaled(self.in_units(top).sum(axis=0), top).normalised()

    def normalised(self) -> "Scaled":
        mantissa, shift = np.frexp(self.mantissa)
        return Scaled(mantissa, self.exponent + shift)

    def reshape(self, *shape: int) -> "Scaled":
        return Scaled(self.mantissa.reshape(shape), self.exponent.reshape(shape))
