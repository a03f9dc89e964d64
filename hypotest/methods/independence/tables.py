"""The rows as the exact test takes them: tables with a level for each value of a measurement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hypotest.core import limits
from hypotest.core.counts import Counts
from hypotest.core.dataset import MISSING, Column, Dataset
from hypotest.core.margins import Margins, Subset
from hypotest.core.tables import Cells
from hypotest.methods.independence.claims import Independency
from hypotest.methods.sample import Sample
from hypotest.stats.strata import PairTable


def unbinned(sample: Sample) -> Sample:
    """With a level for each value of a continuous variable, or without one that has too many.

    Its table, and so its seed, is the same under any increasing transformation of those values.
    """

    def build() -> Sample:
        data, columns = sample.dataset, dict(sample.dataset.columns)
        for name in sample.continuous:
            column = columns.pop(name)
            if len(seen := np.unique(column.exact[~column.missing])) <= limits.LEVELS:
                ranks = np.where(column.missing, MISSING, seen.searchsorted(column.exact))
                columns[name] = Column(tuple(map(str, range(len(seen)))), ranks.astype(np.int8))
        return Sample(Dataset(columns, data.frequencies, data.design), sample.settings)

    return sample.cached("unbinned", build) if sample.continuous else sample


@dataclass(frozen=True)
class Tables:
    """Each claim's table has all the rows that are complete for it."""

    sample: Sample

    @cached_property
    def margins(self) -> Margins:
        data = self.sample.dataset
        if not data.missing_cells:
            return Margins(data.counts)
        levels, codes = [], np.empty((len(data.frequencies), len(self._places)), np.uint8, "F")
        for i, name in enumerate(self._places):
            column = data.columns[name].on_seen_levels
            size = max(2, len(column.levels))
            levels.append(list(map(str, range(size + (name in data.missing_cells)))))
            codes[:, i] = np.where(column.missing, size, column.codes)
        counts = Counts.of(list(self._places), levels, codes, data.frequencies)
        return Margins(counts, frozenset(self._places[name] for name in data.missing_cells))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(sorted(self.sample.dataset.columns))}

    def has(self, claim: Independency) -> bool:
        return all(name in self._places for name in claim.names)

    def columns(self, claim: Independency) -> Subset:
        return tuple([self._places[name] for name in claim.given + claim.variables])

    def pair(self, claim: Independency, cells: Cells) -> PairTable:
        (x, y), scores, size = claim.variables, self.sample.scores, self.margins.size
        own = (scores[x], scores[y]) if x in scores and y in scores else None
        return PairTable(cells, (size(self._places[x]), size(self._places[y])), own)


def tables_of(sample: Sample) -> Tables:
    return sample.cached("tables", lambda: Tables(unbinned(sample)))
