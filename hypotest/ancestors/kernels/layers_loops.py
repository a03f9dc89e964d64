"""The two passes of the uniform prior, as loops for numba. `sets` are in ascending order.

Each I is split into a low and a high part, with a small table of products for either. A term is
then one entry of each table, and the tables stay in the nearest cache.
"""

import numpy as np

from hypotest.ancestors.scaled import LEAST_POWER
from hypotest.core.arrays import Floats, Ints

SPREAD = "void(f8[:, ::1], i8[:, ::1], f8[::1], i8[::1], i8[::1])"
COLLECT = "void(f8[:, ::1], i8[:, ::1], f8[::1], i8[::1], f8[:, ::1], i8[::1])"
_LOW_LENGTH = 32


def spread(mantissa: Floats, exponent: Ints, values: Floats, units: Ints, sets: Ints) -> None:
    """The same as `layers_numpy.spread`."""
    room = _LOW_LENGTH + 1 + len(values) // _LOW_LENGTH
    products, powers, added = np.empty(room), np.empty(room, np.int64), np.empty(room, np.uint32)
    high = _LOW_LENGTH
    for base in sets:
        own = values[base]
        products[0], powers[0], added[0] = -own, units[base] + 1023, base
        products[high], powers[high], added[high] = 1.0, 0, 0
        lows = highs = 1
        for v in range(len(mantissa)):
            if not base >> v & 1:
                first, length = (0, lows) if lows < _LOW_LENGTH else (high, highs)
                factor, power = -mantissa[v, base], exponent[v, base]
                for i in range(first, first + length):
                    old, new = np.uint64(i), np.uint64(i + length)
                    products[new] = products[old] * factor
                    powers[new] = powers[old] + power
                    added[new] = added[old] | 1 << v
                if first:
                    highs *= 2
                else:
                    lows *= 2
        for j in range(high, high + highs):
            factor, power, upper = products[j], powers[j], added[j]
            for i in range(lows):
                larger = added[i] | upper
                bits = max(powers[i] + power - units[larger], LEAST_POWER + 1023) << 52
                values[larger] += products[i] * factor * np.int64(bits).view(np.float64)
        # The empty I went along to keep the loop simple.
        values[base] = own


def collect(
    mantissa: Floats, exponent: Ints, values: Floats, units: Ints, shares: Floats, sets: Ints
) -> None:
    """The same as `layers_numpy.collect`."""
    room = _LOW_LENGTH + 1 + len(values) // _LOW_LENGTH
    products, powers, added = np.empty(room), np.empty(room, np.int64), np.empty(room, np.uint32)
    sums = np.empty(room)
    high = _LOW_LENGTH
    for position in range(len(sets) - 1, -1, -1):
        base = sets[position]
        products[0], powers[0], added[0] = -1.0, 1023 - units[base], base
        products[high], powers[high], added[high] = 1.0, 0, 0
        lows = highs = 1
        for v in range(len(mantissa)):
            if not base >> v & 1:
                first, length = (0, lows) if lows < _LOW_LENGTH else (high, highs)
                factor, power = -mantissa[v, base], exponent[v, base]
                for i in range(first, first + length):
                    old, new = np.uint64(i), np.uint64(i + length)
                    products[new] = products[old] * factor
                    powers[new] = powers[old] + power
                    added[new] = added[old] | 1 << v
                if first:
                    highs *= 2
                else:
                    lows *= 2
        for i in range(lows):
            sums[i] = 0.0
        # The empty I adds nothing, as K(U) is still zero.
        for j in range(high, high + highs):
            factor, power, upper = products[j], powers[j], added[j]
            total = 0.0
            for i in range(lows):
                larger = added[i] | upper
                bits = max(powers[i] + power + units[larger], LEAST_POWER + 1023) << 52
                term = products[i] * factor * values[larger] * np.int64(bits).view(np.float64)
                sums[i] += term
                total += term
            sums[j] = total
        for v in range(len(mantissa) - 1, -1, -1):
            if not base >> v & 1:
                if highs > 1:
                    highs //= 2
                    first, length = high, highs
                else:
                    lows //= 2
                    first, length = 0, lows
                total = 0.0
                for i in range(first, first + length):
                    term = sums[np.uint64(i + length)]
                    total += term
                    sums[np.uint64(i)] += term
                shares[v, base] = total
        values[base] = sums[0]
