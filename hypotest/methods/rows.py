"""The data as the methods see it: all the rows, or a table of the complete ones."""

from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, lru_cache
from threading import RLock
from typing import Any, Self, TypeVar

import numpy as np

from hypotest.bounds.graph_bounds import ceiling
from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.bins import with_halves
from hypotest.core.claims import Claim, Clusters, Timing
from hypotest.core.counts import Counts
from hypotest.core.dataset import Dataset
from hypotest.core.lagged import with_lags
from hypotest.core.lags import split_lag
from hypotest.core.problem import Settings
from hypotest.core.results import Estimate
from hypotest.core.workers import is_long
from hypotest.stats.bootstrap import Bootstrap
from hypotest.stats.completeness import related_to_completeness
from hypotest.stats.entropy import information, plugin_entropies
from hypotest.stats.random import seed_of, stream
from hypotest.stats.sampling_units import SamplingUnits

V = TypeVar("V")

# What is built for one pattern of gaps is as large as the data, so only the latest few are kept.
KEPT_FOR_GAPS = 8
# Rival graphs often choose the same group of variables, whose table is small.
_KEPT_GROUPS = 64


def lags_of(claim: Claim, timing: Timing) -> tuple[frozenset[int], Clusters]:
    """Claims that agree in this share a sample."""
    return frozenset(split_lag(name)[1] for name in claim.names), timing.clusters


class Viewed:
    """A method's claims often share work on the rows. It keeps that in a view of its own."""

    def __init__(self) -> None:
        self._views: dict[Callable[[Any], Any], Any] = {}
        self._lock = RLock()

    def view(self, build: Callable[[Self], V]) -> V:
        """`build(self)`, which is called once."""
        with self._lock:
            if build not in self._views:
                self._views[build] = build(self)
            found: V = self._views[build]
        return found


