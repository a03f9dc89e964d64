"""d-separation among the observed variables, with sets held as bits.

Hidden nodes are projected away: a path through hidden nodes becomes an edge, and variables with
a hidden common cause become siblings. C separates A from B exactly when it blocks every path
between them in the moral graph of the ancestors of all three. Selected nodes are part of every C.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hypotest.core.bits import members, spread, union
from hypotest.core.graph import Dag


@dataclass(frozen=True)
class Projection:
    """The `selected` nodes take the positions after the variables.

    Each of `causes` is the set of variables that a hidden node reaches first, if there are several.
    """

    parents: tuple[int, ...]
    siblings: tuple[int, ...]
    selected: int = 0
    causes: tuple[int, ...] = ()

    @classmethod
    def of(cls, graph: Dag, variables: Sequence[str]) -> "Projection":
        selected = (1 << len(graph.selected)) - 1 << len(variables)
        variables = [*variables, *sorted(graph.selected)]
        first_met = graph.reach(variables, through=False)
        parents, siblings = [0] * len(variables), [0] * len(variables)
        for position, name in enumerate(variables):
            for child in graph.children[name]:
                for reached in members(first_met[child]):
                    parents[reached] |= 1 << position
        causes = sorted(m for m in {first_met[node] for node in graph.hidden} if m.bit_count() > 1)
        for mask in causes:
            for position in members(mask):
                siblings[position] |= mask & ~(1 << position)
        return cls(tuple(parents), tuple(siblings), selected, tuple(causes))

    @property
    def variables(self) -> int:
        return (1 << len(self.parents)) - 1

    @cached_property
    def parents_and_causes(self) -> list[int]:
        """The causes take the last positions, and have no parents themselves."""
        found = [*self.parents, *[0] * len(self.causes)]
        for position, cause in enumerate(self.causes, len(self.parents)):
            for child in members(cause):
                found[child] |= 1 << position
        return found

    @cached_property
    def ancestors(self) -> tuple[int, ...]:
        """Each variable's ancestors, itself included."""
        return tuple(spread(1 << i, self.parents, -1) for i in range(len(self.parents)))

    @cached_property
    def _with_siblings(self) -> int:
        return union(self.siblings, self.variables)

    def children(self, parent: int) -> int:
        return sum(1 << i for i, parents in enumerate(self.parents) if parents >> parent & 1)

    def descendants(self, sources: int) -> int:
        """With `sources` themselves."""
        while more := sum(1 << i for i, p in enumerate(self.parents) if p & sources) & ~sources:
            sources |= more
        return sources

    def adjacent(self, first: int, second: int) -> bool:
        return bool(
            (self.parents[first] | self.siblings[first]) >> second & 1
            or self.parents[second] >> first & 1
        )

    def without_edges_from(self, sources: int) -> "Projection":
        return replace(self, parents=tuple(mask & ~sources for mask in self.parents))

    def separator(self, first: int, second: int, allowed: int) -> int | None:
        """A minimal subset of `allowed` that separates the two, or None if none does.

        Of the one nearest to each variable it takes the smaller, which leaves thicker strata.
        """
        if self.adjacent(first, second):
            return None
        ends = 1 << first | 1 << second
        # Not from `ancestors`, as a graph with edges cut is asked about only one pair.
        relevant = spread(ends | self.selected, self.parents, -1)
        cliques = self._moral_cliques(relevant)
        optional = relevant & allowed & ~ends & ~self.selected
        blocking = optional | self.selected
        near_first = _touched(1 << first, cliques, blocking)
        if near_first >> second & 1:
            return None
        near_second = _touched(1 << second, cliques, blocking)
        candidates = (
            _touched(1 << end, cliques, near & optional | self.selected) & near & optional
            for end, near in ((second, near_first), (first, near_second))
        )
        return min(candidates, key=lambda mask: (mask.bit_count(), mask))

    def separates(self, first: int, second: int, given: int, blocking: int) -> bool:
        """Whether conditioning on `given` does, when only those in `blocking` block a path."""
        if self.adjacent(first, second):
            return False
        named = 1 << first | 1 << second | given | self.selected
        cliques = self._moral_cliques(spread(named, self.parents, -1))
        return not _touched(1 << first, cliques, blocking | self.selected) >> second & 1

    def _moral_cliques(self, relevant: int) -> list[int]:
        """Each group of siblings, with all its parents."""
        cliques = [self.parents[v] | 1 << v for v in members(relevant & ~self._with_siblings)]
        left = relevant & self._with_siblings
        while left:
            district = clique = spread(left & -left, self.siblings, relevant)
            for position in members(district):
                clique |= self.parents[position]
            cliques.append(clique)
            left &= ~district
        return cliques


def _touched(start: int, cliques: list[int], blocking: int) -> int:
    """What a walk from `start` meets, when it may not go on from a blocking variable."""
    reached = start
    while True:
        passable, untouched = reached & ~blocking, []
        for clique in cliques:
            if clique & passable:
                reached |= clique
                passable = reached & ~blocking
            else:
                untouched.append(clique)
        if len(untouched) == len(cliques):
            return reached
        cliques = untouched
