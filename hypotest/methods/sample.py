"""The data as the methods see it, with the work on it that their claims share."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from hypotest.bounds.graph_bounds import ceiling
from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.dataset import Dataset
from hypotest.core.problem import Settings
from hypotest.core.results import Estimate
from hypotest.core.scales import ascending
from hypotest.stats.bootstrap import Bootstrap
from hypotest.stats.entropy import information, plugin_entropies
from hypotest.stats.random import stream

if TYPE_CHECKING:
    from hypotest.stats.sampling_units import SamplingUnits

T = TypeVar("T")
_MOST_RECENT = 8


@dataclass(frozen=True)
class Sample:
    """`counts` is the table of its complete rows. A thinned sample keeps the `whole` behind it."""

    dataset: Dataset
    settings: Settings
    whole: "Sample | None" = None
    _cache: dict[Hashable, Any] = field(default_factory=dict)
    _locks: dict[Hashable, Lock] = field(default_factory=dict)

    @property
    def counts(self) -> Counts:
        return self.dataset.counts

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        if (found := self._cache.get(key, self)) is self:
            with self._locks.setdefault(key, Lock()):
                if key not in self._cache:
                    self._cache[key] = compute()
            found = self._cache[key]
        return cast(T, found)

    def has(self, key: Hashable) -> bool:
        return key in self._cache

    def recently_cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what is too large to keep for every claim."""
        with self._locks.setdefault("recent", Lock()):
            recent: dict[Hashable, Any] = self._cache.setdefault("recent", {})
            found = recent[key] = recent.pop(key) if key in recent else compute()
            if len(recent) > _MOST_RECENT:
                del recent[next(iter(recent))]
        return cast(T, found)

    def about(self, names: Collection[str]) -> "Sample":
        """The rows that are complete for these variables."""
        if not self.dataset.missing_cells:
            return self
        key = frozenset(names)
        return self.recently_cached(key, lambda: Sample(self.dataset.select(key), self.settings))

    def gaps_in(self, names: Iterable[str]) -> tuple[str, ...]:
        cells = self.dataset.missing_cells
        return tuple(sorted(cells.keys() & names)) if cells else ()

    def rows_with(self, names: Iterable[str]) -> int:
        gaps = self.gaps_in(names)
        return self.cached(("rows", gaps), partial(self.dataset.rows_with, gaps))

    @cached_property
    def units(self) -> "SamplingUnits | None":
        if not (not self.dataset.design.is_simple and self.counts.rows):
            return None
        from hypotest.stats.sampling_units import SamplingUnits

        return SamplingUnits.of(self.dataset)

    def thinned(self, number: int) -> "Sample":
        """For a test that needs independent, equally weighted rows."""

        def draw() -> Sample:
            rng = stream(self.seed, "thinning", str(number))
            counts = self.units.thinned(rng) if self.units else self.counts
            return Sample(Dataset.of(counts, is_declared=True), self.settings, self)

        return self.cached(("thinned", number), draw)

    @cached_property
    def seed(self) -> int:
        """From the table too, or the same Monte Carlo error would recur on every data set."""
        return self.settings.seed << 256 | int(self.counts.sha256, 16)

    @cached_property
    def continuous(self) -> tuple[str, ...]:
        return tuple(
            n for n, column in sorted(self.dataset.columns.items()) if column.is_continuous
        )

    @cached_property
    def medians(self) -> dict[str, float]:
        """Of the variables that the count table splits there."""
        columns = ((name, self.dataset.columns[name]) for name in self.counts.variables)
        return {name: column.median for name, column in columns if column.median is not None}

    def constant(self, names: Iterable[str], among: Iterable[str] = ()) -> list[str]:
        """Those with one value in the rows that have them and all of `among`."""

        def is_constant(name: str, gaps: tuple[str, ...]) -> bool:
            # The first rows nearly always show that it varies.
            for data in (self._first_rows, self.dataset):
                values = data.columns[name].exact[data.complete_in(gaps)]
                if len(values) and values.min() < values.max():
                    return False
            return True

        if not self.dataset.missing_cells:
            constant = self.cached(
                "constant", lambda: {n for n in self.levels if is_constant(n, ())}
            )
            return sorted(constant.intersection(names))
        keys = ((name, self.gaps_in([name, *among])) for name in sorted(names))
        return [
            key[0] for key in keys if self.cached(("constant", key), partial(is_constant, *key))
        ]

    @cached_property
    def _first_rows(self) -> Dataset:
        return self.dataset.take(np.arange(min(limits.PREVIEW_ROWS, len(self.dataset.frequencies))))

    @cached_property
    def in_one_level(self) -> list[str]:
        """In the complete rows."""
        marginals = zip(self.counts.variables, self.counts.marginals, strict=True)
        return [name for name, rows in marginals if rows.max() == self.counts.rows > 0]

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Those of any row, complete or not."""
        return {name: c.on_seen_levels.levels for name, c in sorted(self.dataset.columns.items())}

    @cached_property
    def orders(self) -> dict[str, Sequence[int]]:
        """For each ordered variable, the places in `levels` from its lowest to its highest."""
        orders = {name: ascending(levels) for name, levels in self.levels.items()}
        return {name: order for name, order in orders.items() if order}

    @cached_property
    def ascending_levels(self) -> dict[str, tuple[str, ...]]:
        return {
            name: tuple(self.levels[name][code] for code in order)
            for name, order in self.orders.items()
        }

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """Each level's place in `orders`."""
        return {name: np.argsort(order).astype(np.float64) for name, order in self.orders.items()}

    @property
    def bootstrap(self) -> Bootstrap:
        resamples = self.settings.resamples
        return self.cached(
            "bootstrap", lambda: Bootstrap.of(self.counts, resamples, self.seed, self.units)
        )

    def estimate(self, c: float) -> Estimate:
        def compute() -> Estimate:
            sizes = self.counts.sizes
            is_open = [not self.dataset.columns[name].is_declared for name in self.counts.variables]
            ceilings = ceiling(sizes, c), ceiling(np.add(sizes, is_open).tolist(), c)
            return self.bootstrap.estimate(c, self.settings.alpha, sum(is_open), ceilings)

        return self.whole.estimate(c) if self.whole else self.cached(("estimate", c), compute)

    def plugin(self, c: float) -> float:
        """I_c of `counts` itself, with no weights."""
        marginal, joint = self._entropies
        return float(information(marginal, joint, c))

    @cached_property
    def _entropies(self) -> tuple[Floats, Floats]:
        return plugin_entropies(self.counts)

    def names(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.counts.variables[i] for i in positions)

    def positions(self, names: Iterable[str]) -> list[int]:
        return list(map(self.counts.variables.index, names))
