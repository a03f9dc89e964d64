"""The interface that every test shares."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar, cast

from hypotest.bounds.graph_bounds import GraphBounds, ceiling
from hypotest.bounds.packing import Packings
from hypotest.constraints.separation import Projection
from hypotest.core.counts import Counts
from hypotest.core.graph import Dag
from hypotest.core.problem import Settings, TestName
from hypotest.core.results import SMALLEST_P, Bound, Check, Estimate
from hypotest.core.text import counted, listing
from hypotest.stats.bootstrap import Bootstrap

T = TypeVar("T")


@dataclass(frozen=True)
class Structure:
    """A graph as the tests see it, before any rows. `binned` has a bit per binned variable."""

    graph: Dag
    variables: tuple[str, ...]
    sizes: tuple[int, ...]
    binned: int
    settings: Settings

    @cached_property
    def graph_bounds(self) -> GraphBounds:
        return GraphBounds(self.graph, self.variables)

    @cached_property
    def bounds(self) -> tuple[Bound, ...]:
        return tuple(self.graph_bounds.at(self.sizes, c) for c in self.settings.c)

    @cached_property
    def projection(self) -> Projection:
        return Projection.of(self.graph, self.variables)


@dataclass(frozen=True)
class Sample:
    """The data, with the work on it that hypotheses can share."""

    counts: Counts
    settings: Settings
    _memory: dict[Hashable, Any] = field(default_factory=dict)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._memory:
            self._memory[key] = compute()
        return cast(T, self._memory[key])

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap.of(self.counts, self.settings.resamples, self.settings.seed)

    def estimate(self, c: float) -> Estimate:
        def compute() -> Estimate:
            return self.bootstrap.estimate(c, self.settings.alpha, ceiling(self.counts.sizes, c))

        return self.remember(("estimate", c), compute)

    def names(self, positions: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.counts.variables[i] for i in positions)


@dataclass(frozen=True)
class Budget:
    """One of `shares` equal parts of alpha."""

    alpha: float
    shares: int

    @property
    def level(self) -> float:
        return self.alpha / self.shares

    def split(self, parts: int) -> "Budget":
        return Budget(self.alpha, self.shares * parts)

    def adjust(self, p: float) -> float:
        """A p-value that compares with alpha. NaN is no evidence."""
        return 1.0 if math.isnan(p) else min(1.0, max(SMALLEST_P, p * self.shares))


class Constraint(ABC):
    """What one graph implies for one test.

    `claims` is falsy where it implies nothing. Graphs with equal claims get equal checks.
    """

    test: ClassVar[TestName]
    claims: Hashable

    @classmethod
    @abstractmethod
    def of(cls, structure: Structure) -> Self: ...

    @abstractmethod
    def check(self, sample: Sample, budget: Budget) -> list[Check]:
        """Reject a true graph with probability at most `budget.level`, all checks together."""

    def silence(self) -> list[Check]:
        return [Check(self.test, "silent", "The graph implies nothing that this test checks.")]

    def underpowered(self, sample: Sample, spread: str = "") -> list[Check]:
        rows = counted(sample.counts.rows, "row")
        reason = f"This test could not have rejected on {rows}{spread}; it needs more."
        return [Check(self.test, "undecided", reason, cause="too-few-rows")]


class PackingConstraint(Constraint):
    """A test whose inequality holds for every packing. It is empty if one cause reaches all."""

    def __init__(self, packings: Packings) -> None:
        self._packings = packings
        self.claims = packings.widest < packings.width and packings.identity

    @classmethod
    def of(cls, structure: Structure) -> Self:
        return cls(structure.graph_bounds.cover)


def link_advice(pair: Sequence[str], held_fixed: Sequence[str] = ()) -> str:
    advice = f"Add an edge or a shared cause between {listing(pair)}."
    if not held_fixed:
        return advice
    suspects = listing(held_fixed, last="or")
    return f"{advice} Earlier binning or mismeasurement of {suspects} could also cause this."


def wider_cause_advice(names: Sequence[str], reach: int) -> str:
    if len(names) == 2:
        return link_advice(names)
    return (
        f"Add a cause that reaches more of {listing(names)}; "
        f"none now reaches more than {reach} of them."
    )
