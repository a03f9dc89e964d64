"""The groups of three to five variables on which the likelihood test looks for claims."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from hypotest.core.bits import mask_of, members, spread, union
from hypotest.core.separation import Projection

# Two variables are the independence test's, and six are past the solvers.
SIZES = (3, 4, 5)
# Seven variables have 91 groups.
EVERY_SUBSET_UP_TO = 7


def every_subset(variables: Iterable[int]) -> Iterator[int]:
    variables = list(variables)
    return (mask_of(group) for size in SIZES for group in combinations(variables, size))


def further(graph: Projection) -> Iterator[int]:
    """For a large graph: each pair that a hidden cause links with any third; then small parts."""
    for pair in _linked(graph, 2):
        yield from (pair | 1 << v for v in members(graph.variables & ~pair))
    everyone = list(members(graph.variables))
    neighbours = {v: graph.parents[v] | graph.siblings[v] | graph.children(v) for v in everyone}
    for part in dict.fromkeys(spread(1 << v, neighbours, graph.variables) for v in everyone):
        if part.bit_count() <= EVERY_SUBSET_UP_TO:
            yield from every_subset(members(part))


def around_hidden_causes(graph: Projection) -> Iterator[int]:
    """Variables that hidden causes link, with some of their parents. The smallest come first."""
    seen: set[int] = set()
    for size in SIZES:
        for count in range(2, size + 1):
            for linked in _linked(graph, count):
                parents = _neighbours(graph.parents, linked)
                for added in combinations(parents, size - count):
                    if (subset := linked | mask_of(added)) not in seen:
                        seen.add(subset)
                        yield subset


def _linked(graph: Projection, count: int) -> Iterator[int]:
    if count == 1:
        yield from (1 << v for v in members(graph.variables))
        return
    seen: set[int] = set()
    for smaller in _linked(graph, count - 1):
        for sibling in _neighbours(graph.siblings, smaller):
            if (linked := smaller | 1 << sibling) not in seen:
                seen.add(linked)
                yield linked


def _neighbours(of_each: tuple[int, ...], nodes: int) -> list[int]:
    return list(members(union(of_each, nodes) & ~nodes))
