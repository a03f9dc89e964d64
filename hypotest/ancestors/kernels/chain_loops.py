"""One step of the order-modular chain, as loops for numba.

Indices are unsigned, which spares the test for a negative one in the inner loops.
"""

import numpy as np

from hypotest.ancestors.scaled import LEAST_POWER
from hypotest.core.counts import Floats, Ints

SIGNATURE = "void(f8[:, ::1], i8[:, ::1], f8[:, ::1], f8[::1], f8[::1], i8[::1], i8, i8[::1])"


def advance(
    mantissa: Floats,
    exponent: Ints,
    pools: Floats,
    mass: Floats,
    states: Floats,
    starts: Ints,
    source: int,
    sets: Ints,
) -> None:
    """The same as `chain_numpy.advance`."""
    n = len(mantissa)
    length = 1
    for v in range(n):
        if v != source:
            length <<= sets[0] >> v & 1
    subsets = np.empty(length, np.uint32)
    for placed in sets:
        others = placed ^ 1 << source
        subsets[0] = 0
        run = 1
        for v in range(n):
            if others >> v & 1:
                for i in range(run):
                    subsets[np.uint64(run + i)] = subsets[i] | 1 << v
                run *= 2
        block = states[starts[placed] :]
        for i in range(length):
            block[i] = 0.0
        block[length - 1] = pools[source, others]
        run = 1
        for v in range(n):
            if not others >> v & 1:
                continue
            before = placed ^ 1 << v
            if starts[before] >= 0:
                earlier = states[starts[before] :]
                chance = pools[v, before] / mass[before]
                scale = chance / mantissa[v, before]
                top = exponent[v, before] - 1023
                digits, powers = mantissa[v], exponent[v]
                for i in range(length // 2):
                    at = np.uint64(i + (i & -run))
                    subset = subsets[at]
                    bits = max(powers[subset] - top, LEAST_POWER + 1023) << 52
                    apart = digits[subset] * np.int64(bits).view(np.float64) * scale
                    value = earlier[i]
                    block[at] += value * (chance - apart)
                    block[at + np.uint64(run)] += value * apart
            run *= 2
