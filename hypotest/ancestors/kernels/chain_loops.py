"""One step of the order-modular chain, as loops for numba.

The time goes on looking up α at scattered subsets, which vector instructions do no faster.
Indices are unsigned, which spares the test for a negative one in the inner loops.
"""

import numpy as np

from hypotest.ancestors.scaled import LEAST_POWER, PLAIN_FROM
from hypotest.core.arrays import Floats, Ints

SIGNATURE = (
    "void(f8[:, ::1], i8[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], i8[::1], i8, i8[::1])"
)
# Blocks are filled in groups that fit the cache, one variable at a time, since neighbouring
# sets look up much the same entries of α.
_GROUP_STATES = 2**15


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
    together = max(1, _GROUP_STATES // length)
    for first in range(0, len(sets), together):
        group = sets[first : first + together]
        for placed in group:
            start = starts[placed]
            for i in range(length):
                states[np.uint64(start + i)] = 0.0
            states[start + length - 1] = pools[source, placed ^ 1 << source]
        for v in range(n):
            digits, powers, plain = mantissa[v], exponent[v], relative[v]
            for placed in group:
                before = placed ^ 1 << v
                if v == source or before > placed or starts[before] < 0:
                    continue
                others = before ^ 1 << source
                bit = 1  # v's, in the index of the new block
                for u in range(v):
                    bit <<= others >> u & 1
                earlier, joined, apart = starts[before], starts[placed], starts[placed] + bit
                chance = pools[v, before] / mass[before]
                in_range = plain[before] > PLAIN_FROM
                scale = chance / (plain[before] if in_range else digits[before])
                # `(subset - mask) & mask` steps through the subsets of a mask in order.
                subset = 0
                if in_range and bit >= 4:
                    # The common case, four states at a time.
                    lowest = others & -others
                    second = (others - lowest) & (lowest - others)
                    rest = others - lowest - second
                    for i in range(0, length // 2, 4):
                        at = i + (i & -bit)
                        for k in range(4):
                            weight = plain[np.uint64(subset + k % 2 * lowest + k // 2 * second)]
                            value, share = states[np.uint64(earlier + i + k)], weight * scale
                            states[np.uint64(joined + at + k)] += value * (chance - share)
                            states[np.uint64(apart + at + k)] += value * share
                        subset = (subset - rest) & rest
                    continue
                top = powers[before] - 1023
                for i in range(length // 2):
                    if in_range:
                        weight = plain[np.uint64(subset)]
                    else:
                        bits = max(powers[np.uint64(subset)] - top, LEAST_POWER + 1023) << 52
                        weight = digits[np.uint64(subset)] * np.int64(bits).view(np.float64)
                    value, share = states[np.uint64(earlier + i)], weight * scale
                    at = i + (i & -bit)
                    states[np.uint64(joined + at)] += value * (chance - share)
                    states[np.uint64(apart + at)] += value * share
                    subset = (subset - others) & others
