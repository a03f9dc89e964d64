"""Sums between the distinct rows of a count table and the levels of all its variables."""

import numpy as np
from scipy.sparse import csr_array

from hypotest.core.counts import Counts, Floats


class Indicators:
    """Levels are numbered through: variable i's begin at `starts[i]`, and `owner` maps back."""

    def __init__(self, counts: Counts) -> None:
        cells, width = counts.codes.shape
        self.owner = np.repeat(np.arange(width), counts.sizes)
        self.starts = np.cumsum([0, *counts.sizes[:-1]], dtype=np.int32)
        columns = (counts.codes + self.starts).ravel(order="C")
        pointers = np.arange(0, cells * width + 1, width)
        self._matrix = csr_array(
            (np.ones(len(columns)), columns, pointers), (cells, len(self.owner))
        )
        self.levels_by_rows = self._matrix.T

    def by_row(self, level_values: Floats) -> Floats:
        """For each distinct row, the sum over its levels."""
        return np.asarray(self._matrix @ level_values)

    def by_level(self, row_values: Floats) -> Floats:
        """For each level, the sum over the rows that have it."""
        return np.asarray(self.levels_by_rows @ row_values)
