"""The rows as the exact test takes them: tables with a level for each value of a measurement."""

from functools import cached_property

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.dataset import count_complete_rows
from hypotest.core.margins import Margins, Subset
from hypotest.core.tables import Cells
from hypotest.methods.independence.claims import Independency
from hypotest.methods.rows import Sample
from hypotest.stats.strata import PairTable


class ValueTables:
    """Each claim's table has all the rows that are complete for it.

    A measurement with too many values is left out. The tables, and so the seeds that come from
    them, are the same under any increasing transformation of a measurement.
    """

    def __init__(self, sample: Sample) -> None:
        self._sample, self._data = sample, sample.dataset
        by_value = (
            (name, column.by_value()) for name, column in sorted(self._data.columns.items())
        )
        self.columns = {name: column for name, column in by_value if column}
        self._places = {name: i for i, name in enumerate(self.columns)}

    @cached_property
    def complete(self) -> Counts:
        """Of the rows that have all of `columns`."""
        if not self._sample.continuous and not self._sample.pooled:
            return self._data.counts
        return count_complete_rows(self.columns, self._data.frequencies)

    @cached_property
    def margins(self) -> Margins:
        if not (gaps := self._sample.gaps_in(self.columns)):
            return Margins(self.complete)
        columns = {
            name: column.with_gap_as_level() if name in gaps else column.on_seen_levels
            for name, column in self.columns.items()
        }
        counts = count_complete_rows(columns, self._data.frequencies)
        return Margins(counts, frozenset(self._places[name] for name in gaps))

    def has(self, claim: Independency) -> bool:
        return all(name in self._places for name in claim.names)

    def subset(self, claim: Independency) -> Subset:
        return tuple([self._places[name] for name in claim.given + claim.variables])

    def pair(self, claim: Independency, cells: Cells) -> PairTable:
        (x, y), size = claim.variables, self.margins.size
        scores = self._scores.get(x), self._scores.get(y)
        levels = size(self._places[x]), size(self._places[y])
        if scores[0] is None or scores[1] is None:
            return PairTable(cells, levels)
        return PairTable(cells, levels, (scores[0], scores[1]))

    @cached_property
    def _scores(self) -> dict[str, Floats]:
        """For each ordered variable, each level's place from the lowest."""
        return {
            name: np.arange(len(column.on_seen_levels.levels), dtype=np.float64)
            for name, column in self.columns.items()
            if column.is_ordered
        }
