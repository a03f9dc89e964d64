"""Ancestor probabilities under the order-modular prior.

For each source, a Markov chain builds the order one variable at a time. Its state is the set S
placed so far and the subset U of S that does not descend from the source. The next variable v
joins U if it takes all its parents from U, which it does with probability α_v(U) / α_v(S).

All states of one S form a block, indexed by the bits of U among the members of S other than the
source. Only the blocks of two sizes of S are held at a time.
"""

from functools import partial

import numpy as np

from hypotest.ancestors.kernels import chain_loops, chain_numpy
from hypotest.ancestors.kernels.jit import compiled
from hypotest.ancestors.orders import Orders
from hypotest.ancestors.path_probabilities import PathProbabilities
from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.sets import THREADS_FROM, bit_sums, by_size
from hypotest.core.arrays import Floats, Ints
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel

# The most posterior probability that may be lost by dropping unlikely sets.
DROPPED_MASS = 1e-11
# Up to this many transitions, numpy is done before numba has loaded and run.
NUMPY_TRANSITIONS = 60_000_000
_LABEL = "Tracing ancestors"


def order_modular_paths(alpha: Scaled, orders: Orders, progress: Progress) -> PathProbabilities:
    n = len(alpha.mantissa)
    mass = orders.start_probability()
    pools = _predecessor_probability(alpha, orders)
    layers = by_size(_likely_sets(mass), n)[1:]
    transitions = sum((len(sets) * (k + 1) * k << k) // 2 for k, sets in enumerate(layers))
    if transitions <= NUMPY_TRANSITIONS:
        advance, states_per_task = chain_numpy.advance, 2**15
    else:
        advance = compiled(chain_loops.advance, chain_loops.SIGNATURE, progress)
        states_per_task = 2**18

    blocks = [[sets[sets >> source & 1 == 1] for sets in layers] for source in range(n)]
    lengths = np.array([[len(sets) << k for k, sets in enumerate(row)] for row in blocks])
    # Layers take turns at the two ends of one buffer.
    states = np.empty((lengths[:, 1:] + lengths[:, :-1]).max())
    relative = np.empty(pools.shape)
    for v in range(n):
        relative[v] = alpha[v].over(alpha[v, -1:])
    step = partial(advance, alpha.mantissa, alpha.exponent, relative, pools, mass, states)
    ancestors, lost = np.zeros((n, n)), 0.0
    done, total = 0, int(lengths.sum())
    for source, row in enumerate(blocks):
        starts = np.full(1 << n, -1)
        work = partial(step, starts, source)
        for k, sets in enumerate(row):
            first = len(states) - (len(sets) << k) if k % 2 else 0
            starts[sets] = first + (np.arange(len(sets)) << k)
            size = max(1, states_per_task >> k)
            tasks = [sets[i : i + size] for i in range(0, len(sets), size)]
            for task, _ in zip(tasks, in_parallel(work, tasks, n >= THREADS_FROM), strict=True):
                done += len(task) << k
                progress(_LABEL, done / total)
        # Reversed, the last block is indexed by the descendants.
        reached, kept = bit_sums(states[starts[-1] : starts[-1] + (1 << n - 1)][::-1])
        ancestors[source, np.arange(n) != source] = reached
        lost = max(lost, abs(1 - float(kept)))
    return PathProbabilities(ancestors, pools, lost)


def _predecessor_probability(alpha: Scaled, orders: Orders) -> Floats:
    """By v and S, the probability that exactly the variables of S come before v."""
    pools = np.zeros(alpha.mantissa.shape)
    for v, row in enumerate(pools):
        shape = (-1, 2, 1 << v)
        before = orders.forward.reshape(*shape)[:, 0] * alpha[v].reshape(*shape)[:, 0]
        weight = before * orders.backward.reshape(*shape)[:, 1]
        row.reshape(shape)[:, 0] = weight.over(orders.backward[:1])
    return pools


def _likely_sets(mass: Floats) -> Ints:
    """Drop the sets with the least probability per state, as far as `DROPPED_MASS` allows."""
    unlikely = np.flatnonzero(mass < DROPPED_MASS)
    per_state = mass[unlikely] / np.exp2(np.bitwise_count(unlikely), dtype=np.float64)
    unlikely = unlikely[np.argsort(per_state, kind="stable")]
    keep = np.ones(len(mass), np.bool_)
    keep[unlikely[np.cumsum(mass[unlikely]) < DROPPED_MASS]] = False
    return np.flatnonzero(keep)
