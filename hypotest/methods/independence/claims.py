"""Which independences a graph is tested on.

A pair is tested on a minimal separator, which leaves the thickest strata, and again with the
parents of both added, which shows an effect that those parents modify.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from hypotest.methods.base import Claim, Implication, Implied
from hypotest.methods.structure import Structure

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
    # The minimal separators fix all other separations, whatever each graph's parents are.
    identity = frozenset(own[0].claim for own in by_pair if own)
    return Implied([made for own in by_pair for made in own], identity=identity)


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
    pair, separator = (
        (structure.variables[first], structure.variables[second]),
        structure.names(minimal),
    )
    share = 1.0 if extended == minimal else _MINIMAL_SHARE
    yield Implication(Independency(pair, separator, separator), share, binned)
    if extended != minimal:
        yield Implication(
            Independency(pair, structure.names(extended), separator), 1 - share, binned
        )
