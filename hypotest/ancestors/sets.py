"""Arrays of sets of variables, each held as the bits of an integer."""

import numpy as np

from hypotest.core.arrays import Floats, Ints, Mask

# Below this many variables, handing work to threads costs more than it saves.
THREADS_FROM = 12


def by_size(sets: Ints, n: int) -> list[Ints]:
    """The `sets` of each size from 0 to n."""
    sizes = np.bitwise_count(sets)
    return [sets[sizes == size] for size in range(n + 1)]


def closure(arcs: Mask) -> Mask:
    """Whether a path of these arcs leads from one variable to another."""
    reaches = arcs.copy()
    for via in range(len(reaches)):
        reaches |= np.outer(reaches[:, via], reaches[via])
    np.fill_diagonal(reaches, False)
    return reaches


def member_table(sets: Ints) -> Ints:
    """Row j holds the j-th lowest member of each of `sets`, which are all of one size."""
    left = sets.copy()
    table = np.empty((int(sets[0]).bit_count(), len(sets)), np.int64)
    for row in table:
        lowest = left & -left
        row[:] = np.bitwise_count(lowest - 1)
        left ^= lowest
    return table


def subset_sums(parts: Ints) -> Ints:
    """Row i is the sum of the rows of `parts` that the bits of i pick."""
    sums = np.zeros((1 << len(parts), parts.shape[1]), np.int64)
    for j, part in enumerate(parts):
        np.add(sums[: 1 << j], part, out=sums[1 << j : 2 << j])
    return sums


def bit_sums(values: Floats) -> tuple[Floats, Floats]:
    """The sum of the rows whose number has bit j set, for each j, and the sum of all rows."""
    sums = np.empty((len(values).bit_length() - 1, *values.shape[1:]))
    for j in reversed(range(len(sums))):
        sums[j] = values[1 << j :].sum(axis=0)
        values = values[: 1 << j] + values[1 << j :]
    return sums, values[0]
