"""The rows as the approximate test takes them: ranked columns in a seeded order."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.methods.independence.tables import ValueTables
from hypotest.methods.rows import KEPT_FOR_GAPS, Sample
from hypotest.stats.mixed.scores import Ranked
from hypotest.stats.mixed.screen import Screen
from hypotest.stats.random import seed_of, stream

# On this many rows r = 0.02 is found, so more would only slow the test.
_MOST_ROWS = 100_000
# Rows times the terms of every variable's basis, which are all held at once: 160 MB.
_MOST_CELLS, _TERMS_PER_MEASUREMENT = 40_000_000, 12
# More rows are drawn where a variable is often missing, up to this many times as many.
_MOST_EXTRA = 10


class RankedRows:
    """A random sample of the rows, whatever their order and grouping in the file."""

    def __init__(self, sample: Sample) -> None:
        self._sample, data, tables = sample, sample.dataset, sample.view(ValueTables)
        terms = sum(max(2, len(each.on_seen_levels.levels)) for each in tables.columns.values())
        terms += _TERMS_PER_MEASUREMENT * len(sample.continuous)
        self._most = min(_MOST_ROWS, _MOST_CELLS // terms)
        fewest = max(1, data.rows - max(data.missing_cells.values(), default=0))
        size = min(data.rows, self._most * min(_MOST_EXTRA, -(-data.rows // fewest)))
        rng = stream(seed_of(sample.settings.seed, tables.complete), "rows")
        drawn = rng.choice(data.rows, size, replace=False)
        order = np.argsort(data.row_ranks(), kind="stable")
        self._drawn = order[data.frequencies[order].cumsum().searchsorted(drawn, side="right")]
        self._ranks = cache(self._ranks_of)
        self._without_gaps = self._screen(())
        self._with_gaps = lru_cache(KEPT_FOR_GAPS)(self._screen)

    def screen_for(self, names: Iterable[str]) -> Screen:
        """Claims with gaps in the same variables share one."""
        gaps = self._sample.gaps_in(names)
        return self._with_gaps(gaps) if gaps else self._without_gaps

    def _screen(self, gaps: tuple[str, ...]) -> Screen:
        data = self._sample.dataset
        kept = np.flatnonzero(data.complete_in(gaps)[self._drawn])[: self._most]
        design = data.design.take(self._drawn[kept]).normalised()

        def ranked(name: str) -> Ranked:
            column, (values, codes) = data.columns[name], self._ranks(name)
            return Ranked(
                codes[kept],
                design.weights,
                is_ordered=column.is_ordered,
                is_continuous=column.is_continuous,
                values=values,
            )

        return Screen(cache(ranked), design)

    def _ranks_of(self, name: str) -> tuple[Floats | None, Ints]:
        """A measurement's values, and each row's rank. That of a missing cell has no meaning."""
        column = self._sample.dataset.columns[name]
        values, ranks = np.unique(column.exact[self._drawn], return_inverse=True)
        return np.asarray(values, np.float64) if column.is_continuous else None, ranks
