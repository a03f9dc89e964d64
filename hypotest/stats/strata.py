"""Two-way tables within strata, and random tables with the same margins.

The statistic throughout is half of G: rows times conditional mutual information, in nats.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import xlogy

from hypotest.core.counts import Counts, Floats, Ints

# numpy draws hypergeometric values only from smaller totals.
_LARGEST_STRATUM = 10**9 - 1


@dataclass(frozen=True)
class _Block:
    """Strata padded to one shape: their row totals and their column totals."""

    rows: Ints
    columns: Ints


class Strata:
    """The sparse table of variables `first` and `second` within each value of `given`."""

    def __init__(self, counts: Counts, first: int, second: int, given: Sequence[int]) -> None:
        cell, example = counts.group([*given, first, second])
        codes = counts.codes[example]
        self._counts = np.bincount(cell, counts.counts)
        # Cells come sorted by `given`, so a stratum starts wherever that changes.
        changes = (codes[1:, list(given)] != codes[:-1, list(given)]).any(axis=1)
        self._stratum = np.concatenate([[0], np.cumsum(changes)])
        self.sizes = np.bincount(self._stratum, self._counts)
        self._margins = [self._margin(codes[:, i], counts.sizes[i]) for i in (first, second)]
        (_, row_totals, row), (_, column_totals, column) = self._margins
        expected = row_totals[row] * column_totals[column] / self.sizes[self._stratum]
        terms = self._counts * np.log(self._counts / expected)
        self._observed = np.bincount(self._stratum, terms)
        self.statistic = max(0.0, float(self._observed.sum()))
        self._shape = np.array([np.bincount(stratum) for stratum, _, _ in self._margins])

    def _margin(self, codes: np.typing.NDArray[np.uint8], size: int) -> tuple[Ints, Floats, Ints]:
        """Each non-empty margin's stratum and total, and each cell's margin."""
        keys, of_cell = np.unique(self._stratum * size + codes, return_inverse=True)
        return keys // size, np.bincount(of_cell, self._counts).astype(np.float64), of_cell

    @cached_property
    def _groups(self) -> list[Ints]:
        """Strata that can be shuffled, grouped by rough shape to limit padding."""
        varied = np.flatnonzero((self._shape.min(axis=0) > 1) & (self.sizes <= _LARGEST_STRATUM))
        rough = np.ceil(np.log2(self._shape[:, varied])).astype(np.int64)
        kinds = rough[0] * 8 + rough[1]
        return [varied[kinds == kind] for kind in np.unique(kinds)]

    @cached_property
    def _blocks(self) -> list[_Block]:
        return [_Block(self._padded(0, group), self._padded(1, group)) for group in self._groups]

    def _padded(self, side: int, group: Ints) -> Ints:
        stratum, totals, _ = self._margins[side]
        lengths = self._shape[side, group]
        offsets = np.arange(lengths.max())[:, None]
        picks = np.searchsorted(stratum, group) + np.minimum(offsets, lengths - 1)
        return np.where(offsets < lengths, totals[picks], 0).astype(np.int64)

    @property
    def can_shuffle(self) -> bool:
        return bool(self._groups)

    @property
    def cells_per_draw(self) -> int:
        return sum(block.rows.size * len(block.columns) for block in self._blocks)

    @cached_property
    def observed(self) -> Floats:
        """The statistic of each stratum that `shuffled` draws."""
        return np.asarray(self._observed[np.concatenate(self._groups)], np.float64)

    @property
    def shuffled_rows(self) -> int:
        return sum(int(block.rows.sum()) for block in self._blocks)

    def shuffled(self, draws: int, rng: np.random.Generator) -> Floats:
        """Statistics of tables drawn under independence: a row per draw, a column per stratum."""
        return np.hstack([_draw(block, draws, rng) for block in self._blocks])


def _draw(block: _Block, draws: int, rng: np.random.Generator) -> Floats:
    """Deal each cell a hypergeometric share of what its row and column have left.

    A cell waits only for those above it and to its left, so a whole diagonal is dealt at once.
    """
    height, width = len(block.rows), len(block.columns)
    sizes = block.rows.sum(axis=0)
    row_left, column_left, pool = (
        np.repeat(start[:, None, :], draws, axis=1)
        for start in (block.rows, block.columns, sizes - block.rows.cumsum(axis=0) + block.rows)
    )
    statistic = np.zeros((draws, len(sizes)))
    for diagonal in range(height + width - 1):
        i = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        j = diagonal - i
        pool[i] -= column_left[j]
        dealt = rng.hypergeometric(column_left[j], pool[i], row_left[i])
        row_left[i] -= dealt
        column_left[j] -= dealt
        expected = np.maximum(block.rows[i] * block.columns[j], 1) / sizes
        statistic += xlogy(dealt, dealt / expected[:, None, :]).sum(axis=0)
    return statistic
