"""The data as the methods see it, with the work on it that their claims share."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

from hypotest.bounds.graph_bounds import ceiling
from hypotest.core.counts import Counts, Floats
from hypotest.core.dataset import Dataset
from hypotest.core.problem import Settings
from hypotest.core.results import Estimate
from hypotest.core.scales import ascending
from hypotest.stats.bootstrap import Bootstrap

T = TypeVar("T")


@dataclass(frozen=True)
class Sample:
    dataset: Dataset
    settings: Settings
    _cache: dict[Hashable, Any] = field(default_factory=dict)
    _locks: dict[Hashable, Lock] = field(default_factory=dict)

    @property
    def counts(self) -> Counts:
        return self.dataset.counts

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, Lock()):
            if key not in self._cache:
                self._cache[key] = compute()
        return cast(T, self._cache[key])

    @cached_property
    def seed(self) -> int:
        """From the table too, or the same Monte Carlo error would recur on every data set."""
        return self.settings.seed << 256 | int(self.counts.sha256, 16)

    @cached_property
    def continuous(self) -> tuple[str, ...]:
        return tuple(n for n in self.counts.variables if self.dataset.columns[n].is_continuous)

    @cached_property
    def medians(self) -> dict[str, float]:
        """Of the variables that the count table splits there."""
        columns = ((name, self.dataset.columns[name]) for name in self.counts.variables)
        return {name: column.median for name, column in columns if column.median is not None}

    @cached_property
    def constant(self) -> frozenset[str]:
        """Those in one level, unless they are continuous and vary within it."""
        values = {name: self.dataset.complete_values(name) for name in self.in_one_level}
        return frozenset(name for name, own in values.items() if own.min() == own.max())

    @cached_property
    def in_one_level(self) -> frozenset[str]:
        marginals = zip(self.counts.variables, self.counts.marginals, strict=True)
        return frozenset(name for name, rows in marginals if rows.max() == self.counts.rows)

    @cached_property
    def orders(self) -> dict[str, Sequence[int]]:
        """The codes of each ordered variable, from its lowest level to its highest."""
        orders = {name: ascending(levels) for name, levels in self.counts.levels_by_name.items()}
        return {name: order for name, order in orders.items() if order}

    @cached_property
    def ascending_levels(self) -> dict[str, tuple[str, ...]]:
        levels = self.counts.levels_by_name
        return {
            name: tuple(levels[name][code] for code in order) for name, order in self.orders.items()
        }

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """Each level's place in `orders`."""
        return {name: np.argsort(order).astype(np.float64) for name, order in self.orders.items()}

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap.of(self.counts, self.settings.resamples, self.seed)

    def estimate(self, c: float) -> Estimate:
        def compute() -> Estimate:
            sizes = self.counts.sizes
            is_open = [not self.dataset.columns[name].is_declared for name in self.counts.variables]
            ceilings = ceiling(sizes, c), ceiling(np.add(sizes, is_open).tolist(), c)
            return self.bootstrap.estimate(c, self.settings.alpha, sum(is_open), ceilings)

        return self.cached(("estimate", c), compute)

    def names(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.counts.variables[i] for i in positions)

    def positions(self, names: Iterable[str]) -> list[int]:
        return list(map(self.counts.variables.index, names))
