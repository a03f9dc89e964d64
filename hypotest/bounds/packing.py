"""Packings: weights on the observed variables that sum to at most 1 under every root.

Finner's inequality holds for each packing of a graph, and all bounds here follow from it.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from hypotest.bounds import programs
from hypotest.core.arrays import Floats, Ints
from hypotest.core.bits import mask_of, maximal, members
from hypotest.core.graph import Dag


def root_sets(graph: Dag, variables: Sequence[str]) -> dict[str, int]:
    """Each root's observed descendants as bits, with roots in order of name."""
    reach = graph.reach(variables)
    return {root: reach[root] for root in graph.roots if reach[root]}


class Packings(ABC):
    """The packings of `width` variables, of which one cause reaches at most `widest`."""

    width: int
    widest: int
    identity: Hashable

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Packings) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @abstractmethod
    def reach_within(self, subset: Sequence[int]) -> int:
        """The most of `subset` that one cause reaches."""

    @abstractmethod
    def evens(self, subsets: Ints) -> Floats:
        """For each row of variables, a packing on them that needs no solver."""

    def even(self, subset: Sequence[int]) -> Floats:
        return np.asarray(self.evens(np.array([subset]))[0])

    @abstractmethod
    def best(self, subset: Sequence[int], values: Floats) -> Floats:
        """A packing on `subset` with a high sum of weight times value."""

    @cached_property
    def heaviest(self) -> Floats:
        return self.best(range(self.width), np.ones(self.width))


class AnyOfSize(Packings):
    """The packings of every graph in which no more than `widest` variables share an ancestor."""

    def __init__(self, width: int, widest: int) -> None:
        self.width, self.widest, self.identity = width, widest, widest

    def reach_within(self, subset: Sequence[int]) -> int:
        return min(self.widest, len(subset))

    def evens(self, subsets: Ints) -> Floats:
        return np.full(subsets.shape, 1 / self.reach_within(subsets[0]))

    def best(self, subset: Sequence[int], values: Floats) -> Floats:
        return self.even(subset)


class Cover(Packings):
    """The packings of one graph. Only root sets that no other contains constrain them."""

    def __init__(self, width: int, sets: Iterable[int]) -> None:
        self.sets = self.identity = tuple(maximal(sets))
        self.width, self.widest = width, self.sets[0].bit_count()
        self.matrix = np.zeros((len(self.sets), width))
        for row, mask in zip(self.matrix, self.sets, strict=True):
            row[list(members(mask))] = 1
        self._solved: dict[bytes, tuple[Floats, Floats]] = {}

    def solve(self, values: Floats, cap: float) -> tuple[Floats, Floats]:
        """`maximise` on all the variables. In a dense graph, one solution serves many caps."""
        if cap > 1 / self.widest:
            if (key := values.tobytes()) not in self._solved:
                self._solved[key] = maximise(self.matrix, values, cap=1.0)
            if self._solved[key][0].max() <= cap:
                return self._solved[key]
        return maximise(self.matrix, values, cap)

    @cached_property
    def heaviest(self) -> Floats:
        return self.solve(np.ones(self.width), cap=1.0)[0]

    def reach_within(self, subset: Sequence[int]) -> int:
        mask = mask_of(subset)
        return max([(mask & kept).bit_count() for kept in self.sets])

    def evens(self, subsets: Ints) -> Floats:
        return fill(self.matrix[:, subsets], np.ones(subsets.shape))

    def best(self, subset: Sequence[int], values: Floats) -> Floats:
        return maximise(self.matrix[:, list(subset)], values, cap=1.0)[0]


def fill(matrix: Floats, weights: Floats) -> Floats:
    """Scale positive weights, up or down, by the fullest set that each lies in. This packs them.

    Sets are the first axis of `matrix`, and variables the last of both.
    """
    scaled: Floats = weights / (matrix * np.vecdot(matrix, weights)[..., None]).max(axis=0)
    return scaled


def maximise(matrix: Floats, values: Floats, cap: float) -> tuple[Floats, Floats]:
    """The packing with weights up to `cap` that maximises `values @ weights`, and each set's price.

    The solver's answer is scaled down where it overshoots, so that its tolerance cannot tighten
    a bound.
    """
    weights = np.full(len(values), cap)
    prices = np.zeros(len(matrix))
    active = np.zeros(len(matrix), np.bool_)
    # Few sets bind at the optimum, so add the most overfull until none is left.
    while len(overfull := _overfull(matrix @ weights, active, 2 * len(values))):
        active[overfull] = True
        if (solved := programs.maximum(values, matrix[active], 1.0, cap)) is None:
            break
        weights, prices[active] = np.clip(solved.values, 0, cap), solved.prices
    loads = matrix * (matrix @ weights)[:, None]
    return weights / loads.max(axis=0, initial=1.0), prices


def _overfull(loads: Floats, active: np.typing.NDArray[np.bool_], most: int) -> list[int]:
    candidates = np.flatnonzero((loads > 1 + 1e-9) & ~active)
    return list(candidates[np.argsort(-loads[candidates], kind="stable")[:most]])
