"""α_v(S): the summed weight of all the ways for v to take its parents from the set S."""

import math

import numpy as np

from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.scores.families import LocalScores
from hypotest.ancestors.sets import THREADS_FROM
from hypotest.core.ancestry import Prior
from hypotest.core.arrays import Floats, Ints
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel


def size_prior(prior: Prior, n: int) -> Floats:
    """The prior weight of one parent set of each size."""
    if prior == "uniform":
        return np.ones(n)
    return np.array([1 / math.comb(n - 1, size) for size in range(n)])


def parent_sums(scores: LocalScores, prior: Prior, barred: Ints, progress: Progress) -> Scaled:
    """Indexed by v and S. Whether S holds v, or any of the set `barred[v]`, makes no difference."""
    n = len(scores.parents)
    prior_weight = size_prior(prior, n)
    alpha = Scaled(np.empty((n, 1 << n)), np.empty((n, 1 << n), np.int64))

    def fill(group: range) -> None:
        rows = slice(group.start, group.stop)
        parents, own = scores.parents[rows], np.array(group)[:, None]
        weights = scores.likelihood[rows] * Scaled.of(prior_weight[np.bitwise_count(parents)])
        weights[parents & barred[own] > 0] = Scaled.zeros(1)
        # Closing the gap at v's own bit halves the work.
        packed = parents & (1 << own) - 1 | parents >> own + 1 << own
        table = Scaled.zeros(len(group), 1 << n - 1)
        table[own - group.start, packed] = weights
        table = _sum_over_subsets(table).normalised()
        for row, v in enumerate(group):
            alpha[v].reshape(-1, 2, 1 << v)[:] = table[row].reshape(-1, 1, 1 << v)

    groups = _row_groups(n)
    for done, _ in enumerate(in_parallel(fill, groups, n >= THREADS_FROM), 1):
        progress("Summing parent sets", done / len(groups))
    return alpha


def _sum_over_subsets(table: Scaled) -> Scaled:
    """Each round sums over the top bit and moves it to the bottom, so all runs are long."""
    rows, length = table.mantissa.shape
    spare = Scaled.zeros(rows, length)
    for _ in range(length.bit_length() - 1):
        without = table[:, : length // 2]
        spare[:, 0::2] = without
        spare[:, 1::2] = without + table[:, length // 2 :]
        table, spare = spare, table
    return table


def _row_groups(n: int) -> list[range]:
    """Cut the rows of an n by 2^n table into groups that fit the cache."""
    step = max(1, 2**16 >> n)
    return [range(start, min(start + step, n)) for start in range(0, n, step)]
