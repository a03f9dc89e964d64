"""Cross-tabulation: the one way to count a table. `margins` uses it to count many at once."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypotest.core.arrays import DENSE_SPAN, Floats, Ints, Keys, distinct

# Cochran's rule: with fewer rows for each cell, a chi-square approximation cannot be trusted.
WELL_FILLED_ROWS = 5
# Keys stay under this, so that they fit a signed 64-bit integer.
_LARGEST_SPAN = 2**62

Weights = NDArray[Any] | None
"""What each row counts for. None counts each once."""


class Cells(NamedTuple):
    """The occupied cells of a table, in order. `keys` number them with the last column fastest.

    Past 2^62 possible cells, the leading columns are numbered only by the combinations seen.
    """

    keys: Ints
    counts: Floats


class Crosstab:
    """Rows by their codes in `columns`, each under its size. With no columns, give the `rows`."""

    def __init__(self, columns: Sequence[Keys], sizes: Sequence[int], rows: int = 0) -> None:
        self._sizes, self._span = tuple(sizes), 1
        # Arithmetic on long columns is several times quicker in a narrow type.
        cells = math.prod(sizes)
        kind = np.min_scalar_type(cells) if cells < 2**32 else np.dtype(np.int64)
        self.keys: Keys = np.zeros(len(columns[0]) if len(columns) else rows, kind)
        for i, (column, size) in enumerate(zip(columns, sizes, strict=True)):
            # Room is left for the last two columns, which stay as they are.
            if self._span * size * math.prod(sizes[max(i + 1, len(sizes) - 2) :]) >= _LARGEST_SPAN:
                seen, self.keys = distinct(self.keys, self._span)
                self._span = len(seen)
            self.keys *= size
            np.add(self.keys, column, out=self.keys, dtype=kind, casting="unsafe")
            self._span *= size

    def dense(self, weights: Weights = None) -> Floats:
        """With an axis for each column."""
        totals = np.bincount(self.keys, weights, self._span)
        return np.asarray(totals, np.float64).reshape(self._sizes)

    def occupied(self, weights: Weights = None) -> Cells:
        """The weights must be over 0."""
        if self._span > DENSE_SPAN * len(self.keys):
            return Cells(self._ranked[0], self.totals(weights))
        totals = np.asarray(np.bincount(self.keys, weights), np.float64)
        keys = np.flatnonzero(totals > 0)
        return Cells(keys, totals[keys])

    @property
    def cell(self) -> Ints:
        """Each row's place among the occupied cells."""
        return self._ranked[1]

    @cached_property
    def example(self) -> Ints:
        """A row of each occupied cell."""
        rows = np.empty(len(self._ranked[0]), np.int64)
        rows[self.cell] = np.arange(len(self.cell))
        return rows

    def totals(self, weights: Weights = None) -> Floats:
        """For each occupied cell."""
        return np.asarray(np.bincount(self.cell, weights), np.float64)

    @cached_property
    def _ranked(self) -> tuple[Ints, Ints]:
        return distinct(self.keys, self._span)
