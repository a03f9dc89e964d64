"""The occupied cells of many marginal tables, without laying out any large table in full."""

import math
from collections.abc import Iterator

import numpy as np

from hypotest.core.arrays import Codes, Floats, Ints, distinct
from hypotest.core.bits import members
from hypotest.core.counts import Counts
from hypotest.core.margins import Margins
from hypotest.core.tables import Cells, Crosstab

# Sets times rows counted in one go: enough to hide numpy's overhead, and still in the cache.
_BATCH = 2**17
_LARGEST_KEY = 2**62


def cell_counts(counts: Counts, sets: Ints) -> Iterator[Ints]:
    """Three rows: a position in `sets`, a count, and how many cells of that table have that count.

    They come in batches that each hold whole tables.
    """
    if len(counts.counts) < _BATCH:
        return (_tallied(*batch) for batch in _occupied_cells(counts, sets))

    def tallied(places: list[int], tables: list[Cells]) -> list[Ints]:
        return [_tallied(np.array([i]), own.counts) for i, own in zip(places, tables, strict=True)]

    subsets = [tuple(members(mask)) for mask in sets.tolist()]
    return (found for _, found in Margins(counts).map(tallied, subsets))


def _tallied(table: Ints, totals: Floats) -> Ints:
    tables, table_of = distinct(table, int(table.max()) + 1)
    values, value_of = distinct(totals.astype(np.int64), int(totals.max()) + 1)
    pairs, repeats = Crosstab([table_of, value_of], [len(tables), len(values)]).occupied()
    position, value = np.divmod(pairs, len(values))
    return np.stack([tables[position], values[value], repeats.astype(np.int64)])


def _occupied_cells(counts: Counts, sets: Ints) -> Iterator[tuple[Ints, Floats]]:
    """For each cell with any rows: the position in `sets` of its table, and its count.

    It is for a short table, where many sets can be counted in each call to numpy.
    """
    # One more variable, with a single level, pads the smaller sets of a batch.
    columns = np.vstack([counts.codes.T, np.zeros((1, len(counts.counts)), np.uint8)])
    sizes = np.array([*counts.sizes, 1])

    def divide(
        chosen: Ints, variable: int, columns: Codes, weights: Floats
    ) -> Iterator[tuple[Ints, Floats]]:
        """Halve the sets by whether they hold `variable`; fewer variables mean fewer rows."""
        if len(chosen) > 1:
            used = int(np.bitwise_or.reduce(sets[chosen]))
            if 2 * math.prod(int(sizes[i]) for i in members(used)) <= len(weights):
                columns, weights = _merge_rows(used, sizes, columns, weights)
        if len(chosen) == 1 or len(chosen) * len(weights) <= _BATCH:
            keys, ends = _cell_keys(sets[chosen], sizes, columns)
            cells, cell_of = distinct(keys, int(ends[-1]))
            totals = np.bincount(cell_of, np.tile(weights, len(chosen))).astype(np.float64)
            yield chosen[np.searchsorted(ends, cells, "right")], totals
            return
        holds = sets[chosen] >> variable & 1 == 1
        for half in chosen[holds], chosen[~holds]:
            if len(half):
                yield from divide(half, variable + 1, columns, weights)

    return divide(np.arange(len(sets)), 0, columns, counts.counts.astype(np.float64))


def _cell_keys(sets: Ints, sizes: Ints, columns: Codes) -> tuple[Ints, Ints]:
    """A number for the cell of each row under each set, and where each set's numbers end."""
    keys = np.zeros((len(sets), columns.shape[1]), np.int64)
    spans = np.ones(len(sets), np.int64)
    left = sets.copy()
    while left.any():
        lowest = left & -left
        left ^= lowest
        variable = np.where(lowest, np.bitwise_count(lowest - 1), len(sizes) - 1)
        if int(spans.max()) * int(sizes.max()) * len(sets) > _LARGEST_KEY:
            values, ranks = distinct(keys.ravel(), int(spans.max()))
            keys, spans = ranks.reshape(keys.shape), np.full(len(sets), len(values))
        keys *= sizes[variable, None]
        keys += columns[variable]
        spans *= sizes[variable]
    ends = np.cumsum(spans)
    keys += (ends - spans)[:, None]
    return keys.ravel(), ends


def _merge_rows(used: int, sizes: Ints, columns: Codes, weights: Floats) -> tuple[Codes, Floats]:
    """Merge the rows that agree on the `used` variables. The other columns lose their meaning."""
    keys, ends = _cell_keys(np.array([used]), sizes, columns)
    table = Crosstab([keys], [int(ends[-1])])
    return columns.take(table.example, axis=1), table.totals(weights)
