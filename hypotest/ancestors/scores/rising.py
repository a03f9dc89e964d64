"""The rising factorial Γ(a + n) / Γ(a), of which both scores are built."""

import numpy as np

from hypotest.ancestors.scores.double_double import LN2, ONE, DoubleDouble
from hypotest.core.arrays import Floats, Ints

# From here on, five terms of Stirling's series are right to the last bit.
_SERIES_FROM = 16


def log2_rising(ess: float, shares: Floats, which: Ints, n: Floats) -> tuple[Ints, Floats]:
    """The logarithm for `a = ess / shares[which]` and n ≥ 1, as a whole number and a remainder.

    With b = a + 1 and m = n − 1, Stirling's formula gives, in natural logarithms,

        ln a + m ln b + (m + b − ½) ln(1 + m/b) − m + remainder(m + b) − remainder(b)

    which neither subtracts two huge log-gammas nor minds an `a` that underflows.
    """
    b = DoubleDouble(ess) / DoubleDouble(shares) + ONE
    m = DoubleDouble(n - 1)
    top = m + b[which]
    log_a = DoubleDouble(ess).log() - DoubleDouble(shares).log()
    total = (
        log_a[which]
        + m * (b.log()[which] - ONE)
        + (top - DoubleDouble(0.5)) * (m / b[which] + ONE).log()
        + DoubleDouble(_stirling_remainder(top.high) - _stirling_remainder(b.high)[which])
    )
    return (total / LN2).split()


def _stirling_remainder(x: Floats) -> Floats:
    """ln Γ(x) − (x − ½) ln x + x − ½ ln 2π, for x ≥ 1."""
    small = x < _SERIES_FROM
    inverse = 1 / np.where(small, x + _SERIES_FROM, x)
    s = inverse * inverse
    remainder: Floats = inverse * (
        1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))
    )
    steps = x[small, None] + np.arange(_SERIES_FROM)
    remainder[small] += ((steps + 0.5) * np.log1p(1 / steps) - 1).sum(axis=1)
    return remainder
