"""The claims of the likelihood test: what the graph, projected onto a subset, says of its table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from hypotest.core.bits import members
from hypotest.core.mdag import MDag
from hypotest.core.results import Check
from hypotest.core.text import counted
from hypotest.methods.base import Claim, Implication, Implied
from hypotest.methods.likelihood.subsets import around_hidden_causes, every_subset
from hypotest.methods.structure import Structure
from hypotest.stats.likelihood import inflation, responses
from hypotest.stats.likelihood.district import District

_EVERY_SUBSET_UP_TO, _MOST_SUBSETS = 7, 2000
# In units of the usual time for a small solve.
_MOST_COST, _FUNCTIONS_PER_COST, _COST_OF_INFLATION = 500, 2048, 10
# Seven variables have at most 350 joint independences.
_MOST_JOINT, _MOST_JOINT_CELLS = 350, 20_000
_MOST_LISTED_UNTESTED = 20
# Merging is tried too where it divides the degrees of freedom by this.
_GAIN_OF_MERGING = 4
# Against 1 for a constraint. The pairs' own test sees nearly all that breaks a joint independence.
_JOINT_WEIGHT = 0.02


@dataclass(frozen=True)
class Constraint(Claim):
    """A district with its parents, by position in `order`.

    `merged` variables are cut to two levels. That is binning, so they must be `childless`: even a
    child outside the district would be confounded by what the merge hides.

    With no `causes` it says that one variable is independent of several, given its `parents`.
    """

    order: tuple[str, ...]
    members: tuple[int, ...]
    parents: tuple[tuple[int, ...], ...]
    causes: tuple[tuple[int, ...], ...] = ()
    childless: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()

    def district(self, sizes: Mapping[str, int]) -> District:
        own = tuple(2 if name in self.merged else sizes[name] for name in self.order)
        return District(own, self.members, self.parents, self.causes)


class _Solvers(NamedTuple):
    """Those that could find the claim false."""

    responses: bool
    inflation: bool


def constraints(structure: Structure, test: str) -> Implied[Constraint]:
    width = len(structure.variables)
    sizes = dict(zip(structure.variables, structure.sizes_in_any_row, strict=True))
    # A measurement's bins hide nothing from the independence test, so they are no place to look.
    near = around_hidden_causes(structure.with_outcomes(structure.coarsened))
    subsets = list(islice(near, _MOST_SUBSETS))
    is_small = width <= _EVERY_SUBSET_UP_TO
    searched = list(every_subset(width)) if is_small else subsets
    graph = structure.with_outcomes(structure.binned)
    projected = {subset: MDag.of(graph, subset) for subset in searched}
    found: dict[Constraint, tuple[str, ...]] = {
        claim: () for subset in subsets for claim in _constraint(projected[subset], structure)
    }
    held = _on_bins(structure) if structure.coarsened else {}
    found |= {claim: binned for claim, binned in held.items() if claim not in found}
    variants = {claim: _solvable(claim, sizes) for claim in found}
    solvable = [Implication(each, binned=found[c]) for c, own in variants.items() for each in own]
    kept = list(_within_cost(solvable, sizes))
    too_large = [claim for claim, own in variants.items() if not own and not found[claim]]
    joint = [claim for own in projected.values() for claim in _joint_independences(own, structure)]
    small = [claim for claim in joint if claim.district(sizes).cells <= _MOST_JOINT_CELLS]
    made = [*kept, *(Implication(claim, _JOINT_WEIGHT) for claim in small[:_MOST_JOINT])]
    left_out = len(too_large) + len(solvable) + len(joint) - len(made)
    is_cut_short = next(near, None) is not None
    covered = _covered(len(searched), is_small, is_cut_short, left_out)
    is_complete = not (left_out or is_cut_short)
    # The pairs' separations fix every joint independence.
    identifying = kept if "independence" in structure.settings.tests else made
    identity = (frozenset(each.claim for each in identifying),)
    made += islice(_untested(too_large, kept), _MOST_LISTED_UNTESTED)
    reason = f"This test found nothing that it could try. It looked at {covered}."
    silent = [Check(test, "silent", reason, covered=covered, complete=False)]
    return Implied(made, is_complete, silent * (not made and not is_complete), identity, covered)


def _untested(
    too_large: Sequence[Constraint], kept: Sequence[Implication[Constraint]]
) -> Iterator[Implication[Constraint]]:
    """Those that contain no smaller constraint, tested or listed."""
    groups = [set(made.claim.order) for made in kept]
    for claim in too_large:
        if not any(group <= set(claim.order) for group in groups):
            groups.append(set(claim.order))
            yield Implication(claim, weight=0)


def _covered(subsets: int, is_small: bool, is_cut_short: bool, left_out: int) -> str:
    text = "every group of three to five variables"
    if not is_small:
        text = f"{'the smallest ' * is_cut_short}{counted(subsets, 'group')} at hidden causes"
    return text + f", less {counted(left_out, 'claim')} past its limits" * bool(left_out)


def _constraint(projected: MDag, structure: Structure) -> Iterator[Constraint]:
    """The one, if any, whose district and parents are the whole subset."""
    graph = projected.simplified()
    for district in graph.districts if graph.causes else ():
        if district.bit_count() > 1 and graph.with_parents(district) == graph.nodes:
            order, *shape = shape_of(graph, district)
            names = tuple(structure.variables[v] for v in order)
            # With every pair linked and a cause of them all, no limit is known.
            if (own := District((2,) * len(order), *shape)).unlinked or not own.has_common_cause:
                childless = structure.names(graph.nodes & ~graph.with_children)
                claim = Constraint(structure.names(graph.nodes), (), names, *shape)
                yield replace(claim, childless=childless)


def shape_of(graph: MDag, district: int) -> tuple[Any, ...]:
    """The district and its parents in order; then its members, parents and causes by place."""
    order = [v for v in graph.order(district) if graph.with_parents(district) >> v & 1]

    def places(nodes: int) -> tuple[int, ...]:
        return tuple(sorted(map(order.index, members(nodes))))

    own = places(district)
    parents = tuple(places(graph.parents[order[place]]) for place in own)
    return order, own, parents, tuple(sorted(places(c) for c in graph.causes if c & district))


def _on_bins(structure: Structure) -> dict[Constraint, tuple[str, ...]]:
    """The constraints that there would be if coarsened variables acted through their bins."""
    graph = structure.with_outcomes(structure.binned & ~structure.coarsened)
    found: dict[Constraint, tuple[str, ...]] = {}
    for subset in islice(around_hidden_causes(structure.unselected_projection), _MOST_SUBSETS):
        projected = MDag.of(graph, subset)
        if binned := structure.names(projected.with_children & structure.coarsened):
            found |= dict.fromkeys(_constraint(projected, structure), binned)
    return found


def _joint_independences(graph: MDag, structure: Structure) -> Iterator[Constraint]:
    for last in members(graph.nodes & ~graph.with_children):
        district = graph.district(last)
        given = structure.names(graph.with_parents(district) & ~(1 << last))
        others = structure.names(graph.nodes & ~graph.with_parents(district))
        # One other variable, with only parents held fixed, is a claim on a pair.
        if len(others) > (district == 1 << last):
            own = structure.variables[last]
            order, parents = (*given, *others, own), tuple(range(len(given)))
            yield Constraint((own, *others), given, order, (len(order) - 1,), (parents,))


def _solvers(district: District) -> _Solvers:
    """Response functions can produce any table in which every pair is linked."""
    has_gap = bool(district.unlinked)
    return _Solvers(has_gap and responses.can_solve(district), inflation.can_solve(district))


def _solvable(claim: Constraint, sizes: Mapping[str, int]) -> list[Constraint]:
    """As it is, and with its childless variables merged where that helps."""
    merged = replace(claim, merged=tuple(name for name in claim.childless if sizes[name] > 2))
    whole, cut = claim.district(sizes), merged.district(sizes)
    own, after = _solvers(whole), _solvers(cut)
    is_sharper = any(after) and whole.freedom >= _GAIN_OF_MERGING * cut.freedom
    return [claim] * any(own) + [merged] * (sum(after) > sum(own) or is_sharper)


def _within_cost(
    made: Sequence[Implication[Constraint]], sizes: Mapping[str, int]
) -> Iterator[Implication[Constraint]]:
    """Those that can reject come first, then those on the fewest variables, then the quickest."""

    def cost(each: Implication[Constraint]) -> float:
        district = each.claim.district(sizes)
        functions = responses.functions(district) / _FUNCTIONS_PER_COST
        return 1 + functions + _COST_OF_INFLATION * inflation.can_solve(district)

    spent = 0.0
    for each in sorted(made, key=lambda m: (bool(m.binned), len(m.claim.order), cost(m))):
        if (spent := spent + cost(each)) > _MOST_COST:
            return
        yield each
