"""Sums over the linear orders of the variables, one subset at a time."""

from typing import NamedTuple

import numpy as np

from hypotest.ancestors.scaled import Scaled
from hypotest.ancestors.sets import by_size, member_table
from hypotest.core.arrays import Floats, Ints
from hypotest.core.progress import Progress
from hypotest.core.workers import in_parallel

_SETS_AT_ONCE = 4096


class Orders(NamedTuple):
    """`forward[S]` weighs the orders of S, and `backward[S]` the ways to carry on after S."""

    forward: Scaled
    backward: Scaled

    def start_probability(self) -> Floats:
        """For each set, the posterior probability that the order starts with it."""
        return (self.forward * self.backward).over(self.backward[:1])


def sum_orders(alpha: Scaled, progress: Progress) -> Orders:
    n, count = alpha.mantissa.shape
    flat = alpha.reshape(-1)
    forward, backward = Scaled.zeros(count), Scaled.zeros(count)
    forward[:1] = backward[-1:] = Scaled.of(np.ones(1))

    def extend(sets: Ints) -> None:
        variables = member_table(sets)
        smaller = sets ^ 1 << variables
        forward[sets] = (forward[smaller] * flat[variables * count + sets]).sum()
        rest = sets ^ count - 1
        backward[rest] = (backward[smaller ^ count - 1] * flat[variables * count + rest]).sum()

    done = 1
    for layer in by_size(np.arange(count), n)[1:]:
        list(in_parallel(extend, np.array_split(layer, -(-len(layer) // _SETS_AT_ONCE))))
        done += len(layer)
        progress("Summing orders", done / count)
    return Orders(forward, backward)
