"""How often each count occurs among the cells of many marginal tables."""

from collections.abc import Iterator

import numpy as np

from hypotest.core.arrays import Ints, distinct
from hypotest.core.bits import members
from hypotest.core.counts import Counts
from hypotest.core.margins import Margins
from hypotest.core.tables import Cells, Crosstab

# Finding which tables to count together takes time with the square of their number.
_SETS_AT_ONCE = 8192


def cell_counts(counts: Counts, sets: Ints) -> Iterator[Ints]:
    """Three rows: a position in `sets`, a count, and how many cells of that table have that count.

    They come in batches that each hold whole tables.
    """
    for start in range(0, len(sets), _SETS_AT_ONCE):
        subsets = [tuple(members(mask)) for mask in sets[start : start + _SETS_AT_ONCE].tolist()]
        for batch in Margins(counts).batches(_tallied, subsets):
            batch[0] += start
            yield batch


def _tallied(places: list[int], tables: list[Cells]) -> Ints:
    totals = np.concatenate([table.counts for table in tables]).astype(np.int64)
    values, value_of = distinct(totals, int(totals.max()) + 1)
    table_of = np.arange(len(tables)).repeat([len(table.counts) for table in tables])
    pairs, repeats = Crosstab([table_of, value_of], [len(tables), len(values)]).occupied()
    table, value = np.divmod(pairs, len(values))
    return np.stack([np.take(places, table), values[value], repeats.astype(np.int64)])
