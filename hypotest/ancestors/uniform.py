"""Ancestor probabilities under the uniform prior, by inclusion and exclusion over layers.

A(U) weighs the DAGs on U, and K(U) the ways to add the other variables. For a non-empty set I
outside U, let c(U, I) = (−1)^(|I| + 1) ∏ α_v(U), over v in I. Then

    A(U ∪ I) += A(U) c(U, I)            K(U) = Σ c(U, I) K(U ∪ I)

and the terms of K(U) whose I holds s weigh the DAGs in which U is all that does not descend
from s (Pensar, Talvitie, Hyttinen and Koivisto, 2020).

A sum over orders counts each DAG between 1 and n! times. So A and K fit plain doubles when they
are held in units of the exponents of the forward and backward sums over orders.
"""

from functools import partial

import numpy as np

from hypotest.ancestors.kernels import layers_loops, layers_numpy
from hypotest.ancestors.kernels.jit import compiled
from hypotest.ancestors.orders import Orders
from hypotest.ancestors.path_probabilities import PathProbabilities
from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.sets import THREADS_FROM, bit_sums, by_size
from hypotest.core.arrays import Ints
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel

# Sets that start an order less often than this are dropped. Their 2^20 at most, times 20! < 2^62
# orders and under 2^72 ways to layer a DAG, leave the loss far below rounding.
_NEGLIGIBLE = 2.0**-220
# Up to this many terms, numpy is done before numba has loaded and run.
NUMPY_TERMS = 30_000_000


def uniform_paths(alpha: Scaled, orders: Orders, progress: Progress) -> PathProbabilities:
    n, count = alpha.mantissa.shape
    sets = np.flatnonzero(orders.start_probability()[:-1] > _NEGLIGIBLE)
    if _terms(sets, n).sum() <= NUMPY_TERMS:
        spread, collect = layers_numpy.spread, layers_numpy.collect
        tasks = [task for layer in by_size(sets, n)[:-1] for task in _cut(layer, n, 2**16)]
    else:
        spread = compiled(layers_loops.spread, layers_loops.SPREAD, progress)
        collect = compiled(layers_loops.collect, layers_loops.COLLECT, progress)
        # Ascending numbers also put subsets first, and reuse the cache better than layers do.
        tasks = _cut(sets, n, 2**23)

    heads = Scaled(np.zeros(count), orders.forward.exponent)
    tails = Scaled(np.zeros(count), orders.backward.exponent)
    heads.mantissa[0] = orders.forward.mantissa[0]
    tails.mantissa[-1] = orders.backward.mantissa[-1]
    pools = np.zeros((n, count))
    grow = partial(spread, alpha.mantissa, alpha.exponent, heads.mantissa, heads.exponent)
    shrink = partial(collect, alpha.mantissa, alpha.exponent, tails.mantissa, tails.exponent, pools)
    # Each pass is sequential, but the two need nothing from each other.
    for done, (early, late) in enumerate(zip(tasks, reversed(tasks), strict=True), 1):
        jobs = [partial(grow, early), partial(shrink, late)]
        list(in_parallel(lambda job: job(), jobs, n >= THREADS_FROM))
        progress("Tracing ancestors", done / len(tasks))

    pools *= Scaled(heads.mantissa, heads.exponent + tails.exponent).over(heads[-1:])
    # Reversed, a row is indexed by the source and its descendants.
    ancestors = np.array([bit_sums(row[::-1])[0] for row in pools])
    return PathProbabilities(ancestors, pools, float(np.abs(ancestors.diagonal() - 1).max()))


def _terms(sets: Ints, n: int) -> Ints:
    return 1 << n - np.bitwise_count(sets).astype(np.int64)


def _cut(sets: Ints, n: int, terms: int) -> list[Ints]:
    """Runs of `sets` with about so many `terms` each."""
    task = np.cumsum(_terms(sets, n)) // terms
    return np.split(sets, np.flatnonzero(np.diff(task)) + 1)
