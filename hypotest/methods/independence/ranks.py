"""The rows as the approximate test takes them: ranked columns in a seeded order."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from hypotest.core.arrays import Floats, Ints
from hypotest.core.claims import Claim
from hypotest.methods.independence.tables import ValueTables
from hypotest.methods.rows import KEPT_FOR_GAPS, Sample
from hypotest.stats.mixed.contrasts import Contrast
from hypotest.stats.mixed.innovations import innovation, predictors_among
from hypotest.stats.mixed.scores import Ranked
from hypotest.stats.mixed.screen import Screen
from hypotest.stats.monitoring import lasting_sample
from hypotest.stats.random import seed_of, stream

# On this many rows r = 0.02 is found, so more would only slow the test.
_MOST_ROWS = 100_000
# Rows times the terms of every variable's basis, which are all held at once: 160 MB.
_MOST_CELLS, _TERMS_PER_MEASUREMENT = 40_000_000, 12
# More rows are drawn where a variable is often missing, up to this many times as many.
_MOST_EXTRA = 10
# So that a sample whose size varies by chance seldom has to be cut.
_LASTING_SHARE = 0.98
# In steps. What rows share further apart than this may be a trend.
_MEMORY = 16
# Joins a variable's name to those of its predictors. No name has it.
_GIVEN = "\0"


def variable_of(name: str) -> str:
    return name.partition(_GIVEN)[0]


class RankedRows:
    """A random sample of the rows, whatever their order and grouping in the file."""

    def __init__(self, sample: Sample) -> None:
        self._sample, data, tables = sample, sample.dataset, sample.view(ValueTables)
        terms = sum(max(2, len(each.on_seen_levels.levels)) for each in tables.columns.values())
        terms += _TERMS_PER_MEASUREMENT * len(sample.continuous)
        self._most, frequencies = min(_MOST_ROWS, _MOST_CELLS // terms), data.frequencies
        if sample.settings.monitor and data.rows > self._most:
            share = _LASTING_SHARE * self._most / data.rows
            frequencies = lasting_sample(data, share, sample.settings.seed)
        rows = int(frequencies.sum())
        fewest = max(1, data.rows - max(data.missing_cells.values(), default=0))
        size = min(rows, self._most * min(_MOST_EXTRA, -(-data.rows // fewest)))
        rng = stream(seed_of(sample.settings.seed, tables.complete), "rows")
        drawn = rng.choice(rows, size, replace=False)
        order = np.argsort(data.row_ranks(), kind="stable")
        self._drawn = order[frequencies[order].cumsum().searchsorted(drawn, side="right")]
        self._ranks = cache(self._ranks_of)
        self._without_gaps = self._screen(())
        self._with_gaps = lru_cache(KEPT_FOR_GAPS)(self._screen)

    def screen_for(self, names: Iterable[str]) -> Screen:
        """Claims with gaps in the same variables share one."""
        gaps = self._sample.gaps_in(names)
        return self._with_gaps(gaps) if gaps else self._without_gaps

    def rows_for(self, names: Iterable[str]) -> Ints:
        """The rows of the dataset that their screen has."""
        return self._drawn[self._kept(self._sample.gaps_in(names))]

    def contrasts(self, claim: Claim) -> list[Contrast]:
        """Over time, a measurement is taken less its linear fit on what is held fixed."""
        screen, pair = self.screen_for(claim.names), list(claim.variables)
        if not screen.rows:
            return []
        given = list(map(screen.variable, claim.given))
        for i, name in enumerate(claim.variables if claim.timing and given else ()):
            if (variable := screen.variable(name)).is_smooth:
                chosen = predictors_among(variable, given, screen.design)
                pair[i] = _GIVEN.join([name, *(claim.given[j] for j in chosen)])
        return screen.contrasts(pair, claim.given)

    def _kept(self, gaps: tuple[str, ...]) -> Ints:
        return np.flatnonzero(self._sample.dataset.complete_in(gaps)[self._drawn])[: self._most]

    def _screen(self, gaps: tuple[str, ...]) -> Screen:
        data, kept = self._sample.dataset, self._kept(gaps)
        design = data.design.take(self._drawn[kept]).normalised()

        spacing = _MEMORY * data.timeline.unit_count if data.timeline else 0

        def ranked(name: str) -> Ranked:
            if _GIVEN in name:
                own, *predictors = map(variable, name.split(_GIVEN))
                return innovation(own, predictors, design)
            column, (values, codes) = data.columns[name], self._ranks(name)
            return Ranked(
                codes[kept],
                design.weights,
                is_ordered=column.is_ordered,
                is_continuous=column.is_continuous,
                values=values,
                spacing=spacing * (name == self._sample.settings.step_name),
            )

        variable = lru_cache(2 * len(data.columns))(ranked)
        return Screen(variable, design, is_over_time=self._sample.is_lagged)

    def _ranks_of(self, name: str) -> tuple[Floats | None, Ints]:
        """A measurement's values, and each row's rank. That of a missing cell has no meaning."""
        column = self._sample.dataset.columns[name]
        values, ranks = np.unique(column.exact[self._drawn], return_inverse=True)
        return np.asarray(values, np.float64) if column.is_continuous else None, ranks
