"""The posterior probability of each arc."""

import numpy as np

from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.sets import THREADS_FROM
from hypotest.core.arrays import Floats
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel

# Leaving out every pool below this moves an arc by less than 10^-14.
_NEGLIGIBLE = 1e-20


def arc_posterior(alpha: Scaled, pools: Floats, progress: Progress) -> Floats:
    """`pools[v, S]` is the probability that S is the set from which v draws its parents.

    Given S, v does without the parent u with probability α_v(S ∖ u) / α_v(S).
    """
    n = len(pools)

    def arcs_into(v: int) -> Floats:
        own = alpha[v]
        sets = np.flatnonzero(np.abs(pools[v]) > _NEGLIGIBLE)
        arcs = np.zeros(n)
        step = 2**16 // n
        for start in range(0, len(sets), step):
            part = sets[start : start + step]
            without = own[part & ~(1 << np.arange(n)[:, None])].over(own[part])
            arcs += ((1 - without) * pools[v, part]).sum(axis=1)
        return arcs

    columns = []
    for column in in_parallel(arcs_into, range(n), n >= THREADS_FROM):
        columns.append(column)
        progress("Weighing arcs", len(columns) / n)
    return np.stack(columns, axis=1)