class Sample(Viewed):
    """All the rows, with their gaps and their design. If it `is_lagged`, lags are columns."""

    def __init__(self, dataset: Dataset, settings: Settings, *, is_lagged: bool = False) -> None:
        super().__init__()
        self.is_lagged, self._lagged = is_lagged, lru_cache(KEPT_FOR_GAPS)(self._with_lags)
        self.dataset, self.settings, self.design = dataset, settings, dataset.design
        self.is_long = is_long(dataset.frequencies)
        # Claims ask the same of the same few sets of variables.
        self.estimate = cache(self._estimate)
        self.differing_when_complete = cache(self._differing_when_complete)
        self._rows_without_gaps = cache(dataset.rows_with)
        self._is_constant = cache(dataset.is_constant)
        self._table_of = lru_cache(KEPT_FOR_GAPS)(self._counted)
        self.in_halves, self.only = cache(self._in_halves), lru_cache(_KEPT_GROUPS)(self._only)

    def of(self, claim: Claim) -> "Sample":
        """The rows and columns that a claim is tested on."""
        if claim.timing is None or self.is_lagged:
            return self
        return self._lagged(*lags_of(claim, claim.timing))

    def alone(self, names: Collection[str], clusters: Clusters) -> "Sample":
        """Of these variables, which may be lags, in the rows that have them all."""
        lags = frozenset(split_lag(name)[1] for name in names)
        whole = self._lagged(lags, clusters)
        data = whole.dataset.select(names)
        return Sample(data.take(data.complete), self.settings, is_lagged=whole.is_lagged)

    def _with_lags(self, lags: frozenset[int], clusters: Clusters) -> "Sample":
        if (timeline := self.dataset.timeline) is None:
            return self
        lagged = with_lags(self.dataset, timeline, lags, clusters, self.settings)
        return Sample(lagged, self.settings, is_lagged=True)

    def _in_halves(self, names: tuple[str, ...]) -> "Sample":
        return self._with(with_halves(self.dataset, names))

    def _only(self, names: tuple[str, ...]) -> "Sample":
        return self._with(self.dataset.only(names))

    @cached_property
    def with_gaps_as_levels(self) -> "Sample":
        data = self.dataset
        return self._with(
            data.with_columns({n: data.columns[n].with_gap_as_level() for n in data.missing_cells})
        )

    def _with(self, data: Dataset) -> "Sample":
        return (
            self if data is self.dataset else Sample(data, self.settings, is_lagged=self.is_lagged)
        )

    @cached_property
    def table(self) -> "CountTable":
        """Of the rows that have every variable."""
        return CountTable.of(self.dataset, self)

    @property
    def counts(self) -> Counts:
        return self.dataset.counts

    def table_for(self, names: Collection[str]) -> "CountTable":
        """Of the rows that have these variables. It may hold others too."""
        if not self.dataset.missing_cells or len(names) == len(self.dataset.columns):
            return self.table
        return self._table_of(frozenset(names))

    def _counted(self, names: frozenset[str]) -> "CountTable":
        return CountTable.of(self.dataset.select(names), self)

    def gaps_in(self, names: Iterable[str]) -> tuple[str, ...]:
        cells = self.dataset.missing_cells
        return tuple(sorted(cells.keys() & names)) if cells else ()

    def rows_with(self, names: Iterable[str]) -> int:
        return self._rows_without_gaps(self.gaps_in(names))

    def incomplete_share(self, names: Iterable[str]) -> float:
        """The weight of the rows that lack one of these, as a share of that of the rest."""
        masses = self.design.weighted(self.dataset.frequencies.astype(np.float64))
        complete = float(masses @ self.dataset.complete_in(self.gaps_in(names)))
        return max(0.0, float(masses.sum()) / complete - 1)

    def heaped(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if self.dataset.columns[name].heaps)

    def constant(self, names: Iterable[str], among: Iterable[str] = ()) -> list[str]:
        """Those with one value in the rows that have them and all of `among`."""
        return [n for n in sorted(names) if self._is_constant(n, self.gaps_in([n, *among]))]

    def _differing_when_complete(self, names: frozenset[str]) -> tuple[str, ...]:
        """Those of `names` in which the rows that have all of them differ from the other rows."""
        return related_to_completeness(self.dataset.select(names), self.settings.alpha)

    @cached_property
    def continuous(self) -> tuple[str, ...]:
        columns = self.dataset.columns
        return tuple(name for name in sorted(columns) if columns[name].is_continuous)

    @cached_property
    def medians(self) -> dict[str, float]:
        """Of the variables that the count table splits there."""
        columns = sorted(self.dataset.columns.items())
        return {name: column.median for name, column in columns if column.median is not None}

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Those of any row, complete or not."""
        return {name: c.on_seen_levels.levels for name, c in sorted(self.dataset.columns.items())}

    @cached_property
    def pooled(self) -> dict[str, int]:
        """The number of levels of each variable that has too many for the count table."""
        return {name: c.pooled for name, c in sorted(self.dataset.columns.items()) if c.pooled}

    @cached_property
    def ascending_levels(self) -> dict[str, tuple[str, ...]]:
        """Of each ordered variable."""
        ordered = (name for name in self.levels if self.dataset.columns[name].is_ordered)
        return {name: self.shown(name, self.levels[name]) for name in ordered}

    def shown(self, name: str, levels: Iterable[str]) -> tuple[str, ...]:
        """Levels as a report may name them. One that very few rows have could identify them."""
        return tuple(self._aliases[name].get(level, level) for level in levels)

    def can_name(self, rows: float) -> bool:
        """Whether a report may name a combination of values that this many rows have."""
        return self.dataset.spells_rows or rows >= limits.FEWEST_NAMED_ROWS

    @cached_property
    def _aliases(self) -> dict[str, dict[str, str]]:
        aliases: dict[str, dict[str, str]] = {name: {} for name in self.dataset.columns}
        for name, column in self.dataset.columns.items():
            pairs = zip(self.levels[name], self._rows_by_level[name], strict=False)
            rare = (level for level, rows in pairs if rows and not self.can_name(rows))
            if not column.is_declared:
                aliases[name] = {level: f"(rare level {i})" for i, level in enumerate(rare, 1)}
        return aliases

    @cached_property
    def minority_shares(self) -> dict[str, float]:
        """For each variable with two values, the share of the rarer."""
        seen = {name: rows[rows > 0] for name, rows in self._rows_by_level.items()}
        binary = (n for n, rows in seen.items() if len(rows) == 2 and n not in self.continuous)
        return {name: float(seen[name].min() / seen[name].sum()) for name in binary}

    @cached_property
    def _rows_by_level(self) -> dict[str, Floats]:
        """In any row, complete or not."""
        data, counts = self.dataset, self.counts
        if not data.missing_cells:
            return dict(zip(counts.variables, counts.marginals, strict=True))
        return {name: data.counts_of([name]).marginals[0] for name in data.columns}

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap.of(self.counts, self.settings.resamples, self.table.seed, self.table.units)

    def _estimate(self, c: float) -> Estimate:
        """I_c, in the population."""
        sizes = self.counts.sizes
        is_open = [not self.dataset.columns[name].is_declared for name in self.counts.variables]
        ceilings = ceiling(sizes, c), ceiling(np.add(sizes, is_open).tolist(), c)
        return self.bootstrap.estimate(c, self.settings.alpha, sum(is_open), ceilings)


class CountTable(Viewed):
    """The rows of a `sample` that are complete for some variables, with measurements in bins.

    With weights or clusters it has `units`, and its `thinned` tables have independent rows.
    """

    def __init__(
        self,
        counts: Counts,
        sample: Sample,
        units: SamplingUnits | None = None,
        *,
        is_thinned: bool = False,
    ) -> None:
        super().__init__()
        self.counts, self.sample, self.settings = counts, sample, sample.settings
        self.units, self.is_thinned = units, is_thinned
        self.thinned = cache(self._thinned)

    @classmethod
    def of(cls, dataset: Dataset, sample: Sample) -> "CountTable":
        has_units = dataset.counts.rows and not dataset.design.is_simple
        return cls(dataset.counts, sample, SamplingUnits.of(dataset) if has_units else None)

    def _thinned(self, number: int) -> "CountTable":
        rng = stream(self.seed, "thinning", str(number))
        counts = self.units.thinned(rng) if self.units else self.counts
        return CountTable(counts, self.sample, is_thinned=True)

    @cached_property
    def seed(self) -> int:
        return seed_of(self.settings.seed, self.counts)

    @property
    def effective_rows(self) -> float:
        return self.units.effective_rows if self.units else self.counts.rows

    def shown(self, column: int) -> tuple[str, ...]:
        return self.sample.shown(self.counts.variables[column], self.counts.levels[column])

    @cached_property
    def added_rows(self) -> int | None:
        """How many rows filling the gaps would add. None if that could change the levels too."""
        counts, data = self.counts, self.sample.dataset
        seen = zip(counts.variables, counts.levels, strict=True)
        has_all = all(len(levels) >= len(self.sample.levels.get(n, ())) for n, levels in seen)
        is_fillable = has_all and not self.is_thinned and counts.rows < data.rows
        return data.rows - counts.rows if is_fillable else None

    @cached_property
    def telling_rows(self) -> int:
        """As many rows of fair coins as could show what these do. Rare events show little."""
        minorities = sorted(self.counts.rows - rows.max() for rows in self.counts.marginals)
        return int(min(self.counts.rows, 2 * minorities[-2]))

    @property
    def in_one_level(self) -> list[str]:
        marginals = zip(self.counts.variables, self.counts.marginals, strict=True)
        alike = (name for name, rows in marginals if rows.max() == self.counts.rows > 0)
        return [name for name in alike if name not in self.sample.pooled]

    def plugin(self, c: float) -> float:
        """I_c of `counts` itself, with no weights."""
        return float(information(*self._entropies, c))

    @cached_property
    def _entropies(self) -> tuple[Floats, Floats]:
        return plugin_entropies(self.counts)
