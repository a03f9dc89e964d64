"""The tables of many subsets of the variables, for few passes over the rows.

Subsets that together have few cells are counted once, as a family, and summed out of that table.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple, TypeVar

import numpy as np

from hypotest.core.counts import Counts
from hypotest.core.tables import Cells, Crosstab
from hypotest.core.workers import in_parallel

T = TypeVar("T")
Subset = tuple[int, ...]

# A family's table stays in the cache, and is far quicker to sum than the rows are to count.
_FEWEST_CELLS, _MOST_CELLS, _ROWS_PER_FAMILY_CELL = 512, 2**16, 8
# One task hides numpy's overhead, and is short enough to share the work evenly.
_CELLS_PER_TASK, _ROWS_PER_TASK = 40_000, 10_000_000


class _Family(NamedTuple):
    """Without `columns`, it is one subset too large to share a table."""

    columns: Subset | None
    members: list[int]


@dataclass(frozen=True)
class Margins:
    """In the columns `with_gaps` the last level means missing, and a table leaves out such rows."""

    counts: Counts
    with_gaps: frozenset[int] = frozenset()

    def size(self, column: int) -> int:
        return self.counts.sizes[column] - (column in self.with_gaps)

    def cells(self, subset: Subset) -> Cells:
        codes, weights = self.counts.codes, self.counts.weights
        columns = [codes[:, i] for i in subset]
        if gaps := self.with_gaps.intersection(subset):
            rows = np.logical_and.reduce([codes[:, i] < self.size(i) for i in gaps])
            columns, weights = [column[rows] for column in columns], weights[rows]
        return Crosstab(columns, list(map(self.size, subset))).occupied(weights)

    def batches(
        self, work: Callable[[list[int], list[Cells]], T], subsets: Sequence[Subset]
    ) -> Iterator[T]:
        """Hand `work` some places in `subsets` with their tables, until it has had them all."""

        def run(families: list[_Family]) -> T:
            places = [place for family in families for place in family.members]
            tables = [table for family in families for table in self._tables(family, subsets)]
            return work(places, tables)

        return in_parallel(run, list(self._tasks(subsets)))

    def map(
        self, work: Callable[[list[int], list[Cells]], Sequence[T]], subsets: Sequence[Subset]
    ) -> Iterator[tuple[int, T]]:
        """As `batches`, for `work` that has a result for each place."""
        return chain.from_iterable(
            self.batches(lambda at, tables: zip(at, work(at, tables), strict=True), subsets)
        )

    def _tables(self, family: _Family, subsets: Sequence[Subset]) -> Iterator[Cells]:
        if family.columns is None:
            yield self.cells(subsets[family.members[0]])
            return
        whole = self.counts.table(family.columns)
        for place in family.members:
            subset, table = subsets[place], whole
            kept = [column for column in family.columns if column in subset]
            before = 1
            # From the outermost axis in, so that the largest sums run over long stretches.
            for is_kept, run in groupby(family.columns, subset.__contains__):
                size = math.prod([self.counts.sizes[column] for column in run])
                if is_kept:
                    before *= size
                else:
                    table = np.ones(size) @ table.reshape(before, size, -1)
            table = table.reshape([self.counts.sizes[column] for column in kept])
            if self.with_gaps:
                table = table[tuple(slice(self.size(column)) for column in kept)]
            flat = table.transpose(list(map(kept.index, subset))).ravel()
            keys = (flat > 0).nonzero()[0]
            yield Cells(keys, flat[keys])

    def _tasks(self, subsets: Sequence[Subset]) -> Iterator[list[_Family]]:
        rows, sizes = len(self.counts.counts), self.counts.sizes
        spans = [math.prod([sizes[column] for column in subset]) for subset in subsets]
        task: list[_Family] = []
        cells = 0
        for family in self._families(subsets, spans):
            task.append(family)
            cells += sum(min(spans[place], rows) for place in family.members)
            if cells >= _CELLS_PER_TASK or len(task) * rows >= _ROWS_PER_TASK:
                yield task
                task, cells = [], 0
        if task:
            yield task

    def _families(self, subsets: Sequence[Subset], spans: Sequence[int]) -> Iterator[_Family]:
        """Greedily: start from the largest subset left, and add whichever adds the fewest cells."""
        most = min(
            _MOST_CELLS, max(_FEWEST_CELLS, len(self.counts.counts) // _ROWS_PER_FAMILY_CELL)
        )
        dense = max(most, len(self.counts.counts) // 2)
        yield from (_Family(None, [place]) for place, span in enumerate(spans) if span > dense)
        places = np.flatnonzero([span <= dense for span in spans])
        logs = np.log(self.counts.sizes, dtype=np.float32)
        holds = np.zeros((len(logs), len(places)), np.bool_)
        for i, place in enumerate(places.tolist()):
            holds[subsets[place], i] = True
        sizes = np.log([spans[place] for place in places.tolist()], dtype=np.float32)
        while len(places):
            columns: set[int] = set()
            extra, chosen = sizes.copy(), int(sizes.argmax())
            room = max(math.log(most), sizes[chosen]) + 1e-3
            is_member = np.zeros(len(places), np.bool_)
            while abs(extra[chosen]) <= room:
                for column in set(subsets[int(places[chosen])]) - columns:
                    extra -= holds[column] * logs[column]
                    room -= logs[column]
                    columns.add(column)
                is_member |= (is_inside := np.abs(extra) < 1e-3)
                extra[is_inside] = np.inf
                chosen = int(np.abs(extra).argmin())
            yield _Family(tuple(sorted(columns)), places[is_member].tolist())
            sizes[is_member] = -np.inf
            # Dropping those that are done costs more than a few rounds with them in.
            if 4 * (is_left := sizes >= 0).sum() <= 3 * len(places):
                places, sizes, holds = places[is_left], sizes[is_left], holds.compress(is_left, 1)
