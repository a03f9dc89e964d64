"""The data as read: typed columns with their missing cells, and how the rows were sampled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hypotest.core.counts import Counts, Floats, Ints

MISSING = -1
Mask = NDArray[np.bool_]
_BATCH_ROWS = 2**20


@dataclass(frozen=True, eq=False)
class Column:
    """`codes` index `levels`, or are MISSING. A measurement also keeps the `values` behind them.

    With `is_declared`, no other level can occur, and one that the rows lack still counts. One
    that `is_continuous` is tested for independence on its values. `median` is where it was split.
    """

    levels: tuple[str, ...]
    codes: NDArray[np.int8]
    is_declared: bool = False
    values: Floats | None = None
    is_continuous: bool = False
    median: float | None = None

    @property
    def missing(self) -> Mask:
        return np.asarray(self.codes == MISSING)

    def take(self, rows: Mask) -> "Column":
        values = None if self.values is None else self.values[rows]
        return replace(self, codes=self.codes[rows], values=values)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Row r stands for `frequencies[r]` equal observations, so a long file can be held grouped.

    `weights` are sampling weights, and `clusters` number the groups that were sampled together.
    """

    columns: Mapping[str, Column]
    frequencies: Ints
    weights: Floats | None = None
    clusters: Ints | None = None

    @classmethod
    def of(cls, counts: Counts, *, is_declared: bool) -> "Dataset":
        columns = zip(counts.variables, counts.levels, counts.codes.T, strict=True)
        return cls(
            {n: Column(levels, codes.astype(np.int8), is_declared) for n, levels, codes in columns},
            counts.counts,
        )

    def take(self, rows: Mask) -> "Dataset":
        return Dataset(
            {name: column.take(rows) for name, column in self.columns.items()},
            self.frequencies[rows],
            None if self.weights is None else self.weights[rows],
            None if self.clusters is None else self.clusters[rows],
        )

    @cached_property
    def rows(self) -> int:
        return int(self.frequencies.sum())

    @cached_property
    def complete(self) -> Mask:
        complete = np.ones(len(self.frequencies), np.bool_)
        for column in self.columns.values():
            complete &= ~column.missing
        return complete

    def complete_values(self, name: str) -> Floats | NDArray[np.int8]:
        """In the complete rows: a continuous variable's values, or another's codes."""
        column = self.columns[name]
        values = (
            column.values if column.is_continuous and column.values is not None else column.codes
        )
        return values[self.complete] if self.incomplete_rows else values

    @cached_property
    def incomplete_rows(self) -> int:
        return int(self.frequencies[~self.complete].sum())

    @cached_property
    def missing_cells(self) -> dict[str, int]:
        """By variable, for those that have any."""
        found = {n: int(self.frequencies[c.missing].sum()) for n, c in self.columns.items()}
        return {name: cells for name, cells in found.items() if cells}

    @cached_property
    def counts(self) -> Counts:
        """The table of complete rows. A level that none of them has is kept only if declared."""
        levels, codes = [], np.empty((len(self.complete), len(self.columns)), np.int8, order="F")
        for i, column in enumerate(self.columns.values()):
            is_kept = np.full(len(column.levels), column.is_declared)
            is_kept[column.codes[self.complete]] = True
            levels.append([name for name, kept in zip(column.levels, is_kept, strict=True) if kept])
            codes[:, i] = (is_kept.cumsum() - 1).astype(np.int8)[column.codes]
        # In batches, as grouping takes several times the memory of the codes.
        batches = (slice(at, at + _BATCH_ROWS) for at in range(0, len(codes), _BATCH_ROWS))
        names = list(self.columns)
        return Counts.merged(
            [
                Counts.of(names, levels, codes[b], self.frequencies[b] * self.complete[b])
                for b in batches
            ]
        )
