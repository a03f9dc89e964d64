"""The rows as the approximate test takes them: ranked columns in a seeded order."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, reduce
from operator import and_

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats, Ints
from hypotest.core.claims import Claim
from hypotest.core.design import Design
from hypotest.methods.independence.tables import ValueTables
from hypotest.methods.rows import KEPT_FOR_GAPS, Sample
from hypotest.stats.mixed.bases import Bases, BasesOfKeptRows, KeptRows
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
_KEPT_INNOVATIONS = 64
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
        self._is_present = {
            name: ~data.columns[name].missing[self._drawn] for name in data.missing_cells
        }
        self._first = self._drawn[: self._most]
        self._whole = self._bases(np.arange(len(self._first)), _together(sample))
        self._without_gaps = Screen(self._whole, is_over_time=sample.is_lagged)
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
        for i, name in enumerate(claim.variables if claim.timing and claim.given else ()):
            if (variable := screen.variable(name)).is_smooth:
                given = list(map(screen.variable, claim.given))
                chosen = predictors_among(variable, given, screen.design)
                pair[i] = _GIVEN.join([name, *(claim.given[j] for j in chosen)])
        return screen.contrasts(pair, claim.given)

    def _kept(self, gaps: tuple[str, ...]) -> Ints:
        """Those of the first rows that are complete, unless they are few and more can be drawn."""
        is_complete = reduce(
            and_, (self._is_present[name] for name in gaps), np.ones(len(self._drawn), bool)
        )
        first = np.flatnonzero(is_complete[: self._most])
        return first if self._are_most(first) else np.flatnonzero(is_complete)[: self._most]

    def _are_most(self, kept: Ints) -> bool:
        """Of the first rows. Their terms and products then serve, with a correction."""
        return 2 * len(kept) > len(self._first) and kept[-1] < len(self._first)

    def _screen(self, gaps: tuple[str, ...]) -> Screen:
        if self._are_most(kept := self._kept(gaps)):
            rows = KeptRows(self._whole, kept)
            bases: Bases = BasesOfKeptRows(_with_innovations(rows.variable, rows.design), rows)
        else:
            bases = self._bases(kept)
        return Screen(bases, is_over_time=self._sample.is_lagged)

    def _bases(self, kept: Ints, together: Sequence[str] = ()) -> Bases:
        data, settings = self._sample.dataset, self._sample.settings
        design = data.design.take(self._drawn[kept]).normalised()
        is_present = self._is_present
        spacing = _MEMORY * data.timeline.unit_count if data.timeline else 0

        @cache
        def ranked(name: str) -> Ranked:
            column, (values, codes) = data.columns[name], self._ranks(name)
            has_value = is_present[name][kept] if name in is_present else np.ones(0, bool)
            has_gaps = has_value.any() and not has_value.all()
            return Ranked(
                codes[kept],
                design.row_weights * has_value if has_gaps else design.weights,
                is_ordered=column.is_ordered,
                is_continuous=column.is_continuous,
                values=values,
                spacing=spacing * (name == settings.step_name),
            )

        return Bases(_with_innovations(ranked, design), design, together)

    def _ranks_of(self, name: str) -> tuple[Floats | None, Ints]:
        """A measurement's values, and each row's rank.

        A gap takes that of another row, so that it is no value of its own. It gets no weight.
        """
        column, rows = self._sample.dataset.columns[name], self._drawn
        if name in self._is_present and (is_present := self._is_present[name]).any():
            rows = rows.copy()
            rows[~is_present] = np.resize(rows[is_present], np.count_nonzero(~is_present))
        values, ranks = np.unique(column.exact[rows], return_inverse=True)
        return np.asarray(values, np.float64) if column.is_continuous else None, ranks

    def with_gaps_ranked(self, name: str, among: Sequence[str]) -> Ranked:
        """In the rows of the screen for `among`, where all its gaps tie."""
        if name in among or name not in self._is_present:
            return self.screen_for(among).variable(name)
        column = self._sample.dataset.columns[name]
        codes = np.unique(column.exact[self.rows_for(among)], return_inverse=True)[1]
        return Ranked(codes, is_ordered=column.is_ordered, is_continuous=column.is_continuous)


def _together(sample: Sample) -> list[str]:
    """Those of few terms, where most claims will need them. Plain categories seldom do."""
    if not sample.continuous and sample.design.is_simple:
        return []
    narrow = (n for n, levels in sample.levels.items() if len(levels) <= limits.DISCRETE_VALUES)
    return sorted({*sample.continuous, *narrow} - sample.pooled.keys())


def _with_innovations(plain: Callable[[str], Ranked], design: Design) -> Callable[[str], Ranked]:
    @lru_cache(_KEPT_INNOVATIONS)
    def derived(name: str) -> Ranked:
        own, *predictors = map(plain, name.split(_GIVEN))
        return innovation(own, predictors, design)

    return lambda name: derived(name) if _GIVEN in name else plain(name)
