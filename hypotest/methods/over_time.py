"""A graph over time, as the methods see it: a plain graph, on one step or on a few.

Effects are tested on a window of steps, each pair given the observed parents of both (Runge et al.,
Sci. Adv. 5, 2019). With those held fixed, a residual is news at each step, so rows count as
independent. Tests on whole tables take one step, with all earlier ones hidden.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from hypotest.core.bits import mask_of
from hypotest.core.claims import Claim, Clusters, EffectClaim, Implied, Timing
from hypotest.core.graph import Dag
from hypotest.core.lags import Process, split_lag
from hypotest.core.problem import Problem
from hypotest.methods.base import AnyMethod
from hypotest.methods.dependent_rows import has_independent_clusters
from hypotest.methods.rows import Sample
from hypotest.methods.structure import Structure

# Under a hidden parent, these many of a variable's own lags take up most of its memory.
_OWN_LAGS = 2
_NOT_RUN = "It did not run, as it needs blocks of time that are independent of one another."


def structure_of(graph: Dag, problem: Problem, sample: Sample | None) -> Structure:
    def plain(graph: Dag) -> Structure:
        return (
            Structure.on(graph, problem, sample) if sample else Structure.declared(graph, problem)
        )

    if not problem.settings.time:
        return plain(graph)
    unchanging = sample.design.sampling.unchanging if sample else ()
    process = Process(graph.with_joint_causes, {*problem.settings.indexes, *unchanging})
    has_table = sample is None or sample.view(has_independent_clusters)
    return OneStep(
        **vars(replace(plain(process.unrolled(0)), process=process)), has_table=has_table
    )


@dataclass(frozen=True)
class OneStep(Structure):
    process: Process = field(kw_only=True)
    has_table: bool = field(kw_only=True)

    def claims_of(self, method: AnyMethod) -> Implied[Any]:
        if not issubclass(method.claim_type, EffectClaim):
            return method.implied(self) if self.has_table else Implied(silent={None: _NOT_RUN})
        implied, timing = method.implied(self.for_effects), self.for_effects.timing
        return replace(implied, claims=[replace(c, timing=timing(c)) for c in implied.claims])

    def implies(self, method: AnyMethod, claim: Claim) -> bool:
        seen: Structure = self.for_effects if claim.timing else self
        return set(claim.names) <= set(seen.variables) and method.follows_from(claim, seen)

    @cached_property
    def for_effects(self) -> "Window":
        process, steps = self.process, self.process.window
        owner = {
            process.copy(name, lag): i
            for i, name in enumerate(self.variables)
            for lag in range(steps + 1)
        }
        names = tuple(sorted(owner))
        sizes, most = (
            tuple(s[owner[n]] for n in names) for s in (self.sizes, self.sizes_in_any_row)
        )
        binned, coarsened, measured = (
            mask_of(i for i, name in enumerate(names) if mask >> owner[name] & 1)
            for mask in (self.binned, self.coarsened, self.measured)
        )
        graph, settings = process.unrolled(steps), self.settings
        return Window(
            graph, names, sizes, most, binned, coarsened, settings, measured, process=process
        )


@dataclass(frozen=True)
class Window(Structure):
    process: Process = field(kw_only=True)

    @property
    def has_hidden_causes(self) -> bool:
        return bool(self.process.hidden or self.coarsened)

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each variable now, with the others now and with all as far back as the longest lag."""
        lags = {
            i: split_lag(name)[1]
            for i, name in enumerate(self.variables)
            if name not in self.settings.indexes
        }
        for second in (i for i, lag in lags.items() if not lag):
            is_fixed = self.variables[second] in self.process.fixed
            for first, lag in lags.items():
                if first < second if not lag else lag <= self.process.longest and not is_fixed:
                    yield first, second

    def separators(self, first: int, second: int) -> tuple[int, ...]:
        """One, with the parents of both."""
        graph, ends = self.projection, 1 << first | 1 << second
        parents = self._parents(first) | self._parents(second)
        options = (parents & ~self.coarsened, ~self.coarsened, -1)
        minimal = next(
            (m for o in options if (m := graph.separator(first, second, o)) is not None), None
        )
        if minimal is None:
            return ()
        given = (minimal | parents) & ~ends
        longer = given | (self._own_lags(first) | self._own_lags(second)) & ~ends
        is_hidden = any(map(self._has_hidden_parent, self.names(ends)))
        keeps_apart = is_hidden and graph.separates(first, second, longer, longer & ~self.coarsened)
        return minimal, longer if keeps_apart else given

    def givens(self, separators: tuple[int, ...]) -> tuple[int, ...]:
        return separators[1:]

    def timing(self, claim: Claim) -> Timing:
        process = self.process
        present = [name for name in claim.variables if not split_lag(name)[1]]
        on_trait = not process.fixed.isdisjoint(claim.variables)
        clusters: Clusters = "rows"
        if on_trait and self.settings.unit:
            clusters = "units"
        elif process.is_assumed or claim.binned or any(map(self._has_hidden_parent, present)):
            clusters = "blocks"
        return Timing(clusters, process.is_assumed, on_trait)

    def _parents(self, place: int) -> int:
        return self.projection.parents[place] & ~self.projection.selected

    def _own_lags(self, place: int) -> int:
        name, lag = split_lag(self.variables[place])
        copies = (self.process.copy(name, lag + 1 + more) for more in range(_OWN_LAGS))
        return mask_of(self._places[each] for each in copies if each in self._places)

    def _has_hidden_parent(self, node: str) -> bool:
        return split_lag(node)[0] in self.process.under_hidden

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.variables)}
