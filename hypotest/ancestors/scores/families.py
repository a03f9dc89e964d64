"""A family is a variable with a set of parents. Every score is a ratio of values of sets."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from hypotest.ancestors.scaled import Scaled
from hypotest.core.arrays import Ints


class LocalScores(NamedTuple):
    """`likelihood[v, i]` belongs to variable v with the parent set `parents[v, i]`.

    `rounding` is the most by which their last digits could move a probability.
    """

    parents: Ints
    likelihood: Scaled
    rounding: float = 0.0


class Families:
    """`sets` are all that a family could be. The tables, by variable, hold places among them."""

    def __init__(self, n: int, max_parents: int) -> None:
        self._n, self._max_parents = n, min(max_parents, n - 1)
        self.sets = np.flatnonzero(np.bitwise_count(np.arange(1 << n)) <= self._max_parents + 1)

    @cached_property
    def without_child(self) -> Ints:
        small = np.bitwise_count(self.sets) <= self._max_parents
        return np.array([np.flatnonzero(small & (self.sets >> v & 1 == 0)) for v in range(self._n)])

    @cached_property
    def with_child(self) -> Ints:
        return np.searchsorted(self.sets, self.parents | 1 << np.arange(self._n)[:, None])

    @cached_property
    def parents(self) -> Ints:
        return self.sets[self.without_child]

    def alike(self) -> LocalScores:
        """The scores of no data."""
        return LocalScores(self.parents, Scaled.of(np.ones(self.parents.shape)))
