"""What the sum over DAGs yields under either prior."""

from typing import NamedTuple

from hypotest.core.arrays import Floats


class PathProbabilities(NamedTuple):
    """`ancestors[s, t]` is the probability of a directed path from s to t.

    `pools[v, S]` is the probability that v draws its parents from S, and `shortfall` is the most
    by which a distribution found on the way misses a total of 1.
    """

    ancestors: Floats
    pools: Floats
    shortfall: float
