"""The tables on which I_c is taken.

A graph's bounds hold for any function of each variable, and for any group of the variables. So a
measurement gets no more bins than the rows can fill, and a sparse table gives way to a group.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from hypotest.bounds.graph_bounds import GraphBounds
from hypotest.bounds.packing import Cover
from hypotest.core.graph import Dag
from hypotest.core.results import Bound
from hypotest.methods.rows import Sample
from hypotest.methods.subtables import SubtableSearch
from hypotest.stats.bootstrap import RELIABLE_ROWS_PER_CELL

# Under this many rows for each cell, groups are tested too. That must not depend on the values, or
# the whole table could not keep its full share of alpha elsewhere.
_SPARSE_ROWS_PER_CELL = 10
# The part of the theorems' share of alpha that then goes to the groups.
_GROUPS_SHARE = 0.1


class Group(NamedTuple):
    """Some `variables` with a graph's bound on them, and their part of the theorems' share."""

    variables: tuple[str, ...]
    bound: Bound
    cover: Cover
    weight: float


class Information:
    """A view of a sample. Its own `sample` has the `halved` measurements split at the median."""

    def __init__(self, whole: Sample) -> None:
        self._whole = whole

    @cached_property
    def halved(self) -> tuple[str, ...]:
        """Of those that the count table takes value by value, the finest first."""
        whole, columns = self._whole, self._whole.dataset.columns
        sizes = {name: max(2, len(column.levels)) for name, column in columns.items()}
        by_value = [name for name in whole.continuous if not columns[name].is_declared]
        halved = []
        for name in sorted(by_value, key=lambda name: -sizes[name]):
            is_filled = (
                math.prod(sizes.values()) <= whole.table.effective_rows / RELIABLE_ROWS_PER_CELL
            )
            if sizes[name] > 2 and not is_filled:
                sizes[name] = 2
                halved.append(name)
        return tuple(sorted(halved))

    @cached_property
    def sample(self) -> Sample:
        return self._whole.in_halves(self.halved)

    @cached_property
    def is_sparse(self) -> bool:
        table = self.sample.table
        return math.prod(table.counts.sizes) > table.effective_rows / _SPARSE_ROWS_PER_CELL

    @property
    def whole_weight(self) -> float:
        return 1 - _GROUPS_SHARE * self.is_sparse

    def groups(self, graph: Dag, cover: Cover) -> Sequence[Group]:
        """The one that tells most against the graph, and then the same for Theorem 3.1."""
        found = []
        for names, c in self._search.best(cover) if self.is_sparse else ():
            bounds, sizes = GraphBounds(graph, names), self.sample.only(names).counts.sizes
            weight = self._search.weight(len(names))
            found.append(Group(names, bounds.at(sizes, c), bounds.cover, weight))
        return found

    @cached_property
    def _search(self) -> SubtableSearch:
        return SubtableSearch(self.sample, _GROUPS_SHARE)
