"""Which independences a graph is tested on.

A pair is tested on a minimal separator, which leaves the thickest strata, and again with the
parents of both added, which shows an effect that those parents modify.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from hypotest.methods.base import Claim, Implication, Implied
from hypotest.methods.structure import Structure

_MOST_TESTED = 10_000
# Of a pair's part of alpha, where it has a second claim.
_MINIMAL_SHARE = 0.75


@dataclass(frozen=True)
class Independency(Claim):
    """The two `variables` are independent, once `given` is held fixed.

    `separator` is the part of `given` that blocks the paths between them, in the graph at hand.
    """

    separator: tuple[str, ...] = field(default=(), compare=False)


def independencies(structure: Structure) -> Implied[Independency]:
    by_pair = [
        list(_pair_implications(structure, first, second))
        for first, second in combinations(range(len(structure.variables)), 2)
    ]
    minimal, extended = ([made[i] for made in by_pair if len(made) > i] for i in (0, 1))
    # The minimal separators fix all other separations, whatever each graph's parents are.
    identity = frozenset(made.claim for made in minimal)
    return Implied(capped(minimal, extended), identity=identity)


def _pair_implications(
    structure: Structure, first: int, second: int
) -> Iterator[Implication[Independency]]:
    graph, ends = structure.projection, 1 << first | 1 << second
    minimal = graph.separator(first, second, ~structure.coarsened)
    if minimal is None and structure.coarsened:
        minimal = graph.separator(first, second, -1)
    if minimal is None:
        return
    # More of the pair's ancestors never open a path, and nor do their bins. So only a bin in the
    # minimal separator can explain a failure.
    extended = minimal | (graph.parents[first] | graph.parents[second]) & ~ends & ~graph.selected
    binned = structure.names(minimal & structure.coarsened)
    weights = {extended: 1 - _MINIMAL_SHARE, minimal: _MINIMAL_SHARE if extended != minimal else 1}
    for given in sorted(weights):
        claim = Independency(
            structure.names(ends), structure.names(given), structure.names(minimal)
        )
        yield Implication(claim, weights[given], binned)


def capped(*tiers: list[Implication[Independency]]) -> list[Implication[Independency]]:
    """Past the limit, claims are listed but not tested: later tiers and larger separators first."""
    ranked = [made for tier in tiers for made in sorted(tier, key=lambda m: len(m.claim.given))]
    kept = [made if i < _MOST_TESTED else replace(made, weight=0) for i, made in enumerate(ranked)]
    return sorted(kept, key=lambda made: (made.claim.variables, len(made.claim.given)))
