"""Double-double arithmetic: about 31 digits, on every platform.

A log-likelihood of 10^15 rows has 17 digits before the point, and posteriors turn on those after.
"""

import math
from fractions import Fraction

import numpy as np

from hypotest.core.arrays import Floats, Ints


class DoubleDouble:
    """The unevaluated sum `high + low`, where `low` is what rounding left out of `high`."""

    __slots__ = ("high", "low")

    def __init__(self, high: Floats | float, low: Floats | float = 0.0) -> None:
        self.high = np.asarray(high, np.float64)
        self.low = np.asarray(low, np.float64)

    def __getitem__(self, index: Ints) -> "DoubleDouble":
        return DoubleDouble(self.high[index], self.low[index])

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        total = self.high + other.high
        taken = total - self.high
        error = (self.high - (total - taken)) + (other.high - taken)
        return _renormalised(total, error + self.low + other.low)

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + DoubleDouble(-other.high, -other.low)

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        product = self.high * other.high
        (a, b), (c, d) = _halves(self.high), _halves(other.high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return _renormalised(product, error + (self.high * other.low + self.low * other.high))

    def __truediv__(self, other: "DoubleDouble") -> "DoubleDouble":
        first = self.high / other.high
        return _renormalised(first, (self - other * DoubleDouble(first)).high / other.high)

    def log(self) -> "DoubleDouble":
        """By the series of 2 atanh(z), after scaling by a power of two so that |z| < 0.172."""
        mantissa, twos = np.frexp(self.high)
        twos = twos - (mantissa < math.sqrt(0.5))
        near_one = DoubleDouble(np.ldexp(self.high, -twos), np.ldexp(self.low, -twos))
        z = (near_one - ONE) / (near_one + ONE)
        square = z * z
        tail = np.zeros_like(square.high)
        for power in range(19, len(_LEADING_TERMS) - 1, -1):
            tail = tail * square.high + 2 / (2 * power + 1)
        series = DoubleDouble(tail)
        for coefficient in reversed(_LEADING_TERMS):
            series = series * square + coefficient
        return series * z + LN2 * DoubleDouble(twos.astype(np.float64))

    def split(self) -> tuple[Ints, Floats]:
        """A whole number and a remainder of at most 1 in size."""
        high, low = np.rint(self.high), np.rint(self.low)
        return high.astype(np.int64) + low.astype(np.int64), (self.high - high) + (self.low - low)


def _renormalised(large: Floats, small: Floats) -> DoubleDouble:
    high = large + small
    return DoubleDouble(high, small - (high - large))


def _halves(value: Floats) -> tuple[Floats, Floats]:
    """Two parts of 26 bits, whose products are exact."""
    spread = value * (2.0**27 + 1)
    upper = spread - (spread - value)
    return upper, value - upper


def _constant(value: Fraction) -> DoubleDouble:
    return DoubleDouble(float(value), float(value - Fraction(float(value))))


ONE = DoubleDouble(1.0)
LN2 = _constant(Fraction("0.6931471805599453094172321214581765680755"))
# The later terms are too small to need more than a double.
_LEADING_TERMS = [_constant(Fraction(2, 2 * power + 1)) for power in range(7)]
