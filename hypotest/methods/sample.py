"""The data as the methods see it, with the work on it that their claims share."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from hypotest.bounds.graph_bounds import ceiling
from hypotest.core.counts import Counts
from hypotest.core.problem import Settings
from hypotest.core.results import Estimate
from hypotest.stats.bootstrap import Bootstrap

T = TypeVar("T")


@dataclass(frozen=True)
class Sample:
    counts: Counts
    settings: Settings
    _cache: dict[Hashable, Any] = field(default_factory=dict)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    @cached_property
    def seed(self) -> int:
        return self.settings.seed

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap.of(self.counts, self.settings.resamples, self.seed)

    def estimate(self, c: float) -> Estimate:
        def compute() -> Estimate:
            return self.bootstrap.estimate(c, self.settings.alpha, ceiling(self.counts.sizes, c))

        return self.cached(("estimate", c), compute)

    def names(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.counts.variables[i] for i in positions)

    def positions(self, names: Iterable[str]) -> list[int]:
        return list(map(self.counts.variables.index, names))
