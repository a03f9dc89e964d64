"""One step of the order-modular chain, on whole arrays."""

import numpy as np

from hypotest.ancestors.scaled import PLAIN_FROM, Scaled
from hypotest.ancestors.sets import member_table, subset_sums
from hypotest.core.arrays import Floats, Ints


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
    """Fill the blocks of `sets`, which are adjacent and of one size, from those one smaller.

    `mantissa` and `exponent` are α. `relative` is α over its largest value, which takes one
    look-up in place of two wherever it is in range. The block of S begins at `states[starts[S]]`,
    and a negative start marks a dropped set.
    """
    alpha, plain = Scaled(mantissa, exponent).reshape(-1), relative.ravel()
    others = sets ^ 1 << source
    variables = member_table(others)
    subsets = subset_sums(1 << variables)
    blocks = np.zeros(subsets.shape)
    blocks[-1] = pools[source, others]
    within = np.arange(len(blocks) // 2)[:, None]
    for rank, v in enumerate(variables):
        before = sets ^ 1 << v
        kept = starts[before] >= 0
        chance = pools[v, before] / mass[before]
        shape = (-1, 2, 1 << rank, len(sets))
        arriving = np.where(kept, states[starts[before] * kept + within], 0) * chance
        arriving = arriving.reshape(-1, *shape[2:])
        row = v * len(mass)
        part, whole = subsets.reshape(shape)[:, 0] + row, before + row
        if plain[whole].min() > PLAIN_FROM:
            apart = arriving * (plain[part] / plain[whole])
        else:
            apart = arriving * alpha[part].over(alpha[whole])
        halves = blocks.reshape(shape)
        halves[:, 1] += apart
        halves[:, 0] += arriving - apart
    first = starts[sets[0]]
    states[first : first + blocks.size].reshape(len(sets), -1)[:] = blocks.T
