"""The claims of the likelihood test: what the graph, projected onto a subset, says of its table."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from hypotest.core.bits import members
from hypotest.core.claims import Claim, EffectClaim, Implied, MethodInfo, ModelClaim
from hypotest.core.mdag import MDag
from hypotest.core.text import counted, listing
from hypotest.methods.likelihood.subsets import (
    EVERY_SUBSET_UP_TO,
    around_hidden_causes,
    every_subset,
    further,
)
from hypotest.methods.structure import Structure
from hypotest.methods.wording import held_fixed
from hypotest.stats.likelihood import inflation, responses
from hypotest.stats.likelihood.district import District

# Projecting the graph onto this many takes a fraction of a second.
_MOST_SUBSETS = 2000
# In units of the usual time for a small solve.
_MOST_COST, _FUNCTIONS_PER_COST, _COST_OF_INFLATION = 500, 2048, 10
# Each takes a pass over the rows. Those on the fewest variables come first.
_MOST_JOINT, _MOST_JOINT_CELLS = 1000, 20_000
# Further untested constraints are only counted.
_MOST_LISTED_UNTESTED = 20
# Merging is tried too where it divides the degrees of freedom by this.
_GAIN_OF_MERGING = 4
# Against 1 for a constraint. The pairs' own test sees nearly all that breaks a joint independence.
_JOINT_WEIGHT = 0.02


@dataclass(frozen=True)
class Constraint(Claim):
    """A district with its parents, by position in `order`.

    `merged` variables are cut to two levels. That is binning, so they must be `childless`: even a
    child outside the district would be confounded by what the merge hides. Of the `paired` ones,
    which come before every member, only the rows at two levels are used.

    With no `causes` it says that one variable is independent of several, given its `parents`.
    """

    _: KW_ONLY
    order: tuple[str, ...]
    members: tuple[int, ...]
    parents: tuple[tuple[int, ...], ...]
    causes: tuple[tuple[int, ...], ...] = ()
    childless: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()
    paired: tuple[str, ...] = ()

    stands_alone = True

    @property
    def statement(self) -> str:
        if self.causes:
            part = f", at two levels of {listing(self.paired)}," if self.paired else ""
            names = listing(self.variables)
            return f"The table of {names}{part} keeps to the graph's limits (likelihood test)"
        (first, *others), fixed = self.variables, held_fixed(self.given, in_full=True)
        return f"{first} is independent of {together(others)}{fixed} (likelihood test)"

    @property
    def entry(self) -> Hashable:
        """Joint independences are many and overlap, so they stand as one."""
        return self.variables if self.causes else None

    def includes(self, other: Claim) -> bool:
        if self.causes:
            return set(other.names) <= set(self.names)
        is_pair = isinstance(other, EffectClaim) and self.variables[0] in other.variables
        is_within = set(self.given) <= set(other.given) and set(other.names) <= set(self.names)
        return is_pair and is_within

    def district(self, sizes: Mapping[str, int]) -> District:
        shape = tuple(
            2 if name in self.merged + self.paired else sizes[name] for name in self.order
        )
        return District(shape, self.members, self.parents, self.causes)


def together(names: Sequence[str]) -> str:
    return f"{listing(names)} taken together" if names[1:] else names[0]


class _Solvers(NamedTuple):
    """Those that could find the claim false."""

    responses: bool
    inflation: bool


def constraints(method: MethodInfo, structure: Structure) -> Implied[Constraint]:
    # A fitted model would not keep to a hidden node's form.
    has_extras = structure.graph.selected or structure.graph.forms
    can_be_fitted = structure.projection.causes and not has_extras
    model = ModelClaim(method, structure.variables) if can_be_fitted else None
    # One cause of them all, as in a factor model, can produce any table.
    if structure.unselected_projection.variables in structure.unselected_projection.causes:
        return Implied(identity=(frozenset(),), model=model)
    width = len(structure.variables)
    sizes = dict(zip(structure.variables, structure.sizes_in_any_row, strict=True))
    # A measurement's bins hide nothing from the independence test, so they are no place to look.
    near = around_hidden_causes(structure.with_outcomes(structure.coarsened))
    subsets = list(islice(near, _MOST_SUBSETS))
    is_small = width <= EVERY_SUBSET_UP_TO
    more = every_subset(range(width)) if is_small else further(structure.unselected_projection)
    more_subsets = list(islice(more, _MOST_SUBSETS))
    searched = more_subsets if is_small else list(dict.fromkeys([*subsets, *more_subsets]))
    graph = structure.with_outcomes(structure.binned)
    projected = {subset: MDag.of(graph, subset) for subset in searched}
    found = [c for subset in subsets for c in _constraint(method, projected[subset], structure)]
    found += _on_bins(method, structure) if structure.coarsened else ()
    variants = {claim: _solvable(claim, sizes) for claim in dict.fromkeys(found)}
    solvable = [variant for each in variants.values() for variant in each]
    kept = list(_within_cost(solvable, sizes))
    too_large = [claim for claim, each in variants.items() if not each and not claim.binned]
    joint = [
        c for each in projected.values() for c in _joint_independences(method, each, structure)
    ]
    small = [claim for claim in joint if claim.district(sizes).cells <= _MOST_JOINT_CELLS]
    claims = [*kept, *sorted(small, key=lambda claim: len(claim.order))[:_MOST_JOINT]]
    left_out = len(too_large) + len(solvable) + len(joint) - len(claims)
    is_cut_short = bool(next(near, 0) or next(more, 0))
    covered = _covered(len(searched), is_small, is_cut_short, left_out)
    is_complete = not (left_out or is_cut_short)
    # The pairs' separations fix every joint independence.
    identity = (frozenset(kept if "independence" in structure.settings.tests else claims),)
    claims += islice(_untested(too_large, kept), _MOST_LISTED_UNTESTED)
    reason = f"This test found nothing that it could try. It looked at {covered}."
    return Implied(
        claims,
        complete=is_complete,
        covered=covered,
        silent={} if claims or is_complete else {None: reason},
        identity=identity,
        model=model,
    )


def _untested(too_large: Sequence[Constraint], kept: Sequence[Constraint]) -> Iterator[Constraint]:
    """Those that contain no smaller constraint, tested or listed."""
    groups = [set(claim.order) for claim in kept]
    for claim in too_large:
        if not any(group <= set(claim.order) for group in groups):
            groups.append(set(claim.order))
            yield replace(claim, weight=0)


def _covered(subsets: int, is_small: bool, is_cut_short: bool, left_out: int) -> str:
    text = "every group of three to five variables"
    if not is_small:
        text = f"{'the smallest ' if is_cut_short else ''}{counted(subsets, 'group')}"
        text += " at hidden causes or in small parts of the graph"
    return f"{text}, less {counted(left_out, 'claim')} past its limits" if left_out else text


def _constraint(method: MethodInfo, projected: MDag, structure: Structure) -> Iterator[Constraint]:
    """The one, if any, whose district and parents are the whole subset."""
    graph = projected.simplified()
    for district in graph.districts if graph.causes else ():
        if district.bit_count() > 1 and graph.with_parents(district) == graph.nodes:
            order, places, parents, causes = shape_of(graph, district)
            binary = District((2,) * len(order), places, parents, causes)
            # With every pair linked and a cause of them all, no limit is known.
            if binary.unlinked or not binary.has_common_cause:
                yield Constraint(
                    method,
                    structure.names(graph.nodes),
                    order=tuple(structure.variables[v] for v in order),
                    members=places,
                    parents=parents,
                    causes=causes,
                    childless=structure.names(graph.nodes & ~graph.with_children),
                )


def shape_of(graph: MDag, district: int) -> tuple[Any, ...]:
    """The district and its parents in order; then its members, parents and causes by place."""
    order = [v for v in graph.order(district) if graph.with_parents(district) >> v & 1]

    def places(nodes: int) -> tuple[int, ...]:
        return tuple(sorted(map(order.index, members(nodes))))

    inside = places(district)
    parents = tuple(places(graph.parents[order[place]]) for place in inside)
    return order, inside, parents, tuple(sorted(places(c) for c in graph.causes if c & district))


def _on_bins(method: MethodInfo, structure: Structure) -> Iterator[Constraint]:
    """The constraints that there would be if coarsened variables acted through their bins."""
    graph = structure.with_outcomes(structure.binned & ~structure.coarsened)
    for subset in islice(around_hidden_causes(structure.unselected_projection), _MOST_SUBSETS):
        projected = MDag.of(graph, subset)
        if binned := structure.names(projected.with_children & structure.coarsened):
            yield from (
                replace(c, binned=binned) for c in _constraint(method, projected, structure)
            )


def _joint_independences(
    method: MethodInfo, graph: MDag, structure: Structure
) -> Iterator[Constraint]:
    for last in members(graph.nodes & ~graph.with_children):
        district = graph.district(last)
        given = structure.names(graph.with_parents(district) & ~(1 << last))
        others = structure.names(graph.nodes & ~graph.with_parents(district))
        name = structure.variables[last]
        # One other variable is a claim on a pair, unless that is tested with less held fixed.
        if others[1:] or (
            others and district != 1 << last and _is_new(name, others[0], given, structure)
        ):
            yield Constraint(
                method,
                (name, *others),
                given,
                weight=_JOINT_WEIGHT,
                order=(*given, *others, name),
                members=(len(given) + len(others),),
                parents=(tuple(range(len(given))),),
            )


def _is_new(first: str, second: str, given: tuple[str, ...], structure: Structure) -> bool:
    if "independence" not in structure.settings.tests:
        return True
    places = sorted(map(structure.variables.index, (first, second)))
    return structure.mask(given) not in structure.separators(*places)


def _solvers(district: District) -> _Solvers:
    """Response functions can produce any table in which every pair is linked."""
    has_gap = bool(district.unlinked)
    return _Solvers(has_gap and responses.can_solve(district), inflation.can_solve(district))


def _solvable(claim: Constraint, sizes: Mapping[str, int]) -> list[Constraint]:
    """As it is, and with its childless variables merged where that helps.

    If it is still too large, its first parents are cut to two levels each.
    """
    merged = replace(claim, merged=tuple(name for name in claim.childless if sizes[name] > 2))
    whole, cut = claim.district(sizes), merged.district(sizes)
    before, after = _solvers(whole), _solvers(cut)
    is_sharper = any(after) and whole.freedom >= _GAIN_OF_MERGING * cut.freedom
    found = [claim] if any(before) else []
    found += [merged] if sum(after) > sum(before) or is_sharper else []
    first = claim.order[: claim.members[0]]
    paired = replace(merged, paired=tuple(name for name in first if sizes[name] > 2))
    return found or ([paired] if any(_solvers(paired.district(sizes))) else [])


def _within_cost(claims: Sequence[Constraint], sizes: Mapping[str, int]) -> Iterator[Constraint]:
    """Those that can reject come first, then those on the fewest variables, then the quickest."""

    def cost(claim: Constraint) -> float:
        district = claim.district(sizes)
        functions = responses.functions(district) / _FUNCTIONS_PER_COST
        return 1 + functions + _COST_OF_INFLATION * inflation.can_solve(district)

    spent = 0.0
    for claim in sorted(claims, key=lambda c: (bool(c.binned), len(c.order), cost(c))):
        if (spent := spent + cost(claim)) > _MOST_COST:
            return
        yield claim
