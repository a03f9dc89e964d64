"""A graph as the methods see it, before any test."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

from hypotest.bounds.graph_bounds import GraphBounds
from hypotest.core.bits import mask_of, members
from hypotest.core.claims import Claim, Implied
from hypotest.core.graph import Dag
from hypotest.core.lags import Process
from hypotest.core.problem import Problem, Settings
from hypotest.core.results import Bound
from hypotest.core.separation import Projection
from hypotest.methods.information import Group, Information
from hypotest.methods.rows import Sample

if TYPE_CHECKING:
    from hypotest.methods.base import AnyMethod


@dataclass(frozen=True)
class Structure:
    """`variables` are sorted by name.

    `binned` has a bit for each that is a bin in the count table, and `coarsened` for each of those
    whose exact values the data lacks. `measured` are the continuous ones whose values it has.
    Over time, the graph is unrolled from a `process`. With data, I_c is taken on `information`.
    """

    graph: Dag
    variables: tuple[str, ...]
    sizes: tuple[int, ...]
    sizes_in_any_row: tuple[int, ...]
    binned: int
    coarsened: int
    settings: Settings
    measured: int = 0
    process: Process | None = None
    information: Information | None = None

    @classmethod
    def of(
        cls,
        graph: Dag,
        problem: Problem,
        levels: Mapping[str, Sequence[str]],
        continuous: Collection[str] = (),
        split_at_median: Collection[str] = (),
        in_any_row: Mapping[str, Sequence[str]] | None = None,
        pooled: Collection[str] = (),
    ) -> "Structure":
        """`levels` are those of the count table. Incomplete rows may show more, `in_any_row`."""
        variables = sorted(problem.variables, key=lambda variable: variable.name)
        names = tuple(variable.name for variable in variables)
        in_any_row = in_any_row or levels
        sizes, most = (tuple(max(2, len(each[n])) for n in names) for each in (levels, in_any_row))
        binned = mask_of(
            i
            for i, v in enumerate(variables)
            if v.name in split_at_median or v.name in pooled or v.is_binned(in_any_row[v.name])
        )
        measured, named = (
            mask_of(i for i, v in enumerate(variables) if v.name in kind and not v.coarsened)
            for kind in (continuous, pooled)
        )
        coarsened = binned & ~measured & ~named
        return cls(graph, names, sizes, most, binned, coarsened, problem.settings, measured)

    @classmethod
    def on(cls, graph: Dag, problem: Problem, sample: Sample) -> "Structure":
        levels = sample.counts.levels_by_name
        plain = cls.of(
            graph, problem, levels, sample.continuous, sample.medians, sample.levels, sample.pooled
        )
        return replace(plain, information=sample.view(Information))

    @classmethod
    def declared(cls, graph: Dag, problem: Problem) -> "Structure":
        """With no data, variables are binary unless the spec says otherwise."""
        levels = {variable.name: variable.declared_levels or () for variable in problem.variables}
        numeric = [v for v in problem.variables if v.cut is not None or v.type is not None]
        continuous = [v.name for v in numeric if v.is_continuous(has_many_values=True)]
        return cls.of(graph, problem, levels, continuous, [n for n in continuous if not levels[n]])

    def claims_of(self, method: "AnyMethod") -> Implied[Any]:
        return method.implied(self)

    def implies(self, method: "AnyMethod", claim: Claim) -> bool:
        return method.follows_from(claim, self)

    @property
    def for_effects(self) -> "Structure":
        """The one whose variables the claims of an effect are about."""
        return self

    def without_bins(self) -> "Structure":
        return replace(self, coarsened=0)

    def pairs(self) -> Iterable[tuple[int, int]]:
        """Those on which an independence may be claimed."""
        return combinations(range(len(self.variables)), 2)

    @property
    def has_hidden_causes(self) -> bool:
        return any(self.unselected_projection.siblings) or bool(self.coarsened)

    @cached_property
    def graph_bounds(self) -> GraphBounds:
        return GraphBounds(self.graph.for_inequalities, self.variables)

    @cached_property
    def bounds(self) -> tuple[Bound, ...]:
        sizes = self.information.sample.counts.sizes if self.information else self.sizes
        return tuple(self.graph_bounds.at(sizes, c) for c in self.settings.c)

    @cached_property
    def groups(self) -> Sequence[Group]:
        """On which I_c is taken too, where the whole table is sparse."""
        if self.information is None:
            return ()
        return self.information.groups(self.graph.for_inequalities, self.graph_bounds.cover)

    @cached_property
    def projection(self) -> Projection:
        return Projection.of(self.graph, self.variables)

    @cached_property
    def unselected_projection(self) -> Projection:
        """For a test that cannot hold a selected node fixed."""
        if self.graph.for_inequalities is self.graph:
            return self.projection
        return Projection.of(self.graph.for_inequalities, self.variables)

    def separators(self, first: int, second: int) -> tuple[int, ...]:
        """A minimal one, without bins if it can be, and then that with the parents of both."""
        graph, ends = self.projection, 1 << first | 1 << second
        minimal = graph.separator(first, second, ~self.coarsened)
        if minimal is None and self.coarsened:
            minimal = graph.separator(first, second, -1)
        if minimal is None:
            return ()
        parents = (graph.parents[first] | graph.parents[second]) & ~ends & ~graph.selected
        return (minimal, minimal | parents) if parents & ~minimal else (minimal,)

    def givens(self, separators: tuple[int, ...]) -> tuple[int, ...]:
        """Those of a pair's `separators` that it is tested on."""
        return separators

    def with_outcomes(self, binned: int) -> Projection:
        """With no selection, and with these variables as childless children of their values."""
        if not binned:
            return self.unselected_projection
        graph = self.graph.for_inequalities.with_outcomes(self.names(binned))
        return Projection.of(graph, self.variables)

    def mask(self, names: Sequence[str]) -> int:
        return mask_of(map(self.variables.index, names))

    def names(self, mask: int) -> tuple[str, ...]:
        return tuple([self.variables[i] for i in members(mask)]) if mask else ()
