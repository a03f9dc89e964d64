"""Sums between the distinct rows of a count table and the levels of all its variables.

Levels are numbered through. The matrix of rows by levels is dense where levels are few, which suits
BLAS, and sparse where they are many.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hypotest.core.arrays import Floats, Ints
from hypotest.core.counts import Counts

_MOST_DENSE = 640
_CACHED_ENTRIES = 2**18
# Single precision holds whole numbers exactly up to here.
EXACT_IN_SINGLE = 2**24


class Indicators(ABC):
    """For the distinct `rows`. Variable i's levels begin at `starts[i]`, and `owner` maps back."""

    def __init__(self, counts: Counts, rows: slice | Ints = slice(None)) -> None:
        self._counts, self._rows = counts, rows
        self.owner = np.repeat(np.arange(len(counts.sizes)), counts.sizes)
        self.starts = np.cumsum([0, *counts.sizes[:-1]], dtype=np.int32)

    @staticmethod
    def of(counts: Counts, rows: slice | Ints = slice(None)) -> "Indicators":
        is_dense = sum(counts.sizes) - len(counts.sizes) <= _MOST_DENSE
        return (DenseIndicators if is_dense else SparseIndicators)(counts, rows)

    @cached_property
    def _columns(self) -> NDArray[np.uint8]:
        columns = self._counts.codes.T
        return (
            columns[:, self._rows] if isinstance(self._rows, slice) else columns.take(self._rows, 1)
        )

    def by_row(self, level_values: Floats) -> Floats:
        """For each row, the sum over its levels."""
        values, total = np.split(level_values, self.starts[1:]), np.zeros(1)
        for columns, table in self._counts.runs:
            by_cell = reduce(np.add.outer, values[columns.start : columns.stop]).ravel()
            total = total + by_cell.take(table.keys[self._rows], mode="clip")
        return total

    @abstractmethod
    def by_level(self, row_values: NDArray[Any]) -> Floats:
        """For each level, the sum over the rows that have it."""

    @abstractmethod
    def gram(self, weights: Floats) -> Callable[[Floats], Floats]:
        """`by_level(weights * by_row(scores))`, as a function that is quick to call often."""


class SparseIndicators(Indicators):
    @cached_property
    def matrix(self) -> csr_array:
        width, rows = self._columns.shape
        levels = np.add(self._columns.T, self.starts, order="C").ravel()
        pointers = np.arange(0, rows * width + 1, width)
        return csr_array((np.ones(len(levels)), levels, pointers), (rows, len(self.owner)))

    def by_level(self, row_values: NDArray[Any]) -> Floats:
        return np.asarray(self.matrix.T @ row_values)

    def gram(self, weights: Floats) -> Callable[[Floats], Floats]:
        return lambda scores: self.by_level(weights * (self.matrix @ scores))


class DenseIndicators(Indicators):
    """Each variable's commonest level is left out, and follows from a first column of ones."""

    def __init__(self, counts: Counts, rows: slice | Ints = slice(None)) -> None:
        super().__init__(counts, rows)
        self._commonest = self.starts + np.array(list(map(np.argmax, counts.marginals)), np.int64)
        self._kept = np.delete(np.arange(len(self.owner)), self._commonest)
        self._owners = self.owner[self._kept]
        self._codes = (self._kept - self.starts[self._owners]).astype(np.uint8)[:, None]

    def _stretches(self) -> list[slice]:
        step = max(1024, _CACHED_ENTRIES // len(self._kept))
        return [slice(start, start + step) for start in range(0, self._columns.shape[1], step)]

    def _block(self, rows: slice, kind: type) -> NDArray[Any]:
        is_level = self._columns[self._owners, rows] == self._codes
        block: NDArray[Any] = np.empty((1 + len(is_level), is_level.shape[1]), kind)
        block[0], block[1:] = 1, is_level
        return block

    def _in_full(self, sums: Floats) -> Floats:
        full = np.zeros((len(self.owner), *sums.shape[1:]))
        full[self._kept] = sums[1:]
        full[self._commonest] = sums[0] - np.add.reduceat(full, self.starts)
        return full

    def by_level(self, row_values: NDArray[Any]) -> Floats:
        kind = np.float32 if row_values.dtype == np.float32 else np.float64
        sums = np.zeros((1 + len(self._kept), *row_values.shape[1:]))
        for own in self._stretches():
            sums += self._block(own, kind) @ row_values[own]
        return self._in_full(sums)

    def gram(self, weights: Floats) -> Callable[[Floats], Floats]:
        kind = np.float32 if weights.sum() < EXACT_IN_SINGLE else np.float64
        sums, roots = np.zeros((1 + len(self._kept),) * 2), np.sqrt(weights).astype(kind)
        for own in self._stretches():
            block = self._block(own, kind)
            block *= roots[own]
            sums += block @ block.T
        return self._in_full(self._in_full(sums).T).dot
