"""One step of the order-modular chain, as loops for numba.

The time goes on looking up α at scattered subsets. Indices are unsigned, which spares the test
for a negative one in the inner loops.
"""

import numpy as np

from hypotest.ancestors.scaled import LEAST_POWER, PLAIN_FROM
from hypotest.core.counts import Floats, Ints

SIGNATURE = (
    "void(f8[:, ::1], i8[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], i8[::1], i8, i8[::1])"
)
# Blocks are filled in groups that fit the cache, one variable at a time, since neighbouring
# sets look up much the same entries of α.
_GROUP_STATES = 2**14


def advance(
    mantissa: Floats,
    exponent: Ints,
    relative: Floats,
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
    subsets = np.zeros(length, np.uint32)
    together = max(1, _GROUP_STATES // length)
    for first in range(0, len(sets), together):
        group = sets[first : first + together]
        for placed in group:
            block = states[starts[placed] :]
            for i in range(length):
                block[i] = 0.0
            block[length - 1] = pools[source, placed ^ 1 << source]
        for v in range(n):
            digits, powers, plain = mantissa[v], exponent[v], relative[v]
            for placed in group:
                before = placed ^ 1 << v
                if v == source or before > placed or starts[before] < 0:
                    continue
                # List the subsets that index the earlier block. `bit` is v's in the new one.
                count = bit = 1
                for u in range(n):
                    if u == v:
                        bit = count
                    elif u != source and before >> u & 1:
                        upper = subsets[count:]
                        for i in range(count):
                            upper[i] = subsets[i] | 1 << u
                        count *= 2
                earlier = states[starts[before] :]
                joined, apart = states[starts[placed] :], states[starts[placed] + bit :]
                chance = pools[v, before] / mass[before]
                in_range = plain[before] > PLAIN_FROM
                scale = chance / (plain[before] if in_range else digits[before])
                top = powers[before] - 1023
                for i in range(count):
                    subset = subsets[i]
                    if in_range:
                        weight = plain[subset]
                    else:
                        bits = max(powers[subset] - top, LEAST_POWER + 1023) << 52
                        weight = digits[subset] * np.int64(bits).view(np.float64)
                    value, share = earlier[i], weight * scale
                    at = np.uint64(i + (i & -bit))
                    joined[at] += value * (chance - share)
                    apart[at] += value * share
